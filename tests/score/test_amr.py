import csv
import re
from unittest import mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from semalign_core.errors import SemAlignError
from semalign_core.formats.amr import triples
from semalign_core.formats.amr.triples import read_entries
from semalign_core.formats.decoding import read_text
from semalign_core.model.graph import NodeKind
from semalign_core.score.amr import score_amr
from semalign_core.score.differences import difference, frequent_errors, graph_of, paired
from semalign_core.score.metrics import Counts
from tests.strategies import graph_texts
from tests.support import ROOT, SHARED, needs_data, read

SWIM = "(s / swim-01 :ARG0 (o / otter))"
CHAINS = [f":op1 (a{n} / x :part (b{n} / x :part (c{n} / x)))" for n in range(3)]


def counts(gold, pred, metric="smatch"):
    return score_amr(read_entries(gold), read_entries(pred), [metric]).totals[metric]


@pytest.mark.parametrize(
    ("metric", "gold", "pred", "expected"),
    [
        ("smatch", "(s / swim-01 :ARG0 (o / otter :ARG0-of s))", None, (5, 5, 5)),
        ("smatch", "(s / snow-01 :polarity - :polarity -)", None, (4, 4, 4)),
        ("smatch", "(s / snow-01 :polarity - :polarity -)", "(s / snow-01 :polarity -)", (3, 3, 4)),
        ("smatch", "(g / gate :mod 4)", "(g / gate :mod 9)", (2, 3, 3)),
        ("smatch", '(n / name :op1 "New York")', '(n / name :op1 "New Jersey")', (2, 3, 3)),
        ("smatch", '(n / Name :OP1 "York")', "(n / name :op1 york)", (3, 3, 3)),
        ("smatch", f"(a / and {' '.join(CHAINS)})", f"(a / and {' '.join(CHAINS[::-1])})", (20, 20, 20)),
        ("smatch", "(o / otter :mod (w / wet))", "(w / wet :domain (o / otter))", (3, 4, 4)),
        ("smatch", "(r / ring :consist-of (g / gold))", "(g / gold :consist (r / ring))", (2, 4, 4)),
        ("smatch", "(o / otter)", "(o / owl)", (1, 2, 2)),
        ("sema", SWIM, None, (3, 3, 3)),
        ("sema", SWIM, "(s / sink-01 :ARG0 (o / otter))", (0, 3, 3)),
        ("sema", SWIM, "(w / want-01 :ARG1 (s / swim-01 :ARG0 (o / otter) :ARG0 (p / otter)))", (3, 7, 3)),
        ("unlabeled", SWIM, "(s / swim-01 :time (o / otter))", (4, 4, 4)),
        ("unlabeled", '(d / date-entity :time "6:30")', '(d / date-entity :time "6:45")', (2, 3, 3)),
        ("no_wsd", SWIM, SWIM.replace("01", "02"), (4, 4, 4)),
        ("no_wsd", '(n / name :op1 "B-12")', '(n / name :op1 "B-52")', (2, 3, 3)),
        ("concepts", SWIM, "(s / swim-02 :ARG0 (o / otter) :ARG1 (p / otter))", (1, 3, 2)),
        ("named_entities", '(c / city :name (n / name :op1 "A"))', '(c / city :name (n / name :op1 "B"))', (1, 1, 1)),
        ("wikification", '(c / city :wiki "A" :mod (r / river :wiki -))', "(c / city :wiki -)", (1, 1, 2)),
        ("negations", "(s / swim-01 :polarity -)", "(s / swim-01 :polarity (a / amr-unknown))", (1, 1, 1)),
        ("reentrancies", "(w / want-01 :ARG0 (o / otter) :ARG1 (s / swim-01 :ARG0 o))", SWIM, (0, 0, 5)),
        (
            "reentrancies",
            "(s / see-01 :ARG0 (o / otter :mod (w / wet)) :ARG1 w)",
            "(s / see-01 :ARG1 (w / wet :domain (o / otter)) :ARG0 o)",
            (5, 5, 5),
        ),
        ("srl", SWIM, "(o / otter :ARG0-of (s / swim-01 :time (n / now)))", (3, 3, 3)),
    ],
)
def test_counts(metric, gold, pred, expected):
    assert counts(gold, pred or gold, metric) == expected


@given(graph_texts(), graph_texts())
def test_metrics_are_symmetric_and_relaxing_never_costs(one, other):
    there, back, itself = (
        score_amr(read_entries(a), read_entries(b)).totals for a, b in ((one, other), (other, one), (one, one))
    )
    assert there == {name: Counts(c.matched, c.gold, c.pred) for name, c in back.items()}
    assert all(c.matched == c.pred == c.gold for c in itself.values())
    assert min(there["unlabeled"].matched, there["no_wsd"].matched) >= there["smatch"].matched


PIECES = [
    "\n",
    "\n\n",
    "# ::id a\n",
    "# ::snt Hi\n",
    "# ::snt ::id b\n",
    "# title\n",
    "(",
    ")",
    '"',
    " ",
    "V0",
    "~e.1",
    ":r ",
]


@given(
    st.lists(st.one_of(graph_texts(), graph_texts(), st.sampled_from(PIECES), st.just("\n\n")), max_size=7),
    st.integers(0, 150),
    st.sampled_from(["", *PIECES]),
)
def test_the_quick_reader_agrees_with_the_full_one(pieces, at, damage):
    def essence(entries):
        return [
            (e.id, e.line, e.problems, e.triples and (e.triples.labels, *map(sorted, e.triples[1:]))) for e in entries
        ]

    text = "".join(pieces)
    text = text[:at] + damage + text[at:]
    quickly = read_entries(text)
    with mock.patch.object(triples, "scan", return_value=None):
        assert essence(quickly) == essence(read_entries(text))


def test_an_ill_formed_prediction_stays_in_the_totals_and_shifts_nothing():
    scores = score_amr(read_entries(f"{SWIM}\n\n{SWIM}"), read_entries(f"(c / cup :quant 3/4)\n\n{SWIM}"))
    assert (scores.counts["smatch"], scores.totals["well_formed"].f1) == ([(0, 0, 4), (4, 4, 4)], 0.5)
    assert (scores.totals["smatch"].f1, scores.macro_f1("smatch")) == (pytest.approx(2 / 3), 0.5)


def test_pairing():
    a, b = f"# ::id a\n{SWIM}\n\n", "# ::id b\n(r / rain-01)\n\n"
    assert counts(a + b, b + a).f1 == 1
    assert counts(a + b, (b + a).replace("::id", "::name")).f1 < 1
    with pytest.raises(
        SemAlignError, match="part at record 1, where the gold has id a at line 1 and the prediction has id b"
    ):
        counts(a + b, b)


def test_differences_and_frequent_errors():
    gold = read_entries("(s / swim-01 :polarity - :ARG0 (o / otter) :time (n / now))")
    pred = read_entries("(s / sink-01 :ARG1 (o / otter) :time (n / now))")
    found = difference(graph_of(gold[0]), graph_of(pred[0]))
    assert {e for e, mark in found.gold_marks.items() if mark == "missing"} == {
        "s",
        "s :ARG0 o",
        "s :polarity -",
        "s :polarity - >",
    }
    assert {e for e, mark in found.pred_marks.items() if mark == "extra"} == {"s", "s :ARG1 o"}
    assert frequent_errors(paired(gold, pred)) == (
        {("swim-01", "sink-01"): 1},
        {(":arg0", ":arg1"): 1, (":polarity", ""): 1},
    )


def test_another_root_is_marked_and_counted_as_an_error():
    gold, pred = map(read_entries, (SWIM, "(o / otter :ARG0-of (s / swim-01))"))
    found = difference(graph_of(gold[0]), graph_of(pred[0]))
    unmatched = [[mark for mark in side.values() if mark != "matched"] for side in (found.gold_marks, found.pred_marks)]
    assert unmatched == [["missing"], ["extra"]]
    assert frequent_errors(paired(gold, pred)) == ({}, {("root", "root, to something else"): 1})


@given(graph_texts(), graph_texts())
def test_the_marks_add_up_to_smatch(one, other):
    [gold], [pred] = read_entries(one), read_entries(other)
    found = difference(graph_of(gold), graph_of(pred))
    constants = {node.id for node in found.gold.nodes if node.kind is NodeKind.CONSTANT}
    matched = [element for element, mark in found.gold_marks.items() if mark == "matched" and element not in constants]
    assert len(matched) == counts(one, other).matched


@pytest.mark.parametrize(
    "graph",
    [
        f"{SWIM} and so on",
        f"{SWIM}\nand so on",
        f"{SWIM}\n\nThat is all.",
        "(s / swim-01 :ARG0 o)",
        "(s / swim-01 :ARG0 (s / seal))",
    ],
)
def test_scoring_reports_what_the_full_reader_does(graph):
    text = f"# ::id a\n# ::snt Otters swim\n{graph}\n"
    assert [entry.problems for entry in read_entries(text)] == [record.problems for record in read(text)] != [()]


@needs_data
@pytest.mark.parametrize(("name", "untouched"), [("lp_parsers", 390), ("bio_versions", 490)])
def test_equals_the_proven_optimum_where_no_fault_of_smatch_applies(name, untouched):
    folder = SHARED / "data" / "amr-pairs"
    gold, pred = (read_entries(read_text(folder / f"{name}.{side}.amr")) for side in ("gold", "pred"))
    rows = csv.DictReader((folder / f"{name}.optimal.tsv").read_text().splitlines(), delimiter="\t")
    scores, checked = score_amr(gold, pred, ["smatch"]), 0
    for row, found, *pair in zip(rows, scores.counts["smatch"], gold, pred, strict=True):
        if not any(re.search(r':mod [^(a-z]|:mod "', entry.source) for entry in pair):
            checked += 1
            assert found == tuple(
                int(row[key]) for key in ("matched_if_duplicates_match_once", "test_triples", "gold_triples")
            )
    assert (checked >= untouched, scores.unproven) == (True, {})


@needs_data
def test_the_manual_gives_the_effect_of_each_difference_from_the_released_scorers():
    folder = SHARED / "data" / "amr-pairs"
    gold, pred = (read_entries(read_text(folder / f"lp_parsers.{side}.amr")) for side in ("gold", "pred"))
    manual = (ROOT / "docs" / "scorer-differences.md").read_text("utf-8")
    totals = score_amr(gold, pred, ["smatch", "sema", "unlabeled", "no_wsd", "reentrancies", "srl"]).totals
    assert [name for name, found in totals.items() if f"→ {100 * found.f1:.2f}" not in manual] == []
