"""How far each concept is from each word, and the links that a threshold allows. Distances run from 0 to 2."""

from copy import copy
from math import exp, isfinite
from typing import NamedTuple, Protocol

from semalign_core.align.default.aligner import DefaultAligner
from semalign_core.align.default.analysis import OPEN_CATEGORIES, Analysis
from semalign_core.align.default.context import Surroundings
from semalign_core.align.default.fragments import find_fragments
from semalign_core.align.default.options import Option
from semalign_core.align.default.search import Search
from semalign_core.align.default.targets import Target
from semalign_core.align.default.tokens import Span
from semalign_core.align.greedy import GreedyLinks
from semalign_core.align.methods import THRESHOLD
from semalign_core.align.wmd import WmdAligner
from semalign_core.alignment import Alignment
from semalign_core.graph import Node, NodeKind
from semalign_core.learn.lesson import Links
from semalign_core.record import Record

_SPREAD = 5  # of scores; it only spaces the distances out, and changes neither their order nor which are below 1


class Row(NamedTuple):
    """Nodes with their distance to each token; None where the method does not weigh that pair."""

    nodes: list[str]
    distances: list[float | None]


class Distances(Protocol):
    lemmas: list[str]
    rows: list[Row]
    usual_threshold: float

    def links_below(self, threshold: float) -> Links: ...


class DefaultDistances(Search):
    """The default aligner's scores as distances: at 1, a link scores just what staying unaligned does.

    Below 1 the aligner's own links come in, the surest first. Above it, what it left unaligned takes the nearest
    word that is free, as in the paper.
    """

    usual_threshold = 1.0

    def __init__(self, record: Record, aligner: DefaultAligner) -> None:
        super().__init__(Analysis(record, aligner.language), aligner.knowledge)
        self.lemmas = [word.lemma for word in self.tokens.words]
        self._spans = [self._distances_of(target) for target in self.targets]
        self.rows = [
            Row(target.elements, _by_token(spans, len(self.lemmas)))
            for target, spans in zip(self.targets, self._spans, strict=True)
        ]

    def links_below(self, threshold: float) -> Links:
        own: dict[int, Span] = {}
        for index, option in self.chosen.items():
            if option.span and not option.joins and self._spans[index][option.span] < threshold:
                own[index] = option.span
        taken = {token for span in self.places if span for token in range(*span)}
        loose = (index for index, place in enumerate(self.places) if not place)
        for distance, index, span in sorted((d, i, span) for i in loose for span, d in self._spans[i].items()):
            if max(distance, self.usual_threshold) < threshold and index not in own and taken.isdisjoint(range(*span)):
                own[index] = span
                taken.update(range(*span))
        limited = copy(self)
        limited.places = [own.get(self._head(target).index) for target in self.targets]
        return tuple(
            Alignment(tuple(range(*span)), frozenset(element for member in members for element in member.elements))
            for span, members in find_fragments(limited)
        )

    def _head(self, target: Target) -> Target:
        """Follow joins to the target that holds the words."""
        while self.places[target.index] and (joined := self.chosen[target.index].joins):
            target = joined
        return target

    def _distances_of(self, target: Target) -> dict[Span, float]:
        unaligned, *options = self.options[target.index]
        if target.category in OPEN_CATEGORIES:  # the aligner skips the words that others are sure of
            blank = copy(self)
            blank.settled_tokens = set()
            options = [*blank._guesses(target, Surroundings(target, self.places, self.tokens), False), *options]
        scored: dict[Span, Option] = {option.span: option for option in options if option.span and not option.joins}
        return {span: 2 / (1 + exp((option.score - unaligned.score) / _SPREAD)) for span, option in scored.items()}


class WmdDistances:
    """The paper's method itself, run once for each threshold."""

    usual_threshold = THRESHOLD

    def __init__(self, record: Record, aligner: WmdAligner) -> None:
        self._record, self._aligner = record, aligner
        [self.lemmas] = aligner.lemmatiser.lemmas([record.sentence])
        listener = _Listener(aligner)
        list(listener.align_batch([record]))
        self.rows = [
            Row([node.id], _by_token(listener.heard.get(node.id, {}), len(self.lemmas)))
            for node in record.graph.nodes
            if node.kind is not NodeKind.MENTION
        ]

    def links_below(self, threshold: float) -> Links:
        [layer] = WmdAligner(self._aligner.lemmatiser, self._aligner.vectors, threshold).align_batch([self._record])
        return layer.alignments


class _Listener(WmdAligner):
    """Notes each distance that the method weighs, and links nothing, so that every word stays free to be weighed."""

    def __init__(self, aligner: WmdAligner) -> None:
        super().__init__(aligner.lemmatiser, aligner.vectors, aligner.threshold)
        self.heard: dict[str, dict[Span, float]] = {}

    def _link(self, links: GreedyLinks, nodes: list[Node], span: range, distance: float, what: str) -> None:
        if isfinite(distance):
            self.heard.setdefault(nodes[0].id, {})[span.start, span.stop] = distance


def _by_token(spans: dict[Span, float], count: int) -> list[float | None]:
    return [min((d for (start, end), d in spans.items() if start <= t < end), default=None) for t in range(count)]
