"""Choose each unit's span with the learner's weights, and say how probable it and its alternatives are."""

from collections.abc import Iterable, Iterator, Mapping
from math import exp

from semalign_core.align.conventions import Spans
from semalign_core.align.default.features import Features, Row
from semalign_core.align.default.units import Unit, Words
from semalign_core.model import Alternative, runs

Weights = Mapping[str, float]
Ranking = list[Alternative]  # the chosen span first, and the others by probability
CEILING = "ceiling"  # the weight that caps a link's confidence while a project's habits are unknown
_MOST_ALTERNATIVES = 5
_LEAST_PROBABILITY = 0.004
_LEAST_TO_WIDEN = 0.1  # widening is the dear part, and matters little for an unlikely anchor
_MOST_LOG_ODDS = 30


class Choices:
    """One sentence's choices. Their features are kept, since cross-validation scores them under several weights."""

    def __init__(self, features: Features, spans: Spans) -> None:
        self.features, self.spans = features, spans
        self.anchors = {unit: features.anchors(unit) for unit in features.units}
        self._extensions: dict[tuple[Unit, Words], dict[int, Row]] = {}

    def extensions(self, unit: Unit, anchor: Words) -> dict[int, Row]:
        """Return the tokens that may join or leave an anchor. Units that share a word widen it as its owner does."""
        owner = self.features.owner.get(anchor[0])
        if owner and owner.found == anchor and owner.kind is unit.kind and unit.case != "name string":
            unit = owner
        if (unit, anchor) not in self._extensions:
            self._extensions[unit, anchor] = self.features.extensions(unit, anchor)
        return self._extensions[unit, anchor]

    def rank(self, weights: Weights, units: Iterable[Unit]) -> dict[Unit, Ranking]:
        """Return each unit's best few spans, with probabilities that are not yet calibrated."""
        anchors = {unit: _softmax(self.anchors[unit], weights) for unit in units}
        best = {unit: max(shares, key=shares.__getitem__) for unit, shares in anchors.items()}
        best_odds = {unit: self._odds(unit, anchor, weights) for unit, anchor in best.items()}
        claims: dict[int, dict[Words, float]] = {}  # the odds with which each chosen anchor would take each token
        for unit, anchor in best.items():
            for token, odds in best_odds[unit].items():
                if token not in anchor:
                    claims.setdefault(token, {}).setdefault(anchor, odds)
        rankings = {}
        for unit, shares in anchors.items():
            spans: dict[Words, float] = {(): shares[()]}
            for anchor, share in shares.items():
                if anchor and share > _LEAST_PROBABILITY:
                    if anchor == best[unit]:
                        changes = best_odds[unit]
                    else:
                        changes = self._odds(unit, anchor, weights) if share > _LEAST_TO_WIDEN else {}
                    for words, part in self._spans(anchor, changes, claims):
                        spans[words] = spans.get(words, 0.0) + share * part
            # Doubt about a span's extent is no reason to drop it, so "no word" leads only if it is the best anchor.
            chosen = max(filter(None, spans), key=spans.__getitem__) if best[unit] else ()
            ranked = sorted(spans, key=lambda words: (words != chosen, -spans[words]))
            kept = dict.fromkeys([*ranked[: _MOST_ALTERNATIVES - 1], ()])
            rankings[unit] = [Alternative(words, spans[words]) for words in kept]
        if not self.spans.shared_tokens:
            _keep_apart(rankings)
        return rankings

    def confidence(self, unit: Unit, chosen: Alternative, weights: Weights) -> float:
        """Return how often such a choice was right, in sentences that the weights were not fitted on."""
        odds = exp(min(score(self.features.confidence(unit, *chosen), weights), _MOST_LOG_ODDS))
        return round(min(odds / (1 + odds), weights.get(CEILING, 1) if chosen.tokens else 1), 3)

    def _odds(self, unit: Unit, anchor: Words, weights: Weights) -> dict[int, float]:
        rows = self.extensions(unit, anchor) if anchor else {}
        return {token: exp(min(score(row, weights), _MOST_LOG_ODDS)) for token, row in rows.items()}

    def _spans(
        self, anchor: Words, odds: dict[int, float], claims: dict[int, dict[Words, float]]
    ) -> Iterator[tuple[Words, float]]:
        """Yield the likeliest span around an anchor, and those that differ from it by one token."""
        best, probability, ratios = set(anchor), 1.0, {}
        for token, own in odds.items():
            rivals = [] if token in anchor else [v for other, v in claims.get(token, {}).items() if other != anchor]
            chance = own / (1 + own + sum(rivals))
            best ^= {token} if chance > 0.5 else set()
            probability *= max(chance, 1 - chance)
            ratios[token] = min(chance, 1 - chance) / max(chance, 1 - chance)
        yield self._allowed(best, anchor), probability
        for token, ratio in ratios.items():
            if ratio > _LEAST_PROBABILITY:
                yield self._allowed(best ^ {token}, anchor), probability * ratio

    def _allowed(self, tokens: set[int], anchor: Words) -> Words:
        """Return the tokens, or where a span may have no gap their run that holds the anchor."""
        if not self.spans.gaps:
            tokens = next((set(range(*r)) for r in runs(sorted(tokens)) if set(range(*r)) & set(anchor)), set())
        return tuple(sorted(tokens)) or anchor


def _keep_apart(rankings: dict[Unit, Ranking]) -> None:
    """Where spans overlap in part, move the less probable unit to its next alternative."""
    span_of: dict[int, object] = {}
    for unit in sorted(rankings, key=lambda unit: (unit.case == "role", -rankings[unit][0].probability)):
        ranking = rankings[unit]
        fits = (a for a in ranking if all(span_of.get(t, (unit.kind, a.tokens)) == (unit.kind, a.tokens) for t in a[0]))
        ranking.insert(0, ranking.pop(ranking.index(next(fits))))
        span_of |= dict.fromkeys(ranking[0].tokens, (unit.kind, ranking[0].tokens))


def _softmax(rows: dict[Words, Row], weights: Weights) -> dict[Words, float]:
    scores = {anchor: score(row, weights) for anchor, row in rows.items()}
    highest = max(scores.values())
    odds = {anchor: exp(value - highest) for anchor, value in scores.items()}
    total = sum(odds.values())
    return {anchor: value / total for anchor, value in odds.items()}


def score(row: Iterable[str], weights: Weights) -> float:
    return sum(filter(None, map(weights.get, row)))
