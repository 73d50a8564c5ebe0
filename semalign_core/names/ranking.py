"""Rank the spans that each name could be, with a log-linear model of their features and, optionally, an encoder."""

import json
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import chain, islice, pairwise
from typing import NamedTuple

import numpy as np

from semalign_core.names.cooccurrence import Companion
from semalign_core.names.features import read_clues
from semalign_core.names.mentions import Mention
from semalign_core.names.sound import Floats
from semalign_core.names.spans import Spans
from semalign_core.parallel import batched
from semalign_core.paths import RESOURCES
from semalign_core.text.encoder import token_vectors

_SHARPNESS = 25
_DEPTH = 2 / 3  # layer 8 of 12 aligns best
WEIGHTS_FILE = RESOURCES / "zh" / "names-weights.json"
_KEPT = 10
_BATCH_CHARACTERS = 12_000
_CHUNK_CHARACTERS = 80_000
_Rows = list[tuple[float, int, int]]  # chance, start and end


def aligned_characters(mentions: Sequence[Mention], encoder: str) -> list[Floats]:
    """Give three beliefs from 0 to 1 for each character.

    They are that it looks to the name, that the name looks to it, and how near it is to the name beside the nearest.
    """
    english = token_vectors(encoder, [mention.en for mention in mentions], _DEPTH)
    chinese = token_vectors(encoder, [mention.folded for mention in mentions], _DEPTH)
    found = []
    for mention, (en_spans, en_vectors), (zh_spans, zh_vectors) in zip(mentions, english, chinese, strict=True):
        beliefs = np.zeros((len(mention.zh), 3), np.float32)
        start, end = mention.place or (0, 0)
        in_name = np.array([first < end and start < last for first, last in en_spans], bool)
        if in_name.any() and zh_spans:
            similarity = en_vectors @ zh_vectors.T
            odds = np.exp(_SHARPNESS * (similarity - 1))
            to_name = odds[in_name].sum(0) / odds.sum(0)
            from_name = (odds / odds.max(1, keepdims=True))[in_name].max(0)
            nearness = similarity[in_name].max(0) - similarity.mean()
            nearness = np.maximum(nearness, 0) / max(nearness.max(), 1e-3)
            for (first, last), *values in zip(zh_spans, to_name, from_name, nearness, strict=True):
                beliefs[first:last] = values
        found.append(beliefs)
    return found


class Candidate(NamedTuple):
    """A span of the Chinese and its chance of being the name. The empty one says that the name is not there."""

    chance: float
    text: str
    start: int
    end: int


def rank_rows(
    rows: Sequence[Sequence[Mention]], companions: Mapping[str, Sequence[Companion]], encoder: str = ""
) -> list[list[list[Candidate]]]:
    """List the likeliest spans of each row's names, best first."""
    chunks = batched(chain.from_iterable(rows), _CHUNK_CHARACTERS, lambda mention: len(mention.zh))
    ranked = chain.from_iterable(map(_candidates, chunk, _rank_chunk(chunk, companions, encoder)) for chunk in chunks)
    return [_share_out(row, [*islice(ranked, len(row))]) for row in rows]


def likeliest(candidates: Sequence[Candidate]) -> Candidate:
    """A name counts as absent only if that is likelier than all its spans together."""
    return next((each for each in candidates if each.text or each.chance > 0.5), candidates[0])


def _share_out(mentions: Sequence[Mention], ranked: list[list[Candidate]]) -> list[list[Candidate]]:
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


def _rank_chunk(
    mentions: Sequence[Mention], companions: Mapping[str, Sequence[Companion]], encoder: str
) -> list[_Rows]:
    weights = shipped_weights()["encoder" if encoder else "plain"]
    ranked: list[_Rows] = [[] for _ in mentions]
    clues = read_clues(mentions, companions)
    # Names of one length are matched by sound in one go, so they are put together.
    by_length = sorted(range(len(mentions)), key=lambda number: len(mentions[number].name))
    for numbers in batched(by_length, _BATCH_CHARACTERS, lambda number: len(mentions[number].zh)):
        batch, found = [mentions[number] for number in numbers], [clues[number] for number in numbers]
        spans = Spans(batch, found, aligned_characters(batch, encoder) if encoder else ())
        for number, rows in zip(numbers, _best(spans, weights), strict=True):
            ranked[number] = rows
    return ranked


def _best(spans: Spans, weights: Mapping[str, float]) -> list[_Rows]:
    scores = spans.scores(weights)
    behind = np.minimum(np.maximum.reduceat(scores, spans.firsts)[spans.owner] - scores, 500).astype(np.float64)
    chances = np.exp(-behind)
    chances /= np.add.reduceat(chances, spans.firsts)[spans.owner]
    # Sorting whole numbers is several times as fast as argsort, so each span's number rides in the low bits.
    order = np.sort((spans.owner << 17 | (behind * 256).astype(np.intp)) << 24 | np.arange(len(scores))) & (2**24 - 1)
    kept = order[np.arange(len(order)) - spans.firsts[spans.owner] < _KEPT]
    rows = list(zip(chances[kept].tolist(), *(offsets.tolist() for offsets in spans.offsets(kept)), strict=True))
    bounds = np.searchsorted(spans.owner[kept], np.arange(len(spans.firsts) + 1)).tolist()
    return [rows[first:last] for first, last in pairwise(bounds)]


def _candidates(mention: Mention, rows: _Rows) -> list[Candidate]:
    """Add up the spans that read the same."""
    by_text: dict[str, Candidate] = {}
    for chance, start, end in rows:
        first = by_text.get(text := mention.zh[start:end])
        by_text[text] = first._replace(chance=first.chance + chance) if first else Candidate(chance, text, start, end)
    return list(by_text.values()) if len(by_text) == len(rows) else sorted(by_text.values(), reverse=True)


@cache
def shipped_weights() -> dict[str, dict[str, float]]:
    weights: dict[str, dict[str, float]] = json.loads(WEIGHTS_FILE.read_text("utf-8"))
    return weights
