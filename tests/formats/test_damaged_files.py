"""Whatever a file holds, only our own error comes out of reading it, or of writing what was read."""

import json
import re
import threading
from contextlib import suppress
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from hypothesis import given
from hypothesis import strategies as st

from semalign_core.errors import SemAlignError
from semalign_core.formats.decoding import decode
from tests.formats.readers import READERS
from tests.formats.samples import CORPORA, LEAMR
from tests.support import read, read_one, write

pytestmark = pytest.mark.slow
SCRAPS = [
    *"\n\t \"'\\()/:~#%|<>&;,.-+=[]{}0é水\xa0\u2028\x1c\u0301²",
    *("\n\n", "::", "# ::id x\n", "# ::alignments ", "# ::node\t", "%%%", "%%% id: ", "~e.1", "|||", "9" * 30),
    *("<!--", "<![CDATA[", "<amr>", "&#xD800;", "\\ud800", "\\u0000", "NEGATION <9", "a.n.01", "NULL ({ 9 })", "-1"),
]
ODD_VALUES = [
    None,
    True,
    -1,
    0,
    2.5,
    10**400,
    float("nan"),
    "",
    " ",
    "sbn",
    "umr",
    "a\nb",
    [],
    [[]],
    [-1, 1],
    {},
    {"sbn": ""},
]
edits = st.lists(st.tuples(st.integers(0, 2000), st.integers(0, 3), st.sampled_from(["", *SCRAPS])), max_size=4)


def damaged(text, changes):
    parts = re.findall(r"\w+|\W", text)
    for place, length, scrap in changes:
        at = place % (len(parts) + 1)
        parts[at : at + length] = [scrap]
    return "".join(parts)


def with_each_value_replaced(data):
    yield from ODD_VALUES
    if isinstance(data, list):
        for at, value in enumerate(data[:2]):
            yield from ([*data[:at], other, *data[at + 1 :]] for other in with_each_value_replaced(value))
    elif isinstance(data, dict):
        for key, value in data.items():
            yield from (data | {key: other} for other in with_each_value_replaced(value))


def outcome(reader, text):
    try:
        reader(text)
    except SemAlignError as error:
        assert str(error).encode()
        return "refused"
    return "read"


@pytest.mark.parametrize("name", READERS)
@given(edits)
def test_damaged_text(name, changes):
    reader, text = READERS[name]
    assert outcome(reader, damaged(text, changes)) == "read" or changes


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("jsonl", CORPORA["jsonl"].partition("\n")[0]),
        ("jsonl", json.dumps({"semalign": 1, "id": "a", "problem": "Bad", "notation": "sbn", "source": "a\nb"})),
        ("jsonl", json.dumps(json.loads(CORPORA["jsonl"].partition("\n")[0]) | {"blocks": {"sbn": "a.n.01"}})),
        ("leamr", LEAMR),
    ],
    ids=["record", "bad record", "drs", "leamr"],
)
def test_json_with_values_of_the_wrong_kind(name, text):
    outcomes = {outcome(READERS[name][0], json.dumps(data)) for data in with_each_value_replaced(json.loads(text))}
    assert outcomes == {"read", "refused"}


@pytest.mark.parametrize("escape", ["\\ud800", "\\u0000"])
def test_json_cannot_bring_in_what_text_cannot_hold(escape):
    bad, good = read(CORPORA["jsonl"].replace("A lontra", f"A lontr{escape}", 1).replace("ri;", "\\ud83d\\ude00i;"))
    assert ("half of a character" in bad.problems[0].message, "😀i;" in good.sentence.text) == (True, True)


@given(st.binary(max_size=12), st.sampled_from(["utf-8", "utf-16be", "gb18030", "windows-1252", "iso-2022-kr", "x"]))
def test_any_bytes(data, encoding):
    with suppress(SemAlignError):
        assert b"\0" not in decode(data, encoding).encode()


def test_xml_fetches_and_expands_nothing(tmp_path):
    requests = []

    class Listener(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            self.send_error(404)

    (tmp_path / "private").write_text("PRIVATE", "utf-8")
    with HTTPServer(("127.0.0.1", 0), Listener) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        growing = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
        record = read_one(
            f'<!DOCTYPE amrset SYSTEM "{url}/dtd" [<!ENTITY e0 "ha">{growing}\n'
            f'<!ENTITY file SYSTEM "{(tmp_path / "private").as_uri()}"><!ENTITY web SYSTEM "{url}/entity">\n'
            f'<!ENTITY % outer SYSTEM "{url}/parameter">%outer;]>\n<amrset><!-- <amr>(x / x)</amr> -->\n'
            '<sentence\n id="1">&file; &web; &e9; &amp; &#233;</sentence><amr><![CDATA[(a / a&amp;b)]]></amr></amrset>'
        )
        server.shutdown()
    assert (record.id, record.sentence.text, record.graph.text) == ("1", "&file; &web; &e9; & é", "(a / a&amp;b)")
    assert requests == []


def test_an_xml_comment_that_never_ends_is_reported():
    with pytest.raises(SemAlignError, match="line 6: A comment"):
        read(CORPORA["xml"].replace("José &amp;", "<!-- José"))


def test_a_marker_that_parts_two_words_leaves_them_apart():
    record = read_one("# ::tok a b\n(a / a~e.0# note\n :mod~e.1b~e.1)")
    assert record.graph.text == "(a / a # note\n :mod b)"
    assert write([replace(record, origin=None)], "isi").endswith("(a / a~e.0 # note\n :mod~e.1 b~e.1)\n\n")
