import subprocess
import sys
from xml.etree import ElementTree

import pytest

from semalign_core.draw.svg import draw
from semalign_core.formats.penman import read_graph
from tests.support import ROOT


def groups(text):
    found = ElementTree.fromstring(draw(read_graph(text))).iterfind(".//{*}g[@id]")
    return {group.get("id"): "".join(group.itertext()).strip() for group in found if group.get("class") != "graph"}


def test_every_element_has_a_shape_of_its_own():
    assert groups("(s / snow-01 :polarity - :polarity - :ARG0 s)") == {
        **{"n0": "snow-01", "n1": "-", "n2": "-", "n3": "= snow-01", "m3": ""},
        **{"e0": ":polarity", "e1": ":polarity", "e2": ":ARG0"},
    }


@pytest.mark.parametrize(
    "label", ['"<script>alert(1)</script>"', r'"\N\l\G"', "<b>", '"&lt; & {a|b}"', r'"\"];x[\\"', "南京", "-->"]
)
def test_a_label_stays_text(label):
    assert groups(f"(n / name :op1 {label})")["n1"] == label


def test_the_first_drawing_leaves_standard_error_clean_and_open():
    script = "import sys; from tests.test_draw import groups; groups('(o / otter)'); sys.stderr.write('done')"
    assert subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True).stderr == b"done"
