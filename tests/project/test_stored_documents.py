"""A stored corpus of several documents, and links that are imported as gold."""

import json

import pytest
from sqlalchemy import select

from semalign_core.errors import SemAlignError
from semalign_core.formats import Documents, Upload, corpus
from semalign_core.formats.document_output import DocumentWriter, gathered
from semalign_core.model import Action, Status
from semalign_core.project.exports import Export, What
from semalign_core.project.imports import Imports
from semalign_core.project.review import Review
from semalign_core.store.schema import tallies
from tests.formats.containers import FILES, amr, contents, umr, zipped
from tests.project.conftest import Desk
from tests.support import aligner_for, write

pytestmark = pytest.mark.slow
ONE, TWO = umr("otter", "beaver", "heron"), umr("otter", "salmon", "duck")


class Shelf(Desk):
    def __init__(self, store):
        self.store, self.annotator = store, "ana"

    def add(self, files, gold_of=""):
        """Import a lone file, given as its name and bytes, or else an archive."""
        found = Documents([Upload(*files) if isinstance(files, tuple) else Upload("c.zip", zipped(files))])
        imported = Imports(self.store).add(
            "c", corpus.split(found), aligner_for("en"), file_name=found.file_name, gold_of=gold_of
        )
        self.corpus, self.review = imported.corpus, Review(self.store, imported.corpus, "ana")
        return imported

    def undo(self):
        return Imports(self.store).undo(self.corpus)

    def records(self, what=What.CURRENT):
        return list(Export(self.store, self.corpus, "ana").records(what))

    def nouns(self):
        found = {}
        for record in self.records():
            found.setdefault(record.document, []).append(record.sentence.words[0])
        return {document: " ".join(nouns) for document, nouns in found.items()}

    def gold(self):
        return {record.id: [link.tokens for link in record.layer().alignments] for record in self.records(What.GOLD)}

    def written(self, folder, what):
        DocumentWriter(None, "c").write(gathered(self.records(what)), folder, print)
        return contents(folder)


@pytest.fixture
def shelf(store):
    return Shelf(store)


def test_a_corpus_comes_back_as_its_files(shelf, tmp_path):
    shelf.add(FILES)
    assert shelf.written(tmp_path / "all", What.CURRENT) == FILES
    assert not shelf.add(FILES).can_undo


def test_a_selection_keeps_each_documents_own_title(shelf, tmp_path):
    shelf.add({f"{n}.amr": f"# Title {n}\n\n".encode() + amr(f"{n}a") + b"\n" + amr(f"{n}b") for n in "xyz"})
    shelf.decide("xa"), shelf.decide("zb")
    titles = {name: data.decode().count("Title") for name, data in shelf.written(tmp_path / "g", What.GOLD).items()}
    assert titles == {"x.amr": 1, "z.amr": 1}


def test_the_same_sentence_under_the_same_number_in_another_document_is_another_record(shelf):
    shelf.add(("one.umr", ONE))
    assert shelf.add(("two.umr", TWO)).added == 3
    assert shelf.nouns() == {"one.umr": "otter beaver heron", "two.umr": "otter salmon duck"}


def test_an_edit_reaches_its_own_document_among_many_with_that_id(shelf):
    files = {f"en/d{n}.umr": umr("otter", f"eel{n}", f"owl{n}") for n in range(8)}
    shelf.add(files)
    edited = files["en/d7.umr"].replace(b"s1o / otter", b"s1o / otter :quant 1").replace(b"owl7", b"owls7")
    imported = shelf.add(("d7.umr", edited + umr("a", "b", "c", "pike")[len(umr("a", "b", "c")) :]))
    assert (imported.replaced, imported.added) == (2, 1)
    assert [record.document for record in shelf.records() if ":quant" in record.graph.text] == ["en/d7.umr"]
    assert shelf.nouns()["en/d7.umr"] == "otter eel7 owls7 pike"


def test_new_documents_do_not_hide_an_edit(shelf):
    shelf.add({"one.umr": ONE, "two.umr": TWO})
    new = {f"new{n}.umr": umr(f"cat{n}", f"dog{n}", f"hen{n}") for n in range(4)}
    imported = shelf.add({"one.umr": ONE.replace(b"/ heron", b"/ bird")} | new)
    assert (imported.replaced, imported.added) == (1, 12)


def test_only_a_whole_release_moves_records(shelf):
    shelf.add({"one.umr": ONE, "two.umr": TWO})
    assert shelf.add(("all.umr", write(shelf.records(), "umr").encode())).added == 0
    assert list(shelf.nouns()) == ["one.umr", "two.umr"]
    assert shelf.add({"v2/b.umr": ONE, "v2/a.umr": TWO}).added == 0
    assert shelf.nouns() == {"v2/b.umr": "otter beaver heron", "v2/a.umr": "otter salmon duck"}
    shelf.undo()
    assert list(shelf.nouns()) == ["one.umr", "two.umr"]


def linked(**links):
    return "g.amr", b"\n".join(amr(name, name * 3, line) for name, line in links.items())


def test_gold_is_what_the_file_says_but_never_our_own_proposal(shelf):
    imported = shelf.add(linked(a="0-2|0.0", b="", c="1-2|0.0 ::annotator semalign", d="2-3|0\n# ::flagged"), "ana")
    assert shelf.gold() == {"a": [(0, 1)]}
    assert "1 accepted as ana's gold; 3 left for review" in imported.describe()
    assert Imports(shelf.store).usual_annotator("c") == "ana"
    assert "Removed corpora" in shelf.undo()
    with pytest.raises(SemAlignError, match="No record has links"):
        shelf.add(linked(a=""), "ana")


def test_gold_keeps_the_name_of_whoever_made_it(shelf):
    name, data = linked(a="0-2|0.0 ::annotator bea ::gold")
    shelf.add((name, data), "ana")
    assert write(shelf.records(What.GOLD)) == data.decode()


def test_gold_spares_peoples_decisions_and_is_undone_step_by_step(shelf):
    shelf.add(linked(a="1-2|0.0", b="1-2|0.0", c="1-2|0.0"))
    shelf.decide("a", links={"o": 3})
    shelf.decide("b", Status.FLAGGED, action=Action.FLAG)
    first = shelf.add(linked(a="1-2|0.0", b="1-2|0.0", c="1-2|0.0"), "ana")
    assert "2 not accepted, since ana's own decisions stay (a, b)" in first.describe()
    assert shelf.gold() == (before := {"a": [(3,)], "c": [(1,)]})
    assert not shelf.add(linked(c="1-2|0.0"), "ana").can_undo
    shelf.add(linked(c="0-2|0.0", d="2-3|0", e="2-3|0"), "ana")
    assert shelf.gold() == {"a": [(3,)], "c": [(0, 1)], "d": [(2,)], "e": [(2,)]}
    shelf.decide("e", links={"s": 0})
    assert "1 record taken out" in shelf.undo()
    assert shelf.gold() == before | {"e": [(0,)]}
    assert "no longer accepted for 1 record" in shelf.undo()
    assert shelf.gold() == {"a": [(3,)], "e": [(0,)]}
    with shelf.store.reading() as connection:
        counts = json.loads(connection.scalar(select(tallies.c.counts)))
    assert [counts.get(status, 0) for status in ("accepted", "changed", "flagged", "todo")] == [0, 2, 1, 1]


def test_gold_follows_a_changed_graph_there_and_back(shelf):
    name, data = linked(a="1-2|0.0 2-3|0")
    shelf.add((name, data), "ana")
    shelf.add((name, data.replace(b" :ARG0 (o / aaa)", b"").replace(b"1-2|0.0 ", b"")), "ana")
    assert shelf.gold() == {"a": [(2,)]}
    shelf.undo()
    assert shelf.gold() == {"a": [(1,), (2,)]}


def test_another_file_of_the_same_name_is_another_document(shelf):
    other = umr("pike", "salmon", "duck")
    shelf.add(("one.umr", ONE))
    assert shelf.add(("one.umr", other)).added == 3
    assert not shelf.add(("one.umr", other)).can_undo
    imported = shelf.add(("one.umr", other.replace(b"duck", b"ducks")))
    assert (imported.replaced, imported.added) == (1, 0)
    assert shelf.add(("one.umr", ONE.replace(b"heron", b"herons"))).replaced == 1
    shelf.add(("amr.txt", amr("dev1", "eel"))), shelf.add(("amr.txt", amr("test1", "owl")))
    assert list(shelf.nouns())[:3] == ["one.umr", "one~2.umr", "amr.txt"] and len(shelf.nouns()) == 4
    assert list(shelf.nouns().values())[:2] == ["otter beaver herons", "pike salmon ducks"]


def test_further_sentences_of_a_umr_document_join_it(shelf):
    start = umr("otter")
    shelf.add(("one.umr", start)), shelf.add(("one.umr", ONE[len(start) :]))
    assert shelf.nouns() == {"one.umr": "otter beaver heron"}
