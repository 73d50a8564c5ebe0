from dataclasses import replace

import pytest

from semalign_core.errors import SemAlignError
from semalign_core.model.decision import Status
from semalign_core.project.corpora import list_corpora, list_problems
from semalign_core.project.exports import Export, What, choose_annotator
from semalign_core.project.imports import Imports
from tests.support import aligner_for, needs_data, read, read_shared, spell, write


def exported(desk, what):
    return list(Export(desk.store, desk.corpus, desk.annotator).records(what))


def test_bad_records_are_reported_and_kept(store, desk):
    [(problem, readable)] = list_problems(store, desk.corpus)
    assert (problem.describe(), readable) == ("line 7, id b: One ')' too many; remove it", False)
    assert "# ::id b\n# ::snt Go.\n(g / go-02))\n" in write(exported(desk, What.CURRENT))


def test_gold_is_only_what_was_accepted(desk):
    desk.decide("a", links={"o": 0})
    desk.decide("c", Status.DRAFT, links={"o": 1})
    desk.decide("a~2", Status.FLAGGED, links={}, note="odd\nverb")
    assert [(r.id, spell(r), r.layer().annotator) for r in exported(desk, What.GOLD)] == [
        ("a", ["Otters=otter"], "ana")
    ]
    first, _, draft, flagged = exported(desk, What.CURRENT)
    assert (first.layer().gold, draft.layer().gold, spell(draft)) == (True, False, ["otter=otter"])
    assert flagged.header[-1] == "# ::note odd verb"


@pytest.mark.parametrize("what", list(What))
@pytest.mark.parametrize("to", ["jamr", "isi", "jsonl"])
def test_an_export_imports_back_identically(store, desk, what, to):
    desk.decide("a", links={})
    desk.decide("c", links={"d": 6})
    text = write(exported(desk, what), to)
    copy = Imports(store).add("copy", read(text), aligner_for("en")).corpus
    assert write(Export(store, copy, "").records(What.CURRENT), to) == text


def test_alignments_in_the_file_become_rated_proposals(desk):
    desk.load("# ::id x\n# ::tok Otters swim fast\n(s / swim-01~e.2 :ARG0 (o / otter~e.0))")
    item = desk.item("x")
    assert spell(item.record, item.proposal) == ["Otters=otter", "fast=swim-01"]
    assert [link.confidence > 0.5 for link in item.proposal] == [True, False]
    assert item.proposal[1].reason == "From the file; SemAlign would link swim-01 to “swim”"


def test_importing_or_proposing_again_touches_no_decision(store, desk):
    desk.decide("a", links={"o": 1})
    before = desk.item("a").history, desk.review.progress()
    again = desk.load(
        desk.text.replace("(s / swim-01 :ARG0", "# ::alignments 2-3|0\n(s / swim-01 :ARG0").replace(
            "Otters swim.", "Otters swim ."
        )
    )
    Imports(store).propose_again(desk.corpus, aligner_for("en"))
    assert (again.added, again.unchanged, again.replaced, desk.corpus.item_count) == (0, 3, 1, 4)
    history = [replace(decision, version=0) for decision in desk.item("a").history]  # the record has a new version
    assert (history, desk.review.progress()) == before


def test_a_corrected_record_takes_the_bad_ones_place(desk):
    again = desk.load(desk.text.replace("go-02))", "go-02)"))
    assert (again.replaced, desk.corpus.bad_count, desk.item("b").position) == (1, 0, 2)


def test_a_changed_record_takes_its_reviewed_versions_place(desk):
    desk.decide("a")
    again = desk.load(desk.text.replace("Otters swim", "The otters swim"))
    assert (again.replaced, desk.item("a").current.status, desk.corpus.item_count) == (1, Status.ACCEPTED, 4)


def test_another_file_with_the_same_ids_replaces_nothing(desk):
    again = desk.load("# ::id a\n# ::snt Owls hoot.\n(h / hoot-01)")
    assert (again.added, desk.item("a").record.sentence.text) == (1, "Otters swim.")


def test_a_failed_import_stores_nothing(store):
    def records():
        yield from read("# ::snt Go\n(g / go-02)")
        raise SemAlignError("interrupted")

    with pytest.raises(SemAlignError):
        Imports(store).add("half", records(), aligner_for("en"))
    assert list_corpora(store) == []


def test_a_corpus_keeps_its_language(store, desk):
    with pytest.raises(SemAlignError, match="another language"):
        Imports(store).add("otters", read(desk.text), aligner_for("pt"))


def test_one_of_several_annotators_is_never_picked_silently(store, desk, second_desk):
    desk.decide("a")
    assert choose_annotator(store, desk.corpus) == "ana"
    second_desk.decide("a", links={"o": 1})
    with pytest.raises(SemAlignError, match=r"annotators \(ana, rui\) dispute"):
        choose_annotator(store, desk.corpus)


@needs_data
@pytest.mark.only_on("sqlite")
def test_amr_br_goes_in_whole_and_its_export_imports_back(store):
    corpus = Imports(store).add("amr-br", read_shared("amr-br.txt"), aligner_for("pt")).corpus
    assert corpus.item_count == 1526
    assert [problem.record_id for problem, _ in list_problems(store, corpus)] == ["357", "628", "734"]
    records = list(Export(store, corpus, "").records(What.CURRENT))
    for to in ("jamr", "isi"):
        copy = Imports(store).add(to, read(text := write(records, to)), aligner_for("pt")).corpus
        assert write(Export(store, copy, "").records(What.CURRENT), to) == text


def test_a_corrected_record_can_be_imported_alone(desk):
    again = desk.load("# ::id b\n# ::snt Go.\n(g / go-02)")
    assert again.describe() == "1 record read into otters; 0 new, 0 already there, 1 replaced"
    assert (desk.corpus.item_count, desk.corpus.bad_count) == (4, 0)


def test_a_decision_overrides_the_files_gold_mark_and_note(desk):
    desk.load("# ::id x\n# ::tok Owls\n# ::note old\n# ::alignments 0-1|0 ::gold\n(o / owl)")
    desk.review.decide(replace(desk.decision("x", Status.FLAGGED, note="new"), links=None, shown=None))
    last = exported(desk, What.CURRENT)[-1]
    assert (last.header[2:], last.layer().gold) == (("# ::flagged", "# ::note new"), False)
