"""Rank the spans that each name could be, with a log-linear model of their features."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from semalign_core.names.clues import read_clues
from semalign_core.names.cooccurrence import Companion
from semalign_core.names.encoding import aligned_characters
from semalign_core.names.mentions import Mention
from semalign_core.names.spans import Spans
from semalign_core.paths import RESOURCES

WEIGHTS_FILE = RESOURCES / "zh" / "names-weights.json"
_KEPT = 10
_BATCH_CHARACTERS = 12_000
_ENCODER_BATCH_CHARACTERS = 1500


class Candidate(NamedTuple):
    """A span of the Chinese and its chance of being the name. The empty one says that the name is not there."""

    chance: float
    text: str
    start: int
    end: int


def rank(
    mentions: Sequence[Mention],
    companions: Mapping[str, Sequence[Companion]],
    encoder: str = "",
    advance: Callable[[int], None] = lambda _: None,
    weights: Mapping[str, float] | None = None,
) -> list[list[Candidate]]:
    """List each name's likeliest spans, best first."""
    weights = weights or shipped_weights()["encoder" if encoder else "plain"]
    ranked: list[list[Candidate]] = [[] for _ in mentions]
    for numbers in _batches(mentions, _ENCODER_BATCH_CHARACTERS if encoder else _BATCH_CHARACTERS):
        batch = [mentions[number] for number in numbers]
        found = [read_clues(mention, companions.get(mention.name, ())) for mention in batch]
        spans = Spans(batch, found, aligned_characters(batch, encoder) if encoder else ())
        for number, candidates in zip(numbers, _best(batch, spans, weights), strict=True):
            ranked[number] = candidates
        advance(len(batch))
    return ranked


def likeliest(candidates: Sequence[Candidate]) -> Candidate:
    """A name counts as absent only if that is likelier than all its spans together."""
    return next((each for each in candidates if each.text or each.chance > 0.5), candidates[0])


def share_out(mentions: Sequence[Mention], ranked: list[list[Candidate]]) -> list[list[Candidate]]:
    """Keep the different names of one row off each other's characters."""
    if len(mentions) < 2:
        return ranked
    shared = []
    for mention, candidates in zip(mentions, ranked, strict=True):
        others = [listed for other, listed in zip(mentions, ranked, strict=True) if not _may_overlap(mention, other)]
        rivals = [rival for listed in others for rival in listed[:3] if rival.chance > 0.05]
        taken = [sum([r.chance for r in rivals if r.start < c.end and c.start < r.end]) for c in candidates[:3]]
        if any(taken):
            free = [max(1 - share, 0.02) for share in taken] + [1.0] * len(candidates)
            chances = [each.chance * share for each, share in zip(candidates, free, strict=False)]
            scale = sum(each.chance for each in candidates) / sum(chances)
            rescaled = (each._replace(chance=chance * scale) for each, chance in zip(candidates, chances, strict=True))
            candidates = sorted(rescaled, reverse=True)
        shared.append(candidates)
    return shared


def _may_overlap(one: Mention, other: Mention) -> bool:
    return one.name.lower() in other.name.lower() or other.name.lower() in one.name.lower() or one.place == other.place


def _batches(mentions: Sequence[Mention], characters: int) -> Iterator[list[int]]:
    """Names of one length are matched by sound in one go, so they are put together."""
    batch, size = [], 0
    for number in sorted(range(len(mentions)), key=lambda number: len(mentions[number].name)):
        batch.append(number)
        size += len(mentions[number].zh)
        if size > characters:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _best(mentions: Sequence[Mention], spans: Spans, weights: Mapping[str, float]) -> Iterator[list[Candidate]]:
    scores = spans.scores(weights)
    behind = np.minimum(np.maximum.reduceat(scores, spans.firsts)[spans.owner] - scores, 500).astype(np.float64)
    chances = np.exp(-behind)
    chances /= np.add.reduceat(chances, spans.firsts)[spans.owner]
    # Sorting whole numbers is several times as fast as argsort, so each span's number rides in the low bits.
    order = np.sort((spans.owner << 17 | (behind * 256).astype(np.intp)) << 24 | np.arange(len(scores))) & (2**24 - 1)
    kept = order[np.arange(len(order)) - spans.firsts[spans.owner] < _KEPT]
    rows = list(zip(chances[kept].tolist(), *(offsets.tolist() for offsets in spans.offsets(kept)), strict=True))
    bounds = np.searchsorted(spans.owner[kept], np.arange(len(mentions) + 1)).tolist()
    for mention, first, last in zip(mentions, bounds, bounds[1:], strict=False):
        candidates = [Candidate(chance, mention.zh[start:end], start, end) for chance, start, end in rows[first:last]]
        yield candidates if len({each.text for each in candidates}) == len(candidates) else _merged(candidates)


def _merged(candidates: list[Candidate]) -> list[Candidate]:
    """Add up the spans that read the same."""
    by_text: dict[str, Candidate] = {}
    for each in candidates:
        first = by_text.get(each.text)
        by_text[each.text] = first._replace(chance=first.chance + each.chance) if first else each
    return sorted(by_text.values(), reverse=True)


@cache
def shipped_weights() -> dict[str, dict[str, float]]:
    weights: dict[str, dict[str, float]] = json.loads(WEIGHTS_FILE.read_text("utf-8"))
    return weights
