"""Importing into a corpus that is there already, and undoing that."""

import signal
import subprocess
import sys
from hashlib import sha256

import pytest
from sqlalchemy import func, select

from semalign_core.errors import SemAlignError
from semalign_core.formats.pairs.reader import read_pairs
from semalign_core.names.settings import Settings
from semalign_core.project.corpora import list_corpora
from semalign_core.project.exports import Export, What
from semalign_core.project.imports import Imports
from semalign_core.project.names.imports import Names
from semalign_core.project.team.assignments import Plan
from semalign_core.project.team.campaign import Campaign
from semalign_core.store.schema import items
from tests.names.support import table_of
from tests.project.repairs import EAT, TEXT, WHOLE, Shop
from tests.support import aligner_for, read, spell, write

pytestmark = pytest.mark.slow
BARE = "# ::id a\n# ::tok The bird goes under\n(d / dive-01 :ARG0 (h / heron))\n"
ANIMALS = ("otter", "heron", "badger", "salmon", "beaver", "stoat")


def linked(line, text=BARE):
    return text.replace("\n(", f"\n# ::alignments {line}\n(")


def numbered(prefix, animals=ANIMALS, variable="x"):
    block = "# ::id {}{}\n# ::snt The {}\n({} / {})\n\n"
    return "".join(block.format(prefix, n, animal, variable, animal) for n, animal in enumerate(animals, 1))


GOLD = linked("1-2|0.0 2-4|0 ::annotator ana ::gold")


@pytest.fixture
def shop(store):
    return Shop(store)


def exported(shop, annotator=""):
    return list(Export(shop.store, shop.corpus, annotator).records(What.CURRENT))


def rows(shop):
    """Give all that is stored of the items, but for the number of their version."""
    query = select(*(column for column in items.c if column.name != "version")).order_by(items.c.position)
    with shop.store.reading() as connection:
        return connection.execute(query).all()


def undo(shop):
    return Imports(shop.store).undo(shop.corpus)


@pytest.mark.parametrize(
    "later", [BARE, linked("0-1|0 ::annotator semalign"), linked("0-1|0 ::annotator rui"), "# ::note new\n" + BARE]
)
def test_a_files_gold_stays_when_a_later_file_brings_none(shop, later):
    shop.load(GOLD)
    report = shop.load(later).describe()
    [record] = read(write(exported(shop)))
    assert (spell(record), record.layer().gold) == (["bird=heron", "goes under=dive-01"], True)
    assert spell(record, shop.item("eva").proposal) == spell(record)
    assert "1 with the links of an earlier file kept" in report


def test_peoples_links_stay_without_a_gold_mark_and_ours_do_not(shop):
    shop.load(linked("0-1|0") + "\n" + linked("0-1|0 ::annotator semalign").replace("::id a", "::id b"))
    report = shop.load(BARE + "\n" + BARE.replace("::id a", "::id b")).describe()
    assert ["The=dive-01" in spell(record) for record in exported(shop)] == [True, False]
    assert report.endswith("0 replaced; 1 with the links of an earlier file kept; 1 with a new proposal")


@pytest.mark.parametrize(
    ("graph", "is_gold"),
    [("(x / dive-01 :ARG0 (y / heron))", True), ("(d / dive-01 :ARG0 (h / heron :quant 2))", False)],
)
def test_a_files_gold_follows_a_changed_record_or_is_reported(shop, graph, is_gold):
    shop.load(GOLD)
    report = shop.load(BARE.replace("(d / dive-01 :ARG0 (h / heron))", graph)).describe()
    [record] = exported(shop)
    assert (spell(record), record.layer().gold) == (["bird=heron", "goes under=dive-01"], is_gold)
    assert ("1 no longer marked gold" in report) != is_gold


@pytest.mark.parametrize("later", [linked("2-3|0 ::annotator rui ::gold"), GOLD.replace("::id a", "::id a ::by rui")])
def test_what_a_later_file_replaces_is_kept_as_a_version(shop, later):
    shop.load(GOLD)
    shop.decide("eva", {"h": (1,)})
    history = [(d.uid, d.status, d.links) for d in shop.item("eva").history]
    assert shop.load(later).replaced == 1
    lead = shop.repairer()
    assert [version.record for version in lead.versions(lead.find("a"))] == read(GOLD) + read(later)
    assert [(d.uid, d.status, d.links) for d in shop.item("eva").history] == history


def test_checked_names_stay_when_a_later_file_has_none(store):
    table = 'id\ten\tzh\tsbn_en{}\nr\tLena sang.\t莉娜唱了歌。\tfemale.n.02 Name "Lena" sing.v.01 Agent -1{}\n'
    checked = table.format("\tsbn_zh", '\tfemale.n.02 Name "蕾娜" sing.v.01 Agent -1')
    Names(store).add("songs", read_pairs(checked), Settings(), keep_given=True)
    later = Names(store).add("songs", read_pairs(table.format("", "")), Settings())
    assert '"蕾娜"' in table_of(store, later.corpus, "")
    assert "1 with the Chinese names of an earlier file kept" in later.describe()
    other = Names(store).add("songs", read_pairs(checked.replace("蕾", "丽")), Settings(), keep_given=True)
    assert (other.replaced, '"丽娜"' in table_of(store, other.corpus, "")) == (1, True)
    Imports(store).undo(other.corpus)
    assert '"蕾娜"' in table_of(store, other.corpus, "")


def test_records_under_new_ids_are_matched_by_sentence(shop):
    shop.load(numbered("", [*ANIMALS, "otter", "vole)", "kingfisher"]))
    shop.decide("ana", {"x": (1,)}, "7")
    shop.repair("3", tokens="The bad ger")
    imported = shop.load(numbered("zoo.", [*ANIMALS, "otter", "vole)", "kingfishers", "owl"]))
    assert (imported.added, shop.corpus.item_count) == (1, 10)
    assert "9 matched by sentence" in imported.describe()
    assert [record.id for record in exported(shop)] == [f"zoo.{n}" for n in range(1, 11)]
    assert shop.state("ana", "zoo.7") == ("gold", ["otter=otter"])
    assert shop.repairer().find("zoo.3").record.sentence.words == ["The", "bad", "ger"]


def test_a_sentence_that_another_file_happens_to_share_is_no_match(shop):
    shop.load(numbered("a", ANIMALS[:3]))
    assert shop.load(numbered("b", ANIMALS[2:])).added == 4


@pytest.mark.parametrize("changed", [0, 1, 2])
def test_a_file_of_changed_records_leaves_the_text_between_records(shop, changed):
    blocks = numbered("", ANIMALS[:3]).split("\n\n")
    text = "# Free to share.\n\n{}\n# Ask Bo.\n\n{}\n\n# Part two\n\n{}\n\n# The end.\n".format(*blocks)
    shop.load(text)
    assert shop.load(blocks[changed].replace("(x", "(y")).replaced == 1
    lines = [line for line in write(exported(shop)).split("\n") if not line.startswith("# ::")]
    expected = text.replace(blocks[changed], blocks[changed].replace("(x", "(y"))
    assert lines == [line for line in expected.split("\n") if not line.startswith("# ::")]


def test_a_whole_release_takes_a_comment_away(shop):
    shop.load("# Draft.\n\n" + numbered(""))
    shop.load(numbered(""))
    assert "Draft" not in write(exported(shop))


@pytest.mark.parametrize("variable", "xy")
def test_a_lone_record_with_another_id_does_not_replace_one_with_its_sentence(shop, variable):
    shop.load(numbered("a", ANIMALS[:2]))
    assert shop.load(numbered("b", ANIMALS[:1], variable)).added == 1
    assert [record.id for record in exported(shop)] == ["a1", "a2", "b1"]


def test_a_lone_record_without_an_id_is_known_by_its_sentence(shop):
    shop.load(numbered("a", ANIMALS[:2]))
    assert shop.load("# ::snt The heron\n(y / heron)").replaced == 1


def test_a_corpuss_own_export_changes_nothing(shop):
    def confidences():
        return [link.confidence for record in exported(shop) for link in record.layer().alignments]

    shop.load(numbered(""))
    before = confidences()
    assert shop.load(write(exported(shop))).unchanged == len(ANIMALS)
    assert confidences() == pytest.approx(before, abs=0.05)


def test_a_release_that_makes_a_flagged_record_gold_again_says_so(shop):
    shop.load()
    shop.decide("ana", WHOLE)
    assert "1 flagged" in shop.load(TEXT.replace(EAT, "(e / eat-01)")).describe()
    assert "1 gold again, since the flagged links fit once more (a)" in shop.load().describe()
    assert shop.state("ana")[0] == "gold"


def test_undoing_imports_puts_back_each_state_in_turn(shop):
    shop.load()
    Campaign(shop.store, shop.corpus).assign(Plan(("ana",)))
    shop.decide("ana", WHOLE)
    states, gold = [], shop.state("ana")
    releases = [
        TEXT.replace(EAT, "(e / eat-01)").replace("go-02))", "go-02)") + "\n" + numbered("n"),
        (TEXT + "\n" + numbered("n", variable="y")).replace("::id ", "::id new."),
    ]
    for release in releases:
        states.append(rows(shop))
        shop.load(release)
        Campaign(shop.store, shop.corpus).assign(Plan(("ana",)))
    assert undo(shop).startswith("Undone in otters: 0 records taken out, 10 put back")
    assert (rows(shop), shop.state("ana")[0]) == (states[1], "flagged")
    assert undo(shop).startswith("Undone in otters: 6 records taken out")
    assert (rows(shop), shop.state("ana")) == (states[0], gold)
    assert (shop.corpus.item_count, shop.corpus.bad_count) == (4, 1)
    assert Campaign(shop.store, shop.corpus).share_sizes() == {"ana": 3}
    assert shop.load(releases[0]).replaced == 2


def test_undoing_leaves_what_was_decided_or_repaired_since(shop):
    shop.load(numbered("", ANIMALS[:3]))
    shop.load(numbered("", variable="y"))
    for label in "16":
        shop.decide("ana", {"y": (1,)}, label)
    shop.repair("2", graph="(z / heron)")
    assert undo(shop).endswith(
        "2 records taken out, 1 put back; 3 left as they are, having been decided on or repaired since (6, 2, 1)"
    )
    assert [record.graph.text[1] for record in exported(shop)] == ["y", "z", "x", "y"]
    assert (shop.state("ana", "6"), shop.item("ana", "6").position) == (("gold", ["stoat=stoat"]), 4)


def test_undoing_counts_only_the_records_that_the_import_reported(shop):
    shop.load(numbered("", ANIMALS[:3]))
    assert shop.load(numbered("").replace("(x / otter)", "(y / otter)")).replaced == 1
    shop.decide("ana", {"y": (1,)}, "1")
    assert "3 records taken out, 0 put back; 1 left as it is" in undo(shop)


def test_proposing_again_can_be_undone(shop):
    shop.load(linked("0-1|0"))
    before = rows(shop)
    assert (
        Imports(shop.store).propose_again(shop.corpus, aligner_for("en"))
        == "otters has new proposals, which differ for 1 record"
    )
    undo(shop)
    assert rows(shop) == before


def test_an_import_that_changes_nothing_is_not_the_one_to_undo(shop):
    shop.load()
    shop.repair(tokens="Sea otters eat fish")
    shop.load(numbered("n"))
    last = Imports(shop.store).last(shop.corpus)
    assert [shop.load(text).can_undo for text in (numbered("n"), TEXT)] == [False, False]
    assert Imports(shop.store).undo(shop.corpus, last.id).startswith("Undone in otters: 6 records")
    with pytest.raises(SemAlignError, match="meanwhile"):  # a second click
        Imports(shop.store).undo(shop.corpus, last.id)


def test_undoing_a_first_import_removes_the_corpus_unless_it_has_decisions(store, shop):
    shop.load()
    assert "Removed corpora" in undo(shop)
    shop.load()
    shop.decide("ana", WHOLE)
    with pytest.raises(SemAlignError, match="decisions have been made"):
        undo(shop)
    assert [len(list_corpora(store, removed=removed)) for removed in (False, True)] == [1, 1]


def test_the_command_undoes_an_import(shop, semalign):
    shop.load(numbered(""))
    shop.load(numbered("more", ["owl"]))
    done = semalign("undo-import otters")
    assert (done.returncode, done.stderr) == (0, "Undone in otters: 1 record taken out, 0 put back\n")
    assert shop.corpus.item_count == 6


KILLED_HALFWAY = """
import os, signal
from semalign_core.cli import main
from semalign_core.store import database

def pause(store=database.Store()):
    with store.reading() as connection:
        if connection.exec_driver_sql("SELECT max(version) FROM items").scalar():
            os.kill(os.getpid(), signal.SIGKILL)

database._SECONDS_AT_A_TIME, database._pause = 0, pause
main()
"""


@pytest.mark.skipif(not hasattr(signal, "SIGKILL"), reason="it needs SIGKILL")
def test_an_import_that_is_killed_finishes_by_itself(shop, semalign, tmp_path):
    animals = [f"otter{n}" for n in range(150)]
    shop.load(numbered("", animals))
    shop.decide("ana", {"x": (1,)}, "150")
    (tmp_path / "new.amr").write_text(numbered("", animals, "y"), "utf-8")
    arguments = ["import", tmp_path / "new.amr", "--corpus", "otters", "--lang", "en"]
    assert subprocess.run([sys.executable, "-c", KILLED_HALFWAY, *arguments]).returncode == -signal.SIGKILL
    with shop.store.reading() as connection:
        assert 0 < connection.scalar(select(func.sum(items.c.version))) < 150
    records = read(semalign("export otters --what current").stdout)
    assert [record.graph.text[1] for record in records] == ["y"] * 150
    assert shop.state("ana", "150") == ("gold", ["otter149=otter149"])


@pytest.mark.parametrize("to", ["jamr", "isi", "umr", "sbn"])
def test_the_aligner_does_not_confirm_its_own_exported_proposals(store, shop, to):
    def confidences(shop):
        return {link.tokens: link.confidence for link in shop.item("ana", "#1").proposal if link.kind == "subgraph"}

    amr = "# ::id a\n# ::snt The animal never goes down.\n(s / sink-01 :polarity - :ARG1 (o / otter))"
    shop.load("%%% id: a\n%%% text: The animal goes down.\notter.n.01 sink.v.01 Theme -1" if to == "sbn" else amr)
    (copy := Shop(store, "copy")).load(write(exported(shop), to))
    assert min(confidences(shop).values()) < 0.9
    if to == "umr":  # it comes back in another convention, in which the aligner has other doubts
        assert max(confidences(copy).values()) < 0.85
    else:
        assert confidences(copy) == pytest.approx(confidences(shop), abs=0.05)


def test_a_file_with_nothing_readable_is_not_stored(store, semalign, tmp_path):
    (tmp_path / "broken.amr").write_text(text := "# ::id a\n# ::snt Go.\n(g / go-02))\n", "utf-8")
    done = semalign("import broken.amr --corpus broken --lang en")
    assert done.returncode == 1
    assert "No record can be read" in done.stderr
    with pytest.raises(SemAlignError, match=r"id a: One '\)' too many"):
        Imports(store).add("broken", read(text), aligner_for("en"))
    assert list_corpora(store) == []


def test_an_id_of_any_length_is_stored_and_found(shop):
    long_id = "".join(sha256(bytes([n])).hexdigest() for n in range(80))  # it does not compress
    shop.load(numbered(long_id, ANIMALS[:2]))
    shop.decide("ana", {"x": (1,)}, long_id + "2")
    assert shop.load(numbered(long_id, ANIMALS[:3])).added == 1
    assert [record.id for record in Export(shop.store, shop.corpus, "ana").records(What.GOLD)] == [long_id + "2"]
