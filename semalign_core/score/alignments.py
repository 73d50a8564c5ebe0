"""Score alignments against a reference."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import replace

from semalign_core.alignment import Alignment, Kind, Layer, runs
from semalign_core.errors import SemAlignError
from semalign_core.graph import Graph, NodeKind
from semalign_core.implied import with_implied
from semalign_core.record import AnyRecord, BadRecord, Record
from semalign_core.score.counts import Counts, Scores
from semalign_core.score.pairing import pair_records
from semalign_core.version import VERSION
from semalign_core.wording import counted

Units = set[Hashable]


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


def score_alignments(gold: Sequence[AnyRecord], pred: Sequence[AnyRecord], metrics: Sequence[str] = ()) -> Scores:
    """Score by span and by link, and by each other kind of link that the gold has, unless metrics are named."""
    if unknown := [name for name in metrics if name not in METRICS]:
        raise SemAlignError(f"Unknown metric {unknown[0]}; choose from {', '.join(METRICS)}")
    pairs, paired_by = pair_records(gold, pred)
    labelled = [(g, layer, p) for g, p in pairs if isinstance(g, Record) and (layer := g.layer())]
    if not labelled:
        raise SemAlignError("The gold has no alignments")
    kinds = {link.kind.value for _, layer, _ in labelled for link in layer.alignments}
    names = list(dict.fromkeys(metrics)) or [name for name in METRICS if name in {"span", "link", *kinds}]
    scores = Scores(
        f"alignments|pairing:{paired_by}|pairs:{len(labelled)}|semalign:{VERSION}", [g.id for g, _, _ in labelled]
    )
    if left_out := len(pairs) - len(labelled):
        scores.notes.append(f"Not scored: {counted(left_out, 'gold record')} without readable alignments")
    if extra := len(pred) - len(pairs):
        scores.notes.append(f"Not scored: {counted(extra, 'predicted record')} not in the gold")
    for reference, wanted, answer in labelled:
        given = comparable(_answer(reference, answer), reference)
        # An item that points nowhere still counts as an item, and matches nothing.
        unreadable = Counts(0, len(given.rejected), len(wanted.rejected))
        for name in names:
            counts = count(name, wanted.alignments, given.alignments, reference.graph)
            scores.counts.setdefault(name, []).append(counts + unreadable if name in ("span", "link") else counts)
    return scores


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
