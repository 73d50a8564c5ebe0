"""An export is the imported file, apart from what was decided."""

import filecmp
import shutil
from dataclasses import replace
from xml.etree import ElementTree

import pytest

import semalign as api
from semalign_core.formats import jsonl
from semalign_core.model.decision import Status
from semalign_core.project.imports import Imports
from semalign_core.project.repairs import Repairer
from semalign_core.project.review import Review
from semalign_core.repair.edit import revise
from tests.formats.kept import FILES, JAMR, UMR, XML, changes
from tests.support import SHARED, aligner_for, needs_data, read

pytestmark = pytest.mark.filterwarnings("ignore:.*cannot hold")


def load(desk, text):
    desk.corpus = (
        Imports(desk.store).add("kept", read(text) if isinstance(text, str) else text, aligner_for("en")).corpus
    )
    desk.review = Review(desk.store, desk.corpus, desk.annotator)


def exported(what="current"):
    return api.dumps(api.export("kept", what))


@pytest.mark.parametrize("name", [name for name in FILES if name != "xml"])
def test_a_file_with_links_is_exported_without_a_diff(semalign, tmp_path, name):
    (tmp_path / "in.txt").write_text(FILES[name], "utf-8")
    semalign("import in.txt --corpus kept --lang en")
    assert semalign("export kept --what current").stdout == exported() == FILES[name]


def test_proposals_are_added_to_a_file_without_links(desk):
    load(desk, XML)
    assert [layer.annotator for record in read(exported()) for layer in record.layers] == ["semalign"] * 2
    assert ElementTree.fromstring(exported()).find("sntamr/amr").attrib == {"date": "2020"}


def test_a_file_without_links_gets_proposals_beside_one_that_has_them(desk):
    load(desk, UMR)
    load(desk, "# :: snt3\nWords: Voles dig\n\n# sentence level graph:\n(s3d / dig-01)\n\n# alignment:\ns3d: 0-0\n")
    assert [line for line in changes(UMR, exported()) if line[0] == "-" or "s3d:" in line] == ["+ s3d: 2-2"]


def test_a_decision_changes_only_its_line_and_leaves_the_files_note(desk):
    load(desk, JAMR)
    desk.decide("a", links={"o": 0})
    assert changes(JAMR, exported())[1:] == ["+ # ::alignments 0-1|0.1 ::annotator ana ::gold"]


def test_a_flag_is_written_until_the_record_is_accepted(desk):
    load(desk, JAMR)
    desk.decide("a", Status.FLAGGED)
    load(desk, flagged := exported())
    assert "# ::flagged\n" in flagged
    desk.decide("a")
    assert "# ::flagged\n" not in exported()


def test_a_repair_wins_over_the_text_that_came_in(desk):
    load(desk, UMR)
    repairer = Repairer(desk.store, desk.corpus, "ana", is_lead=True)
    item = repairer.find("a")
    repairer.save(item, revise(item.record, graph=item.record.graph.text.replace("mouse", "vole")))
    assert changes(UMR, exported()) == ["-     :ARG1 (s1m / mouse))", "+     :ARG1 (s1m / vole))"]


@pytest.mark.parametrize(
    ("text", "label", "kept"),
    [
        (JAMR, "2", ["# River corpus, release 2. Licence: CC0.\n", "# End of release 2.\n", "# ::id 2\n"]),
        (JAMR.replace("CC0.\n", "CC0."), "c", ["Licence: CC0.\n"]),
        ("# ::snt Go\n(g / go-02)\n\n# ::snt Run\n(r / run-02)\n# Ask Bo.\n\n" + JAMR, "c", ["# Ask Bo.\n"]),
        (UMR, "snt2", ["Field notes, tape 4\n"]),
        (XML, "a", ["<!-- Licence: CC0 -->", "</amrset>"]),
        (XML, "b", ["<!-- Licence: CC0 -->", '<amrset name="river">', "</amrset>"]),
    ],
)
def test_gold_alone_keeps_the_title_and_the_licence(desk, text, label, kept):
    load(desk, text)
    desk.decide(label)
    gold = exported("gold")
    assert [gold.count(part) for part in kept] == [1] * len(kept)
    assert [record.id for record in read(gold)] == [label]


def test_umr_stored_without_its_text_is_still_exported_as_umr(desk, semalign):
    load(desk, [replace(record, origin=None) for record in read(UMR)])
    assert "# document level annotation:\n(s1s0 / sentence\n" in semalign("export kept --what current").stdout


def test_accepted_links_are_not_left_out_for_the_sake_of_a_layout(desk, semalign):
    load(desk, text := "1\nOwls hoot.\nowl.n.01 hoot.v.01 Agent -1\n\n")
    assert semalign("export kept --what current").stdout == text
    desk.decide("1")
    assert "% Owls [0-4]" in semalign("export kept").stdout


@pytest.mark.parametrize("name", ["jamr", "umr", "xml"])
def test_the_graph_is_stored_once(name):
    assert jsonl.write_record(read(FILES[name])[0]).count(":ARG1") == 1


@needs_data
@pytest.mark.only_on("sqlite")
@pytest.mark.parametrize(
    "name",
    [
        "amr/english_umr-0001.umr",
        "amr/en-reference.amr",
        "gold/en-isi.linked.amr",
        "layouts/ibm-parser.amr",
        "drs/pmb5/en.long.sbn",
    ],
)
def test_a_published_file_is_exported_without_a_diff(semalign, tmp_path, name):
    shutil.copy(SHARED / "data" / name, tmp_path / "in.txt")
    semalign("import in.txt --corpus kept --lang en")
    semalign("export kept --what current -o out.txt")
    assert filecmp.cmp(tmp_path / "in.txt", tmp_path / "out.txt", shallow=False)
