import pytest

from semalign_core.errors import SemAlignError
from semalign_core.formats import corpus
from semalign_core.score import differences
from semalign_core.score.tasks import Task

AMRS = ["(a / ant)", "(b / bee)", "(c / cat)", "(d / dog)"]
DRSS = ["ant.n.01", "bee.n.01", "cat.n.01", "dog.n.01"]


def score(task, gold, pred):
    wanted, given = task.read("\n".join(gold) + "\n"), task.read(pred)
    [scores] = task.report(wanted, {"": given}, ["concepts" if task is Task.AMR else "node_concepts"]).systems.values()
    assert len(differences.paired(wanted, given)) == len(gold)
    return [counts.matched for counts in next(iter(scores.counts.values()))], scores.notes


@pytest.mark.parametrize(("task", "gold"), [(Task.AMR, AMRS), (Task.DRS, DRSS)])
class TestBareGraphs:
    @pytest.mark.parametrize("failure", ["no parse", "b / bee)", ""])
    def test_a_failed_parse_shifts_nothing(self, task, gold, failure):
        assert score(task, gold, "\n".join([gold[0], failure, *gold[2:]]))[0] == [1, 0, 1, 1]

    def test_an_empty_prediction_is_named(self, task, gold):
        assert score(task, gold, "\n".join([gold[0], "", *gold[2:]]))[1] == [
            "Lines with no graph count as empty predictions (line 2)"
        ]

    @pytest.mark.parametrize("lost", [0, 1, 2])
    def test_a_blank_last_line_does_not_hide_a_lost_one(self, task, gold, lost):
        with pytest.raises(SemAlignError, match=f"part at record {lost + 1}, where a line seems to be missing"):
            score(task, gold, "\n".join([*gold[:lost], *gold[lost + 1 :]]) + "\n\n")

    def test_two_blank_last_lines_do_not_hide_two_lost_ones(self, task, gold):
        with pytest.raises(SemAlignError, match="part at record 1"):
            score(task, gold, "\n".join(gold[2:]) + "\n\n\n")

    def test_a_blank_line_does_not_make_up_for_a_lost_last_one(self, task, gold):
        with pytest.raises(SemAlignError, match="part at record 3, where there seems to be a line too many"):
            score(task, gold, "\n".join([gold[0], "", gold[1], gold[2]]) + "\n")

    def test_an_empty_last_prediction_is_scored(self, task, gold):
        assert score(task, gold, "\n".join(gold[:3]) + "\n\n") == (
            [1, 1, 1, 0],
            ["Lines with no graph count as empty predictions (line 4)"],
        )

    def test_unequal_counts_name_the_lost_line(self, task, gold):
        with pytest.raises(SemAlignError, match="they part at record 2: line 2 of the gold"):
            score(task, gold, "\n".join([gold[0], *gold[2:]]))

    def test_double_spacing_is_no_prediction(self, task, gold):
        assert score(task, gold, "\n\n".join(gold) + "\n\n") == ([1, 1, 1, 1], [])


@pytest.mark.parametrize("place", [1, 3])
def test_a_failed_parse_between_blank_lines_keeps_its_place(place):
    pred = [*AMRS[:place], "no parse", *AMRS[place + 1 :]]
    assert score(Task.AMR, AMRS, "\n\n".join(pred))[0] == [index != place for index in range(4)]


def test_drs_in_json_lines_is_scored():
    stored = "".join(corpus.write(corpus.read("ant.n.01\nbee.n.01 Oops\ncat.n.01\ndog.n.01"), corpus.Format.JSONL))
    assert score(Task.DRS, DRSS, stored)[0] == [1, 0, 1, 1]


def test_unreadable_amr_is_not_written_as_sbn():
    with pytest.raises(SemAlignError, match="not DRSs"):
        list(corpus.write(corpus.read(AMRS[0]), corpus.Format.SBN))


def test_systems_may_differ_in_whether_they_copy_the_golds_spacing():
    spaced, plain = (Task.DRS.read(between.join(DRSS)) for between in ("\n\n", "\n"))
    figures = Task.DRS.report(spaced, {"spaced": spaced, "plain": plain}, ["smatch2"]).figures
    assert (figures["spaced"]["smatch2"]["f1"], figures["plain"]["smatch2"]["p_value"]) == (1, 1)
