"""Score files of AMRs or DRSs: pair their entries, then read and count them."""

from abc import ABC, abstractmethod
from array import array
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise
from typing import Any, ClassVar, NamedTuple

from semalign_core.errors import Problem, SemAlignError, blaming
from semalign_core.formats.amr import triples
from semalign_core.formats.amr.blocks import Block
from semalign_core.formats.amr.triples import AmrEntry
from semalign_core.formats.lines import Text, numbered, with_head
from semalign_core.formats.sbn.layouts import SbnText
from semalign_core.parallel import batched, mapped
from semalign_core.score.graphs import TIME_LIMIT, Metric, add_metric
from semalign_core.score.metrics import GOLD, Scores, Work, choose_metrics, without_garbage_collection
from semalign_core.score.pairing import Mark, PairBy, Selection, View, pair
from semalign_core.spool import Spool
from semalign_core.version import VERSION
from semalign_core.wording import counted

_BATCH_CHARACTERS = 400_000  # of the gold


def is_blank(entry: Any) -> bool:
    return not entry.id and not (entry.sbn if isinstance(entry, SbnText) else entry.source).strip()


def settle_drs(gold: Sequence[Any], pred: Sequence[Any]) -> tuple[Sequence[Any], Sequence[Any]]:
    """Drop the blank lines that stand for nothing."""
    if len(gold) != len(pred):
        wanted, given = where_filled(gold, gold), where_filled(pred, pred)
        if len(wanted) == len(given):
            return wanted, given
    gold = _without_blank_tail(gold, 0)
    return gold, _without_blank_tail(pred, len(gold))


def cut_amr(text: Text, language: str) -> Iterator[Block | AmrEntry]:
    """Cut a file into graphs. If it has one a line and ends in blank lines, a blank entry stands for the last."""
    head, text = with_head(text)
    return triples.split(text, language) if "# ::" in head else _with_blank_end(text, language)


def _with_blank_end(text: Text, language: str) -> Iterator[Block | AmrEntry]:
    end = 0

    def lines() -> Iterator[str]:
        nonlocal end
        for end, line in numbered(text):  # noqa: B007
            yield line

    last, is_bare, has_neighbours = -1, True, False
    for block in triples.split(lines(), language):
        yield block
        if is_bare := is_bare and not block.comments and len(block.graph) == 1:
            last, has_neighbours = block.line, has_neighbours or block.line == last + 1
    if is_bare and has_neighbours and last < end:
        yield AmrEntry("", end, "", None)


def settle_amr(gold: Sequence[Any], pred: Sequence[Any]) -> tuple[Sequence[Any], Sequence[Any]]:
    """Add an empty prediction for each blank line, where that gives every gold graph its line."""
    end = pred[-1].line if pred else 0
    gold, pred = _without_blank_tail(gold, 0), _without_blank_tail(pred, 0)
    if (
        0 < len(pred) < len(gold)
        and pred[-1].line <= len(gold) <= end
        and not any("\n" in entry.source for entry in pred)
        and any(one.line + 1 == other.line for one, other in pairwise(pred))
    ):
        return gold, Spool(_one_a_line(pred, len(gold)))
    return gold, pred


def where_filled(entries: Sequence[Any], beside: Sequence[Any]) -> Sequence[Any]:
    """Keep what stands beside the entries that are not blank."""
    return Selection(beside, array("q", (place for place, entry in enumerate(entries) if not is_blank(entry))))


def blank_line_notes(lines: list[int]) -> list[str]:
    """Name the blank lines that were taken for predictions."""
    listed = ", ".join(map(str, lines[:10])) + ", …" * (len(lines) > 10)
    return [f"Lines with no graph count as empty predictions (line {listed})"] if lines else []


def _one_a_line(entries: Sequence[Any], count: int) -> Iterator[Any]:
    last = 0
    for entry in entries:
        yield from (AmrEntry("", line, "", None) for line in range(last + 1, entry.line))
        yield entry
        last = entry.line
    yield from (AmrEntry("", line, "", None) for line in range(last + 1, count + 1))


def _without_blank_tail(entries: Sequence[Any], keep: int) -> Sequence[Any]:
    end = len(entries)
    while end > keep and is_blank(entries[end - 1]):
        end -= 1
    return Selection(entries, range(end)) if end < len(entries) else entries


class Rules(NamedTuple):
    """What can change a score, or refuse one.

    `needs_readable` is for files: one in which no graph can be read is a mistake, and not a score of 0.
    """

    seconds: float = TIME_LIMIT
    pair_by: PairBy | None = None
    needs_readable: bool = False


class Notation(ABC):
    """What differs between AMR and DRS. An entry may have been read already, or only cut from its file."""

    name: ClassVar[str]
    metrics: ClassVar[Mapping[str, Metric]]

    @abstractmethod
    def cut(self, text: Text, language: str) -> Iterator[Any]: ...

    @abstractmethod
    def mark(self, entry: Any) -> Mark: ...

    @abstractmethod
    def settle(self, gold: Sequence[Any], pred: Sequence[Any]) -> tuple[Sequence[Any], Sequence[Any]]:
        """Decide which blank lines are entries."""

    @abstractmethod
    def read(self, entry: Any) -> Any: ...

    @abstractmethod
    def is_readable(self, entry: Any) -> bool: ...

    @abstractmethod
    def graph(self, entry: Any) -> Any:
        """Give what the metrics look at, or None."""

    def answers(self, gold: Sequence[Any], pred: Sequence[Any], names: list[str]) -> list[list[Any]]:
        """Give the predictions as each of these metrics sees them."""
        return [list(map(self.graph, pred))] * len(names)

    def has_document_level(self, entry: Any) -> bool:
        return False

    def pair(
        self, gold: Sequence[Any], pred: Sequence[Any], by: PairBy | None
    ) -> tuple[Sequence[Any], Sequence[Any], str]:
        """Return the gold, its answers in its order, and how they were paired."""
        if all(map(is_blank, pred)) and len(pred) != len(gold):
            raise SemAlignError("It has no graphs")
        gold, pred = self.settle(gold, pred)
        places, method = pair(View(gold, self.mark), View(pred, self.mark), by)
        return gold, Selection(pred, places), method


class _Part(NamedTuple):
    """One system's share of a batch."""

    scores: Scores
    problems: list[Problem]
    blank_lines: list[int]
    readable: int
    document_level: int  # pairs that have UMR's relations between sentences


@dataclass
class _System:
    answers: Sequence[Any]
    paired_by: str
    scores: Scores = field(default_factory=lambda: Scores("", []))
    blank_lines: list[int] = field(default_factory=list)
    first_unproven: dict[str, str] = field(default_factory=dict)
    readable: int = 0
    document_level: int = 0

    def add(self, part: _Part, start: int, *, keeps_pairs: bool) -> None:
        part.scores.ids = [label or str(number) for number, label in enumerate(part.scores.ids, start + 1)]
        self.scores.add(part.scores, start, keeps_pairs=keeps_pairs)
        self.blank_lines += part.blank_lines
        self.readable += part.readable
        self.document_level += part.document_level
        for name, stopped in part.scores.unproven.items():
            self.first_unproven.setdefault(name, part.scores.ids[min(stopped)])


def score_systems(
    notation: Notation,
    gold: Sequence[Any],
    outputs: Mapping[str, Sequence[Any]],
    metrics: Iterable[str],
    rules: Rules,
    work: Work,
) -> dict[str, Scores]:
    """Score with the metrics named, or with all."""
    names = choose_metrics(notation.metrics, metrics) or list(notation.metrics)
    if all(map(is_blank, gold)):
        raise SemAlignError("The gold has no graphs")
    gold, systems = _paired(notation, gold, outputs, rules.pair_by)
    rows = zip(gold, *(system.answers for system in systems.values()), strict=True)
    batches = batched(rows, _BATCH_CHARACTERS, lambda row: len(row[0].source) + 20)
    least = 3 + 24 // len(names)  # a batch with few metrics takes less time than starting a process does
    done = unreadable = 0
    for size, ill_formed, problems, parts in mapped(
        partial(_count, notation, names, rules.seconds), batches, work.processes, least=least
    ):
        for problem in problems:
            work.report(GOLD, problem)
        for (name, system), part in zip(systems.items(), parts, strict=True):
            system.add(part, done, keeps_pairs=work.keeps_pairs)
            for problem in part.problems:
                work.report(name, problem)
        done, unreadable = done + size, unreadable + ill_formed
    if unreadable == done:
        raise SemAlignError("No gold graph can be read")
    for name, system in systems.items():
        if rules.needs_readable and not system.readable:
            raise SemAlignError("No predicted graph can be read", file=name)
        settings = f"pairing:{system.paired_by}|search:exact|limit:{rules.seconds:g}s|ill-formed:zero"
        settings += "|document-level:not-scored" * bool(system.document_level)
        system.scores.signature = f"{notation.name}|pairs:{done - unreadable}|{settings}|semalign:{VERSION}"
        system.scores.notes = _notes(notation, system, unreadable)
    return {name: system.scores for name, system in systems.items()}


def _paired(
    notation: Notation, gold: Sequence[Any], outputs: Mapping[str, Sequence[Any]], by: PairBy | None
) -> tuple[Sequence[Any], dict[str, _System]]:
    golds, systems = [], {}
    for name, pred in outputs.items():
        with blaming(name):
            wanted, answers, method = notation.pair(gold, pred, by)
        systems[name] = _System(answers, method)
        golds.append(wanted)
    shortest = min(golds, key=len)
    for wanted, system in zip(golds, systems.values(), strict=True):
        if len(wanted) > len(shortest):  # it has answered the gold's blank lines, and another system has not
            system.answers = where_filled(wanted, system.answers)
    return shortest, systems


@without_garbage_collection()
def _count(
    notation: Notation, names: list[str], seconds: float, rows: list[tuple[Any, ...]]
) -> tuple[int, int, list[Problem], list[_Part]]:
    gold, *outputs = (list(map(notation.read, side)) for side in zip(*rows, strict=True))
    wanted, parts = list(map(notation.graph, gold)), []
    for pred in outputs:
        scores = Scores("", [g.id or p.id for g, p in zip(gold, pred, strict=True)])
        for name, given in zip(names, notation.answers(gold, pred, names), strict=True):
            add_metric(scores, name, notation.metrics[name], wanted, given, seconds)
        blank = [entry.line for entry in pred if is_blank(entry)]
        readable = sum(map(notation.is_readable, pred))
        document_level = sum(any(map(notation.has_document_level, both)) for both in zip(gold, pred, strict=True))
        parts.append(_Part(scores, _problems(pred), blank, readable, document_level))
    return len(rows), wanted.count(None), _problems(gold), parts


def _problems(entries: list[Any]) -> list[Problem]:
    return [problem for entry in entries for problem in entry.problems]


def _notes(notation: Notation, system: _System, unreadable: int) -> list[str]:
    notes = [f"Not scored: {counted(unreadable, 'pair')} whose gold is ill-formed"] if unreadable else []
    if system.document_level:
        notes.append(
            f"Not scored: the document-level relations (temporal, modal and coreference) of "
            f"{counted(system.document_level, 'sentence')}. The figures are for the sentence-level graphs alone"
        )
    notes += blank_line_notes(system.blank_lines)
    for name, first in system.first_unproven.items():
        scores, title = system.scores, notation.metrics[name].title
        low, high = scores.totals[name].f1, scores.f1_at_most(name)
        notes.append(
            f"{title}: {counted(len(scores.unproven[name]), 'pair')} (first {first}) could not be proven "
            f"within the limit. The F1 given, {100 * low:.2f}, is a lower bound; the upper is {100 * high:.2f}"
        )
    return notes
