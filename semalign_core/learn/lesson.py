"""A lesson: worked examples and exercises, each on one sentence."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

from semalign_core.alignment import Alignment, Kind, in_reading_order
from semalign_core.record import Record

Links = tuple[Alignment, ...]
ALWAYS_MARKED = frozenset({Kind.SUBGRAPH, Kind.IMPLICIT})
MOST_STEPS = 100
LONGEST_REPLY = 100


@dataclass(frozen=True)
class Question:
    """Any of the `answers` is right. Without `choices` the reply is typed."""

    ask: str
    answers: tuple[str, ...]
    rule: str
    choices: tuple[str, ...] = ()
    why: str = ""


@dataclass(frozen=True)
class Answer:
    links: Links = ()
    replies: tuple[str, ...] = ()


@dataclass(frozen=True)
class Step:
    """An exercise, or an example whose solution is on show.

    In the `solution`, a link's `detail` names its rule and its `reason` says why. The learner begins with the
    links in `start`. Links of other `kinds` than these are not marked.
    """

    title: str
    text: str
    language: str
    record: Record
    solution: Links
    start: Links = ()
    questions: tuple[Question, ...] = ()
    hints: tuple[str, ...] = ()
    translation: str = ""
    kinds: frozenset[Kind] = ALWAYS_MARKED
    is_example: bool = False
    shows_addresses: str = ""

    @cached_property
    def key(self) -> str:
        """Name the task but not its solution, so that work outlives a mended solution or a reworded text."""
        record, asked = self.record, [question.ask for question in self.questions]
        task = [record.sentence.words, record.graph.nodes, record.graph.edges, asked, self.is_example]
        return hashlib.sha256(json.dumps(task).encode()).hexdigest()[:16]

    @property
    def right_answer(self) -> Answer:
        return Answer(self.solution, tuple(question.answers[0] for question in self.questions))

    def describe(self, link: Alignment) -> str:
        hidden = " (hidden subject)" if link.kind is Kind.IMPLICIT else ""
        return f"{self.record.sentence.quote(link.tokens)} ↔ {self.name(link.elements)}{hidden}"

    def name(self, elements: frozenset[str]) -> str:
        graph = self.record.graph
        return " + ".join(map(graph.name_of, graph.in_order(elements)))


@dataclass(frozen=True)
class Lesson:
    """A set is a lesson made from gold."""

    key: str
    title: str
    summary: str
    steps: tuple[Step, ...]
    is_set: bool = False

    @cached_property
    def exercises(self) -> tuple[Step, ...]:
        return tuple(step for step in self.steps if not step.is_example)


def letters(sentence: str) -> str:
    """Return what stays of a sentence however it is spaced, punctuated or capitalised."""
    return "".join(filter(str.isalnum, sentence.casefold()))


def as_marked(links: Iterable[Alignment]) -> Links:
    """Only a fragment is one link; hidden subjects, mentions and roles count one by one, however they are grouped."""
    return in_reading_order(
        replace(link, elements=elements)
        for link in links
        for elements in ([link.elements] if link.kind is Kind.SUBGRAPH else [frozenset({e}) for e in link.elements])
    )


def find_clash(links: Iterable[Alignment]) -> tuple[Alignment, Alignment] | None:
    """Find two links that the workbench would not let stand together."""
    holders: dict[str | int, Alignment] = {}
    for link in links:
        parts: list[str | int] = [*link.elements, *(link.tokens if link.kind is Kind.SUBGRAPH else ())]
        for part in parts:
            if holders.setdefault(part, link) is not link:
                return holders[part], link
    return None
