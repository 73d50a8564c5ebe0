"""Rank the spans that each name could be, with a log-linear model of their features and, optionally, an encoder."""

from collections.abc import Mapping, Sequence
from itertools import chain, islice, pairwise, permutations, product, starmap
from typing import NamedTuple

import numpy as np

from semalign_core.names.contexts import NameContext
from semalign_core.names.cooccurrence import Collocate
from semalign_core.names.features import sentence_features
from semalign_core.names.lexicon import content_words
from semalign_core.names.model import Model, shipped_model
from semalign_core.names.sorts import Sort, sort_of
from semalign_core.names.sound import Floats
from semalign_core.names.spans import Spans
from semalign_core.parallel import batched
from semalign_core.text.encoder import token_vectors

_INVERSE_TEMPERATURE = 25
_LAYER_DEPTH = 2 / 3  # layer 8 of 12 aligns best
_KEPT = 10
_BATCH_CHARACTERS = 12_000
_CHUNK_CHARACTERS = 80_000
_NEGLIGIBLE = 0.01
_SHARING = 1e-3  # the odds that two names have the same characters
_ROUNDS = 3
_Scored = list[tuple[float, int, int]]  # probability, start and end


class Candidate(NamedTuple):
    """A span of the Chinese and its probability of being the name. The empty one says that the name is absent."""

    probability: float
    text: str


def rank_rows(
    rows: Sequence[Sequence[NameContext]],
    collocates: Mapping[str, Sequence[Collocate]],
    encoder: str = "",
    model: Model | None = None,
) -> list[list[list[Candidate]]]:
    """Return the likeliest spans of each row's names, best first."""
    chunks = batched(chain.from_iterable(rows), _CHUNK_CHARACTERS, lambda context: len(context.zh))
    model = model or shipped_model(encoder)
    ranked = chain.from_iterable(_rank_chunk(chunk, collocates, encoder, model) for chunk in chunks)
    return [[*map(_candidates, row, _without_overlaps(row, [*islice(ranked, len(row))]))] for row in rows]


def likeliest(candidates: Sequence[Candidate]) -> Candidate:
    """Return the best candidate. A name counts as absent only if that is likelier than all its spans together."""
    return next((each for each in candidates if each.text or each.probability > 0.5), candidates[0])


def aligned_characters(contexts: Sequence[NameContext], encoder: str) -> list[Floats]:
    """Return three scores from 0 to 1 for each Chinese character, from an encoder's token similarities.

    They are the probability that it aligns to the name, that the name aligns to it, and its similarity to the name
    relative to the most similar character's.
    """
    english = token_vectors(encoder, [context.en for context in contexts], _LAYER_DEPTH)
    chinese = token_vectors(encoder, [context.folded for context in contexts], _LAYER_DEPTH)
    found = []
    for context, (en_spans, en_vectors), (zh_spans, zh_vectors) in zip(contexts, english, chinese, strict=True):
        scores = np.zeros((len(context.zh), 3), np.float32)
        start, end = context.place or (0, 0)
        in_name = np.array([first < end and start < last for first, last in en_spans], bool)
        if in_name.any() and zh_spans:
            similarity = en_vectors @ zh_vectors.T
            odds = np.exp(_INVERSE_TEMPERATURE * (similarity - 1))
            to_name = odds[in_name].sum(0) / odds.sum(0)
            from_name = (odds / odds.max(1, keepdims=True))[in_name].max(0)
            closeness = similarity[in_name].max(0) - similarity.mean()
            closeness = np.maximum(closeness, 0) / max(closeness.max(), 1e-3)
            for (first, last), *values in zip(zh_spans, to_name, from_name, closeness, strict=True):
                scores[first:last] = values
        found.append(scores)
    return found


def _rank_chunk(
    contexts: Sequence[NameContext], collocates: Mapping[str, Sequence[Collocate]], encoder: str, model: Model
) -> list[_Scored]:
    ranked: list[_Scored] = [[] for _ in contexts]
    features = sentence_features(contexts, collocates)
    # Names of one length are matched by sound in one go, so they are put together.
    by_length = sorted(range(len(contexts)), key=lambda number: len(contexts[number].name))
    sorts = [*map(sort_of, contexts)]
    for sort in Sort:
        own = [number for number in by_length if sorts[number] == sort]
        for numbers in batched(own, _BATCH_CHARACTERS, lambda number: len(contexts[number].zh)):
            batch, found = [contexts[number] for number in numbers], [features[number] for number in numbers]
            spans = Spans(batch, found, aligned_characters(batch, encoder) if encoder else ())
            for number, rows in zip(numbers, _best(spans, model.weights_of(sort)), strict=True):
                ranked[number] = rows
    return ranked


def _best(spans: Spans, weights: Mapping[str, float]) -> list[_Scored]:
    """Return each name's best spans, with probabilities from a softmax over all of its spans."""
    scores = spans.scores(weights)
    behind = np.minimum(np.maximum.reduceat(scores, spans.firsts)[spans.owner] - scores, 500).astype(np.float64)
    probabilities = np.exp(-behind)
    probabilities /= np.add.reduceat(probabilities, spans.firsts)[spans.owner]
    # Sort by name, then by score. Each span's index is in the low bits, since argsort takes several times as long.
    order = np.sort((spans.owner << 17 | (behind * 256).astype(np.intp)) << 24 | np.arange(len(scores))) & (2**24 - 1)
    kept = order[np.arange(len(order)) - spans.firsts[spans.owner] < _KEPT]
    rows = list(zip(*(each.tolist() for each in (probabilities[kept], *spans.offsets(kept))), strict=True))
    bounds = np.searchsorted(spans.owner[kept], np.arange(len(spans.firsts) + 1)).tolist()
    return [rows[first:last] for first, last in pairwise(bounds)]


def _without_overlaps(contexts: Sequence[NameContext], ranked: list[_Scored]) -> list[_Scored]:
    """Return a row's spans, made less probable where another of its names is likely to have those characters.

    This is belief propagation: what one name tells another is what it would take if that other were not there.
    """
    likely = [[span for span in spans if span[0] > _NEGLIGIBLE] for spans in ranked] if len(ranked) > 1 else []
    clashes = {
        (one, other): np.array([[_overlap(ours, theirs) for theirs in ranked[other]] for ours in ranked[one]])
        for one, other in permutations(range(len(likely)), 2)
        if any(starmap(_overlap, product(likely[one], likely[other])))
        and not _may_overlap(contexts[one], contexts[other])
    }
    if not clashes:
        return ranked
    priors = [np.array([span[0] for span in spans]) for spans in ranked]
    beliefs, free = [*map(np.copy, priors)], {pair: np.ones(len(each)) for pair, each in clashes.items()}
    for _ in range(_ROUNDS):
        for (one, other), overlaps in clashes.items():
            alone = beliefs[other] / free[other, one]
            message = 1 - (1 - _SHARING) * (overlaps @ alone) / alone.sum()
            beliefs[one] *= message / free[one, other]
            beliefs[one] *= priors[one].sum() / beliefs[one].sum()
            free[one, other] = message
    return [
        sorted(
            ((probability, *span[1:]) for probability, span in zip(belief.tolist(), spans, strict=True)), reverse=True
        )
        for belief, spans in zip(beliefs, ranked, strict=True)
    ]


def _overlap(one: tuple[float, int, int], other: tuple[float, int, int]) -> bool:
    return one[1] < other[2] and other[1] < one[2]


def _may_overlap(one: NameContext, other: NameContext) -> bool:
    """Return whether two names may be one mention in the Chinese, as Curie and Marie Curie may."""
    ours, theirs = set(content_words(one.name)), set(content_words(other.name))
    return ours <= theirs or theirs <= ours or one.place == other.place is not None


def _candidates(context: NameContext, rows: _Scored) -> list[Candidate]:
    """Return the spans as candidates, of which those with the same text are one."""
    by_text: dict[str, Candidate] = {}
    for probability, start, end in rows:
        if first := by_text.get(text := context.zh[start:end]):
            by_text[text] = first._replace(probability=first.probability + probability)
        else:
            by_text[text] = Candidate(probability, text)
    return list(by_text.values()) if len(by_text) == len(rows) else sorted(by_text.values(), reverse=True)
