"""Score alignments against a reference."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain, product
from typing import NamedTuple

from semalign_core.alignment import Alignment, Kind, Layer, runs
from semalign_core.errors import Problem, SemAlignError
from semalign_core.formats.lines import Piece
from semalign_core.graph import Graph, NodeKind
from semalign_core.implied import with_implied
from semalign_core.parallel import batched, mapped
from semalign_core.record import AnyRecord, BadRecord, Record
from semalign_core.score.counts import Counts, Scores
from semalign_core.score.pairing import Mark, Selection, pair_records
from semalign_core.score.work import GOLD, PLAIN_WORK, Work, choose_metrics, without_garbage_collection
from semalign_core.spool import Spool
from semalign_core.version import VERSION
from semalign_core.wording import counted

Units = set[Hashable]
Entry = AnyRecord | Piece[AnyRecord]
_BATCH_SIZE = 1000


def _spans(links: Iterable[Alignment], _: Graph) -> Units:
    return {(span, a.elements) for a in links if a.kind is Kind.SUBGRAPH for span in runs(a.tokens)}


def _links(links: Iterable[Alignment], _: Graph) -> Units:
    return {(node, token) for a in links if a.kind is Kind.SUBGRAPH for node in a.elements for token in a.tokens}


def _implicit(links: Iterable[Alignment], _: Graph) -> Units:
    return {(a.tokens, node) for a in links if a.kind is Kind.IMPLICIT for node in a.elements}


def _relations(links: Iterable[Alignment], graph: Graph) -> Units:
    return {a for a in with_implied(links, graph) if a.kind is Kind.RELATION}


def _reentrancies(links: Iterable[Alignment], graph: Graph) -> Units:
    found = (a for a in with_implied(links, graph) if a.kind is Kind.REENTRANCY)
    return {(a.tokens, node) for a in found for node in a.elements}


METRICS: dict[str, Callable[[Iterable[Alignment], Graph], Units]] = {
    "span": _spans,
    "link": _links,
    "implicit": _implicit,
    "relation": _relations,
    "reentrancy": _reentrancies,
}


def count(metric: str, gold: Iterable[Alignment], pred: Iterable[Alignment], graph: Graph) -> Counts:
    return Counts.of(METRICS[metric](gold, graph), METRICS[metric](pred, graph))


class _Counted(NamedTuple):
    """A batch's labelled pairs, and the kinds of link in their gold."""

    scores: Scores
    kinds: set[str]
    gold_problems: list[Problem]
    pred_problems: list[Problem]


def score_alignments(
    gold: Sequence[Entry], pred: Sequence[Entry], metrics: Sequence[str] = (), work: Work = PLAIN_WORK, system: str = ""
) -> Scores:
    """Score by span and by link, and by each other kind of link that the gold has, unless metrics are named."""
    names = choose_metrics(METRICS, metrics)
    if len(gold) == len(pred):
        with suppress(SemAlignError):  # ids show only on reading, so the usual case is tried first
            return _score(gold, pred, names, "order", work, system, only_same_ids=True)
    marks = ([*chain(*mapped(_marks, batched(side, _BATCH_SIZE), work.processes))] for side in (gold, pred))
    places, paired_by = pair_records(*marks)
    scores = _score(gold, Selection(pred, places), names, paired_by, work, system, only_same_ids=False)
    if extra := len(pred) - len(gold):
        scores.notes.append(f"Not scored: {counted(extra, 'predicted record')} not in the gold")
    return scores


def _score(
    gold: Sequence[Entry],
    answers: Sequence[Entry],
    names: list[str],
    paired_by: str,
    work: Work,
    system: str,
    *,
    only_same_ids: bool,
) -> Scores:
    scores, kinds, labelled, problems = Scores("", []), {"span", "link"}, 0, Spool[tuple[str | None, Problem]]()
    batches = batched(zip(gold, answers, strict=True), _BATCH_SIZE)
    for part in mapped(partial(_count, names or list(METRICS), only_same_ids), batches, work.processes):
        scores.add(part.scores, labelled, keeps_pairs=work.keeps_pairs)
        kinds, labelled = kinds | part.kinds, labelled + len(part.scores.ids)
        for found in (*product([GOLD], part.gold_problems), *product([system], part.pred_problems)):
            problems.append(found)
    for found in problems if labelled or not only_same_ids else ():  # not before this pairing has proved right
        work.report(*found)
    if not labelled:
        raise SemAlignError("The gold has no alignments")
    scores.signature = f"alignments|pairing:{paired_by}|pairs:{labelled}|semalign:{VERSION}"
    scores.counts = {name: counts for name, counts in scores.counts.items() if names or name in kinds}
    if left_out := len(gold) - labelled:
        scores.notes.append(f"Not scored: {counted(left_out, 'gold record')} without readable alignments")
    return scores


@without_garbage_collection()
def _count(names: list[str], only_same_ids: bool, pairs: list[tuple[Entry, Entry]]) -> _Counted:
    found = _Counted(Scores("", [], {name: [] for name in names}), set(), [], [])
    for reference, answer in (map(_read, pair) for pair in pairs):
        if only_same_ids and reference.id != answer.id:
            raise SemAlignError("The ids differ")
        found.gold_problems.extend(reference.problems)
        found.pred_problems.extend(answer.problems)
        if not isinstance(reference, Record) or not (wanted := reference.layer()):
            continue
        given = comparable(_answer(reference, answer), reference)
        found.scores.ids.append(reference.id)
        found.kinds.update(link.kind.value for link in wanted.alignments)
        # An item that points nowhere still counts as an item, and matches nothing.
        unreadable = Counts(0, len(given.rejected), len(wanted.rejected))
        for name in names:
            counts = count(name, wanted.alignments, given.alignments, reference.graph)
            found.scores.counts[name].append(counts + unreadable if name in ("span", "link") else counts)
    return found


def _read(entry: Entry) -> AnyRecord:
    return entry.read() if isinstance(entry, Piece) else entry


def _marks(entries: list[Entry]) -> list[Mark]:
    return [Mark.of(_read(entry)) for entry in entries]


def comparable(layer: Layer, reference: Record) -> Layer:
    """Leave constants out against a UMR reference, which cannot align them."""
    if "head" not in dict(reference.blocks):
        return layer
    concepts = {node.id for node in reference.graph.nodes if node.kind is NodeKind.CONCEPT}
    links = (replace(link, elements=link.elements & concepts) for link in layer.alignments)
    return replace(layer, alignments=tuple(link for link in links if link.elements))


def _answer(reference: Record, answer: AnyRecord) -> Layer:
    layer = None if isinstance(answer, BadRecord) else answer.layer(prefer_gold=False)
    if layer is None or isinstance(answer, BadRecord):
        return Layer(())
    where = f"Record {reference.id or '(no id)'} (gold line {reference.line}, predicted line {answer.line})"
    return in_terms_of(reference, answer, layer, where)


def in_terms_of(reference: Record, answer: Record, layer: Layer, where: str) -> Layer:
    """Give a layer of the same sentence and graph the reference's variable names. `where` begins a refusal."""
    if reference.sentence.words != answer.sentence.words:
        pairs = zip([*reference.sentence.words, ""], [*answer.sentence.words, ""], strict=False)
        ours, theirs = next(pair for pair in pairs if pair[0] != pair[1])
        raise SemAlignError(f"{where} has other tokens: “{ours}” against “{theirs}”. Both need the same ::tok")
    if set(reference.graph.nodes) == set(answer.graph.nodes):
        return layer
    if _shape(reference.graph) != _shape(answer.graph):
        raise SemAlignError(f"{where} has two different graphs; alignments can only be compared on the same graph")
    renamed = dict(zip(answer.graph.extents, reference.graph.extents, strict=True))
    links = (replace(link, elements=frozenset(renamed[e] for e in link.elements)) for link in layer.alignments)
    return replace(layer, alignments=tuple(links))


def _shape(graph: Graph) -> list[object]:
    """Describe a graph without its variable names."""
    position = {node.id: index for index, node in enumerate(graph.nodes)}
    labels = [position[node.label] if node.kind is NodeKind.MENTION else node.label for node in graph.nodes]
    return [labels, [(position[edge.source], edge.role) for edge in graph.edges]]
