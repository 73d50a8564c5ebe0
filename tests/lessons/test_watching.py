import pytest

from semalign_core.align.methods import Method, Settings, make_aligner
from semalign_core.errors import SemAlignError
from semalign_core.lessons.lesson_file import read_lesson, shipped_files
from semalign_core.lessons.marks import Work
from semalign_core.lessons.report import Result
from semalign_core.lessons.watch import Watchlist, typed_example, watch
from semalign_core.model.alignment import Kind
from tests.support import aligner_for, spell

LESSONS = [read_lesson(text) for text in shipped_files().values()]
KEYS = [lesson.key for lesson in LESSONS]


def watchlist(*, finished, offered=KEYS):
    works = {lesson.key: [Work(step, saw_solution=finished) for step in lesson.exercises] for lesson in LESSONS}
    return Watchlist([Result("ana", lesson, works[lesson.key]) for lesson in LESSONS], offered)


def at(trace, threshold):
    [frame] = [frame for frame in trace.frames if frame.threshold == threshold]
    return frame


def test_the_threshold_trades_recall_for_precision():
    example = watchlist(finished=False).allowed[0]
    trace = watch(example)
    assert trace.lemmas[:3] == ["two", "kid", "take"]
    low, usual, high = (at(trace, threshold).counts for threshold in (0.5, 1, 2))
    assert at(trace, 0).links == ()
    assert low.precision == 1 > low.recall and usual.f1 == 1 and high.recall == 1 > high.precision
    assert "took=child" in spell(example.record, at(trace, 2).links)


def test_at_1_the_links_are_the_default_aligners_own_and_every_link_is_below_its_threshold():
    for example in watchlist(finished=True).allowed:
        trace = watch(example)
        own = aligner_for(example.language).align(example.record).of_kind(Kind.SUBGRAPH)
        assert set(at(trace, 1).links) == set(own)
        for threshold, links, _ in trace.frames:
            for link in links:
                rows = [row for row in trace.rows if link.elements.issuperset(row.nodes)]
                assert min(d for row in rows for t in link.tokens if (d := row.distances[t]) is not None) < threshold


def test_wmd_shows_its_own_distances_and_links(tmp_path):
    vectors = Settings(tmp_path / "glove.txt")
    vectors.vectors.write_text("3 2\nresponder 1 0\nreplicar 1 0.5\nontem 0 1\n")
    graph = '(r / responder-01 :polarity - :ARG0 (p / person :name (n / name :op1 "Rui")))'
    example = typed_example("Rui não replicou ontem", graph, "pt", "0-1|0.1+0.1.0+0.1.0.0 1-2|0.0 2-3|0")
    trace = watch(example, vectors)
    assert trace.rows[0].distances == [None, None, pytest.approx(0.4595, abs=1e-4), pytest.approx(2**0.5)]
    assert (at(trace, 0.45).counts.f1, at(trace, 0.5).counts.f1, trace.usual_threshold) == (0.8, 1, 1.5)
    [layer] = make_aligner("pt", Method.WMD, vectors).align_batch([example.record])
    assert at(trace, 1.5).links == layer.alignments


def test_an_exercise_is_withheld_until_it_is_finished():
    exercises = {step.record.sentence.text for lesson in LESSONS for step in lesson.exercises}
    allowed = {step.record.sentence.text for lesson in LESSONS for step in lesson.steps} - exercises
    before, after, closed = (
        {example.record.sentence.text for example in one.allowed}
        for one in (watchlist(finished=False), watchlist(finished=True), watchlist(finished=True, offered=[]))
    )
    assert allowed <= before and after - before == exercises
    assert closed.isdisjoint(exercises | allowed)


@pytest.mark.parametrize(
    ("sentence", "graph", "is_withheld"),
    [
        ("a BAKER sold the bread", "(x / thing)", True),
        ("A baker sold bread.", "(x / sell-01 :ARG1 (y / bread) :ARG0 (z / baker))", True),
        ("A baker sold cake.", "(x / sell-01 :ARG1 (y / cake) :ARG0 (z / baker))", False),
    ],
)
def test_an_open_exercise_is_known_when_it_is_typed_again(sentence, graph, is_withheld):
    assert watchlist(finished=False).withholds(typed_example(sentence, graph, "en").record) == is_withheld


@pytest.mark.parametrize(
    ("sentence", "graph", "items", "message"),
    [
        ("", "(o / otter)", "", "Give a sentence and its graph"),
        ("Otters", "(o / otter", "", "The graph cannot be read"),
        ("Otters", "otter", "", "The graph cannot be read"),
        ("Otters", "(o / otter)", "0-1|0.4", "the graph has no address 0.4"),
        ("otter " * 81, "(o / otter)", "", "The limit here is 80 tokens"),
    ],
)
def test_typed_input_is_refused_with_its_cause(sentence, graph, items, message):
    with pytest.raises(SemAlignError, match=message):
        typed_example(sentence, graph, "en", items)


def test_a_graph_may_be_pasted_with_its_comments():
    pasted = typed_example("Otters", "# ::id 1\n# ::snt Otters\n(o / otter)", "en")
    assert pasted == typed_example("Otters", "(o / otter)", "en")
