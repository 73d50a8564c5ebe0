import csv
import itertools

import pytest
from scipy import stats

from semalign_core.score.metrics import Counts, Scores
from semalign_core.score.report import Report
from semalign_core.score.significance import confidence_interval, p_value

RIGHT, WRONG = Counts(1, 1, 1), Counts(0, 1, 1)


def test_the_interval_of_a_share_is_the_binomial_one():
    expected = [count / 400 for count in stats.binom.interval(0.95, 400, 0.75)]
    assert confidence_interval([RIGHT] * 300 + [WRONG] * 100) == pytest.approx(expected, abs=0.006)


def test_the_p_value_is_that_of_trying_every_swap():
    one = [Counts(m, 5, 6) for m in (5, 4, 5, 3, 4, 5, 2, 5)]
    other = [Counts(m, 7, 6) for m in (5, 5, 3, 3, 6, 4, 3, 2)]

    def gap(swaps):
        sides = zip(*((b, a) if swap else (a, b) for a, b, swap in zip(one, other, swaps, strict=True)), strict=True)
        first, second = (Counts.total(side).f1 for side in sides)
        return abs(first - second)

    gaps = [gap(swaps) for swaps in itertools.product((0, 1), repeat=8)]
    assert p_value(one, other) == pytest.approx(sum(g >= gaps[0] - 1e-12 for g in gaps) / len(gaps), abs=0.03)
    assert p_value(one, one) == 1


def test_a_systems_name_stays_text_in_every_download():
    scores = Scores("sig", ["1"], {"smatch": [RIGHT]})
    report = Report({"=cmd() & $5_%\\": scores}, {"smatch": "Smatch"})
    assert list(csv.reader(report.to_csv().splitlines()))[1][:2] == ["'=cmd() & $5_%\\", "smatch"]
    assert r"Metric & =cmd() \& \$5\_\%\textbackslash{} \\" in report.to_latex()


def test_an_unproven_score_gives_its_upper_bound():
    scores = Scores("sig", ["1"], {"smatch": [Counts(5, 10, 10)]}, unproven={"smatch": {0: 2}})
    figures = Report({"a": scores}, {}).to_data()["metrics"]["smatch"]
    assert (figures["f1"], figures["f1_at_most"]) == (0.5, 0.7)
