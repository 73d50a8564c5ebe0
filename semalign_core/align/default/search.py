"""Choose an option for each target, so that no token goes to two of them.

Targets with one sure, uncontested word are placed first. The others are scored against their placed neighbours
and assigned, and then again with those places known, until nothing moves.
"""

from math import exp

from semalign_core.align.default.lines import Lines
from semalign_core.align.default.matches import SURE_KINDS, Analysis
from semalign_core.align.default.options import Knowledge, Option, SearchState, may_join
from semalign_core.align.default.targets import Category, Target
from semalign_core.align.default.tokens import Span

_MOST_ROUNDS = 4


def assign(gains: dict[int, dict[Span, float]]) -> dict[int, Span]:
    """Choose among spans with a positive gain. Where chosen spans overlap in part, the weaker gives way.

    >>> assign({0: {(0, 1): 3, (1, 2): 2}, 1: {(0, 1): 2}})
    {0: (1, 2), 1: (0, 1)}
    """
    gains = {target: dict(spans) for target, spans in gains.items() if spans}
    chosen = {target: max(spans, key=spans.__getitem__) for target, spans in gains.items()}
    if not _losers(chosen, gains):
        return chosen
    while True:
        chosen = _best_matching(gains)
        losers = _losers(chosen, gains)
        if not losers:
            return chosen
        for target in losers:
            del gains[target][chosen[target]]


def _losers(chosen: dict[int, Span], gains: dict[int, dict[Span, float]]) -> list[int]:
    """Return the targets whose span overlaps that of one with a higher gain."""
    taken: set[int] = set()
    losers = []
    for target in sorted(chosen, key=lambda target: -gains[target][chosen[target]]):
        tokens = range(*chosen[target])
        if taken.isdisjoint(tokens):
            taken.update(tokens)
        else:
            losers.append(target)
    return losers


def _best_matching(gains: dict[int, dict[Span, float]]) -> dict[int, Span]:
    import numpy as np
    from scipy.optimize import linear_sum_assignment

    targets = list(gains)
    spans = sorted({span for options in gains.values() for span in options})
    column = {span: index for index, span in enumerate(spans)}
    matrix = np.zeros((len(targets), len(spans)))
    for row, target in enumerate(targets):
        for span, gain in gains[target].items():
            matrix[row, column[span]] = gain
    rows, columns = linear_sum_assignment(matrix, maximize=True)
    pairs = zip(rows.tolist(), columns.tolist(), strict=True)
    return {targets[row]: spans[index] for row, index in pairs if spans[index] in gains[targets[row]]}


class Search(SearchState):
    """The alignment of one sentence, which is worked out on construction."""

    def __init__(self, analysis: Analysis, knowledge: Knowledge) -> None:
        super().__init__(analysis, knowledge)
        unsettled = self._settle()
        if unsettled and analysis.record.graph.is_drg:
            self.of_lines = Lines(self).options()
        for _ in range(_MOST_ROUNDS if unsettled else 0):
            before = list(self.places)
            for target in unsettled:
                self.options[target.index] = self.options_for(target)
            self._choose(unsettled)
            if self.places == before or len(unsettled) == 1:
                break

    def probability(self, target: Target) -> float:
        """Return the probability that the target ends up on the span it was given."""
        span, agreeing, total = self.chosen[target.index].span, 0.0, 0.0
        for option in self.options[target.index]:
            total += (odds := exp(option.score))
            if option.span == span:
                agreeing += odds
        return agreeing / total

    def _settle(self) -> list[Target]:
        """Place the targets that leave no doubt, and return the others."""
        unaligned = Option("unaligned", None, [], self.weights)
        unsettled = []
        for target, matches in zip(self.targets, self.matches, strict=True):
            if len(matches) == 1 and target.category is not Category.COORDINATION:
                [((start, end), evidence)] = matches.items()
                is_alone = sum(self.claims[start:end]) == end - start
                if evidence.kind in SURE_KINDS and is_alone and not may_join(target):
                    option = Option(evidence.kind, (start, end), [("only match", 1), *evidence.details], self.weights)
                    self.options[target.index] = [unaligned, option]
                    self.chosen[target.index], self.places[target.index] = option, (start, end)
                    self.settled_tokens.update(range(start, end))
                    continue
            unsettled.append(target)
        return unsettled

    def _choose(self, unsettled: list[Target]) -> None:
        """Give each unsettled target its best option, with no token taken twice."""
        gains, own = {}, {}
        for target in unsettled:
            options = self.options[target.index]
            free = options[0]  # the best option that takes no token
            for option in options:
                if option.joins and option.score > free.score:
                    free = option
            self.chosen[target.index] = free
            if better := {o.span: o for o in options if o.span and not o.joins and o.score > free.score}:
                own[target.index] = better
                gains[target.index] = {span: option.score - free.score for span, option in better.items()}
        self.holder = {}
        for index, span in assign(gains).items():
            self.chosen[index] = own[index][span]
            self.holder.update(dict.fromkeys(range(*span), self.targets[index]))
        for target in unsettled:
            self.places[target.index] = self._joined_span(target)
        for target in unsettled:
            if self.places[target.index] is None:
                self.chosen[target.index] = self.options[target.index][0]

    def _joined_span(self, target: Target) -> Span | None:
        """Return the span at the end of a chain of joins, or none if the chain closes on itself."""
        for _ in self.targets:
            option = self.chosen[target.index]
            if not option.joins:
                return option.span
            target = option.joins
        return None
