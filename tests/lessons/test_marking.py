import pytest

from semalign_core.lessons.lesson import Answer, typed_record
from semalign_core.lessons.lesson_file import find_nodes, find_words, read_lesson
from semalign_core.lessons.marks import Fault, Verdict, mark
from semalign_core.lessons.rules import rule_for
from semalign_core.model.alignment import Alignment, Kind
from semalign_core.score.metrics import Counts

[STEP] = read_lesson("""
id = "t"
title = "T"
[[step]]
title = "T"
text = "T"
language = "pt"
sentence = "Vi Ana Paz e o seu gato."
graph = '''(v / ver-01 :ARG0 (e / eu) :time (o / ontem)
  :ARG1 (e2 / e :op1 (p / person :name (n / name :op1 "Ana" :op2 "Paz")) :op2 (g / gato :poss p)))'''
links = [
  { words = "Vi", nodes = "v" },
  { words = "Vi", nodes = "e", kind = "hidden" },
  { words = "Ana Paz", nodes = "p n n:op1 n:op2" },
  { words = "e", nodes = "e2" },
  { words = "gato", nodes = "g" },
  { words = "seu", nodes = "g:poss" },
]
hints = ["H"]
[[step.question]]
ask = "Q"
answer = [0.5, "1/2"]
""").steps
NAME = "p n n:op1 n:op2"


def link(words, nodes, kind=Kind.SUBGRAPH):
    return Alignment(find_words(words, STEP.record.sentence), find_nodes(nodes, STEP.record.graph), kind)


def with_link(changed):
    kept = (one for one in STEP.solution if one.elements.isdisjoint(changed.elements))
    return mark(STEP, Answer((*kept, changed), ("1/2",)))


@pytest.mark.parametrize(
    ("changed", "fault", "rule"),
    [
        (link("seu gato", "g"), Fault.EXTRA_WORDS, "short-span"),
        (link("Ana Paz e", NAME), Fault.EXTRA_WORDS, "own-word"),
        (link("o", "g"), Fault.OTHER_WORDS, "concept"),
        (link("Ana", NAME), Fault.FEW_WORDS, "name"),
        (link("Ana Paz", "n n:op1 n:op2"), Fault.FEW_NODES, "name"),
        (link("seu", NAME), Fault.OTHER_WORDS, "several-mentions"),
        (link("Vi", "v e"), Fault.EXTRA_NODES, "hidden-subject"),
        (link("Vi", "v o"), Fault.EXTRA_NODES, "unspoken"),
        (link("gato", "g e2"), Fault.EXTRA_NODES, "own-word"),
        (link("o", "o"), Fault.UNSPOKEN, "unspoken"),
        (link("o", "e"), Fault.HIDDEN, "hidden-subject"),
        (link("gato", "e", Kind.IMPLICIT), Fault.OTHER_WORDS, "hidden-subject"),
        (link("Vi", "g", Kind.IMPLICIT), Fault.SPOKEN, "hidden-subject"),
        (link("gato", "g:poss", Kind.REENTRANCY), Fault.OTHER_WORDS, "mention"),
    ],
)
def test_one_wrong_link_is_one_mistake_with_the_rule_that_it_breaks(changed, fault, rule):
    marking = with_link(changed)
    assert [(m.verdict, m.link, m.fault, m.rule) for m in marking.links if m.fault] == [
        (Verdict.WRONG, changed, fault, rule)
    ]
    assert not marking.is_right


def test_the_score_is_f1_over_links_and_questions():
    marking = mark(STEP, Answer((link("Vi", "v"), link("seu gato", "g")), ("0,5",)))
    assert marking.counts == Counts(matched=2, pred=3, gold=7)
    assert marking.score == 0.4
    assert [m.rule for m in marking.links if m.verdict is Verdict.MISSING] == [
        "hidden-subject",
        "coordination",
        "name",
        "mention",
    ]


def test_a_kind_of_link_that_the_exercise_does_not_ask_for_is_not_marked():
    assert with_link(Alignment((5,), frozenset({"g :poss p"}), Kind.RELATION)).is_right


@pytest.mark.parametrize(
    ("replies", "verdict"), [((" 1 / 2 ",), "right"), (("０．５",), "right"), (("5",), "wrong"), ((), "missing")]
)
def test_a_typed_reply(replies, verdict):
    assert mark(STEP, Answer(STEP.solution, replies)).replies[0].verdict == verdict


@pytest.mark.parametrize(
    ("graph", "nodes", "rule"),
    [
        ("(d / date-entity :year 1998)", "d d:year", "date"),
        ("(g / go-02 :mode imperative)", "g g:mode", "question"),
        ("(a / amr-unknown)", "a", "question"),
        ("(o / ordinal-entity :value 1)", "o o:value", "unspoken-head"),
        ("(m / mass-quantity :unit (g / gram))", "m g", "quantity"),
        ("(g / good-02 :degree (m / more))", "g m", "one-word"),
        ("(p / possible-01)", "p", "connective"),
        ("(p / person)", "p", "concept"),
        ("otter.n.01 NEGATION <1 sink.v.01 Theme -1", "NEGATION", "drs-box"),
    ],
)
def test_gold_gets_the_rule_that_explains_it(graph, nodes, rule):
    graph = typed_record("word", graph, "en").graph
    assert rule_for(Alignment((0,), find_nodes(nodes, graph)), graph) == rule
