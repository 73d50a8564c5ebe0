"""A lesson: worked examples and exercises, each on one sentence and graph."""

import hashlib
import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

from semalign_core.errors import SemAlignError
from semalign_core.formats import penman
from semalign_core.formats.sbn.drg import to_penman
from semalign_core.formats.sbn.drs import read_drs
from semalign_core.model.alignment import Alignment, Kind, in_reading_order
from semalign_core.model.graph import Graph
from semalign_core.model.record import Record
from semalign_core.model.sentence import Sentence
from semalign_core.text.language import load_language
from semalign_core.text.tokeniser import with_tokens

Links = tuple[Alignment, ...]
ALWAYS_MARKED = frozenset({Kind.SUBGRAPH, Kind.IMPLICIT})
MOST_STEPS = 100
LONGEST_REPLY = 100
MOST_TOKENS = MOST_NODES = 80
_MOST_CHARACTERS = 10_000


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


def typed_record(text: str, graph: str, language: str, tokens: str = "") -> Record:
    """Read PENMAN or SBN. The sentence is tokenised unless `tokens` gives them, between spaces."""
    if len(text) + len(graph) + len(tokens) > _MOST_CHARACTERS:
        raise SemAlignError(f"The sentence and its graph are over the limit of {_MOST_CHARACTERS:,} characters")
    graph = re.sub(r"\A(?:\s*#.*+)+", "", graph)  # a graph is often pasted with its file's comments
    if not text.strip() or not graph.strip():
        raise SemAlignError("Give a sentence and its graph")
    text = " ".join(text.split())
    if tokens and "".join(tokens.split()) != text.replace(" ", ""):
        raise SemAlignError("The tokens do not spell the sentence")
    record = Record("", Sentence.from_words(tokens.split(), text), _graph(graph.strip()))
    record = with_tokens(record, load_language(language))
    if not fits(record):
        raise SemAlignError(f"The limit here is {MOST_TOKENS} tokens and {MOST_NODES} nodes")
    return record


def fits(record: Record) -> bool:
    return len(record.sentence.tokens) <= MOST_TOKENS and len(record.graph.nodes) <= MOST_NODES


def _graph(text: str) -> Graph:
    try:
        if not set("(/") & set(text.partition("\n")[0].partition('"')[0]):
            return penman.read_graph(to_penman(read_drs(text)))
        parsed = penman.parse(text)
    except SemAlignError as error:
        where = f", in its line {error.line}" if error.line else ""
        raise SemAlignError(f"The graph cannot be read{where}: {error.message}") from None
    if parsed.problems:
        raise SemAlignError(f"The graph has a fault: {parsed.problems[0].message}")
    return parsed.graph
