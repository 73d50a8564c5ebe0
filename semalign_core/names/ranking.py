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
_KEPT = 12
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
    weights = weights or _weights()["encoder" if encoder else "plain"]
    ranked: list[list[Candidate]] = [[] for _ in mentions]
    for numbers in _batches(mentions, _ENCODER_BATCH_CHARACTERS if encoder else _BATCH_CHARACTERS):
        batch = [mentions[number] for number in numbers]
        found = [read_clues(mention, companions.get(mention.name, ())) for mention in batch]
        spans = Spans(batch, found, aligned_characters(batch, encoder) if encoder else ())
        for number, candidates in zip(numbers, _best(batch, spans, weights), strict=True):
            ranked[number] = candidates
        advance(len(batch))
    return ranked


def share_out(mentions: Sequence[Mention], ranked: Sequence[list[Candidate]]) -> list[list[Candidate]]:
    """Keep the different names of one row off each other's characters, and add up spans that read the same."""
    shared = []
    for mention, candidates in zip(mentions, ranked, strict=True):
        rivals = [
            rival
            for other, listed in zip(mentions, ranked, strict=True)
            if not _may_overlap(mention, other)
            for rival in listed[:3]
            if rival.chance > 0.05
        ]
        merged: dict[str, Candidate] = {}
        for candidate in candidates:
            chance, text, start, end = candidate
            if rivals:
                chance *= max(1 - sum([r.chance for r in rivals if r.start < end and start < r.end]), 0.02)
            first = merged.get(text)
            merged[text] = Candidate(first[0] + chance, *first[1:]) if first else Candidate(chance, text, start, end)
        scale = sum([each.chance for each in candidates]) / sum([each.chance for each in merged.values()])
        listed = [Candidate(each[0] * scale, *each[1:]) for each in merged.values()] if rivals else merged.values()
        shared.append(sorted(listed, reverse=True))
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
    scores, absent = np.zeros(len(spans.owner), np.float32), np.zeros(len(mentions), np.float32)
    for name, values in spans.features():
        if name.startswith("absent"):
            absent += np.float32(weights[name]) * values[spans.firsts]
        else:
            scores += np.float32(weights[name]) * values
    scores[spans.firsts] = absent
    behind = np.minimum(np.maximum.reduceat(scores, spans.firsts)[spans.owner] - scores, 500).astype(np.float64)
    chances = np.exp(-behind)
    chances /= np.add.reduceat(chances, spans.firsts)[spans.owner]
    order = np.argsort(spans.owner * 1000 + behind, kind="stable")
    kept = order[np.arange(len(order)) - spans.firsts[spans.owner] < _KEPT]
    rows = list(zip(chances[kept].tolist(), *(offsets.tolist() for offsets in spans.offsets(kept)), strict=True))
    bounds = np.searchsorted(spans.owner[kept], np.arange(len(mentions) + 1)).tolist()
    for mention, first, last in zip(mentions, bounds, bounds[1:], strict=False):
        yield [Candidate(chance, mention.zh[start:end], start, end) for chance, start, end in rows[first:last]]


@cache
def _weights() -> dict[str, dict[str, float]]:
    weights: dict[str, dict[str, float]] = json.loads(WEIGHTS_FILE.read_text("utf-8"))
    return weights
