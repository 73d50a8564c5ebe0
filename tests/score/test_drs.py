import json
import re

import pytest
from hypothesis import given

from semalign_core.formats.amr import triples
from semalign_core.formats.decoding import read_text
from semalign_core.formats.sbn.drg import to_penman
from semalign_core.formats.sbn.entries import read_entries, read_entry
from semalign_core.score.amr import score_amr
from semalign_core.score.drs import score_drs
from semalign_core.score.metrics import Counts
from tests.strategies import drs_texts
from tests.support import SHARED, needs_data


def totals(gold, pred):
    return score_drs([read_entry(gold)], [read_entry(pred, "p")]).totals


@pytest.mark.parametrize(
    ("metric", "gold", "pred", "expected"),
    [
        ("smatch1", "time.n.08 EQU now", "time.n.01 EQU now", (8, 9, 9)),
        ("smatch2", "time.n.08 EQU now", "time.n.01 EQU now", (4, 5, 5)),
        ("smatch2", 'male.n.02 Name "Babe Ruth"', 'male.n.02 Name "Babe Smith"', (4, 5, 5)),
        ("smatch2", "a.n.01 Sub speaker Sub hearer", "a.n.01 Sub hearer", (5, 5, 6)),
        ("smatch2", "a.n.01 Part +1 b.n.01", "a.n.01 b.n.01 PartOf -1", (7, 7, 7)),
        ("smatch2", "NEGATION <1 POSSIBILITY <1 a.n.01", "NEGATION <1 POSSIBILITY <2 a.n.01", (7, 8, 8)),
        ("smatch2", "a.n.01 Agent +1 b.n.01", "a.n.01 Agent +2 b.n.01", (0, 0, 7)),
        ("smatch1", "a.n.01", "a.n.01 Agent +2", (7, 9, 7)),
        ("no_roles", "a.n.01 Co-Theme +1 b.n.01", "a.n.01 Agent +1 b.n.01", (7, 7, 7)),
        ("no_discourse", "NEGATION <1 a.n.01", "CONTRAST <1 a.n.01", (6, 6, 6)),
        ("no_operators", "a.n.01 SY1 +1 b.n.01", "a.n.01 EQU +1 b.n.01", (7, 7, 7)),
        ("no_senses", "a.n.01 b.n.01", "a.n.02 b.v.01", (5, 6, 6)),
        ("node_names", 'male.n.02 Name "A"', 'male.n.02 Name "B"', (1, 1, 1)),
        ("node_discourse", "a.n.01 CONTRAST <1 NEGATION <1", "a.n.01 RESULT <1", (0, 1, 1)),
        ("node_negation", "NEGATION <1 NEGATION <1 a.n.01", "NEGATION <1 a.n.01", (1, 1, 2)),
        ("node_roles", "a.n.01 Source +1 b.n.01 PartOf -1", "a.n.01 Part +1 SOURCE <1 b.n.01", (1, 1, 2)),
        ("node_verbs", "a.v.01 b.n.01", "a.v.01 b.v.01", (1, 2, 1)),
        ("edge_names", 'male.n.02 Name "A"', 'male.n.02 Name "B"', (2, 3, 3)),
        ("edge_roles", "a.v.01 Agent speaker Theme +1 b.n.01", "a.v.01 Agent +1 b.n.01", (3, 4, 4)),
        ("well_formed", "a.n.01", "a.n.01 EQU +0", (0, 1, 1)),
        ("well_formed", "a.n.01 EQU +0", "a.n.01 EQU +0", (1, 1, 1)),
    ],
)
def test_counts(metric, gold, pred, expected):
    assert totals(gold, pred)[metric] == expected


@given(drs_texts(), drs_texts())
def test_both_smatches_equal_smatch_on_their_penman_forms(one, other):
    one, other = one.replace("<0", "<1"), other.replace("<0", "<1")
    for metric, fine in (("smatch1", True), ("smatch2", False)):
        sides = (triples.read_entries(to_penman(read_entry(text).drg, fine=fine)) for text in (one, other))
        if "PartOf" not in one + other or fine:  # an inverted role keeps its name only on a Smatch2 constant
            assert totals(one, other)[metric] == score_amr(*sides, ["smatch"]).totals["smatch"]


def test_the_order_of_concepts_does_not_keep_a_drs_from_equalling_itself():
    otter, owl = 'otter.n.01 Name "Lena" EQU speaker', 'owl.n.01 Name "Bo" EQU hearer Colour +1 grey.a.01'
    found = totals(
        f"{otter} see.v.01 Experiencer -1 Stimulus +1 {owl}", f"{owl} see.v.01 Stimulus -2 Experiencer +1 {otter}"
    )
    assert {name: counts for name, counts in found.items() if len(set(counts)) > 1} == {}


def test_an_empty_last_prediction_counts_and_trailing_blank_lines_do_not():
    scores = score_drs(read_entries("a.n.01 EQU now\nb.n.01\n\n"), read_entries("a.n.01 EQU now\n\n\n\n"))
    assert scores.counts["well_formed"] == [(1, 1, 1), (0, 1, 1)]


def is_touched_by_a_fault(entry):
    """Spot box indices and pointers, names with spaces, labels new in PMB 5, and repeated edges or labels."""
    if re.search(r'<[02-9]|[a-z] [<>]\d|ANA|CONJUNCTION|"\S* ', re.sub(r'"[^" ]*"', "", entry.source)):
        return True
    places = [
        (edge.source, edge.label if edge.to_constant else edge.target)
        for edge in (entry.drg.edges if entry.drg else ())
    ]
    return len(set(places)) < len(places)


@needs_data
@pytest.mark.parametrize("name", ["zh-dev", "en-pmb5-byt5"])
def test_equals_the_released_scorer_where_no_fault_applies(name):
    folder = SHARED / "data" / "drs" / "scorer-reference" / name
    gold, pred = (read_entries(read_text(folder / f"{side}.sbn")) for side in ("gold", "pred"))
    scores, checked, search_missed = score_drs(gold, pred), 0, 0
    for index, line in enumerate((folder / "expected-pairs.jsonl").read_text("utf-8").splitlines()):
        if not is_touched_by_a_fault(gold[index]) and not is_touched_by_a_fault(pred[index]):
            checked, expected = checked + 1, json.loads(line)
            if scores.counts["well_formed"][index].matched != expected["pred_well_formed"]:
                assert re.search(r"Of [-+]", pred[index].source)  # a cycle that inverting the role undoes
                continue
            for metric, key in (("smatch1", "smatch1_repaired"), ("smatch2", "smatch2")):
                ours, theirs = scores.counts[metric][index], expected[key] or {"c": 0, "s": 0}
                assert (ours.pred, ours.matched >= theirs["c"]) == (theirs["s"], True)
                search_missed += ours.matched - theirs["c"]
    assert checked > 850
    assert search_missed < 0.002 * scores.totals["smatch2"].gold  # its search is random


@needs_data
def test_fine_grained_figures_equal_the_released_scorers():
    folder = SHARED / "data" / "drs" / "scorer-reference" / "zh-dev"
    scores = score_drs(*(read_entries(read_text(folder / f"{side}.sbn")) for side in ("gold", "pred")))
    released = json.loads((folder / "expected-corpus.json").read_text())["part2"]
    kept = [index for index, counts in enumerate(scores.counts["well_formed"]) if counts.matched]
    for name, theirs in zip(
        [n for n in scores.counts if n not in ("smatch1", "well_formed")], released.values(), strict=True
    ):
        expected = {"node_discourse": 0.766, "no_roles": 0.832, "edge_roles": 0.678}.get(
            name, theirs["f"]
        )  # mended faults
        assert Counts.total(scores.counts[name][index] for index in kept).f1 == pytest.approx(expected, abs=0.002), name


@given(drs_texts(), drs_texts())
def test_counts_taken_from_smatch2_equal_those_worked_out_alone(one, other):
    together = totals(one, other)
    for metric in ("no_roles", "no_discourse", "no_operators", "no_senses"):
        assert score_drs([read_entry(one)], [read_entry(other, "p")], [metric]).totals[metric] == together[metric]


def test_sentences_in_place_of_drss_are_ill_formed_and_keep_their_places():
    assert [entry.drg for entry in read_entries("Otters swim.\nIt rains.\n")] == [None, None]
