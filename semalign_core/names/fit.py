"""Fit the weights of the span features to names whose right spellings are known."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from semalign_core import logit
from semalign_core.names.contexts import NameContext
from semalign_core.names.spans import Spans

_L2_PENALTY = 0.6


class Examples(NamedTuple):
    """The features of every span of some names, which spans are right, and where each name's spans begin."""

    names: list[str]
    values: NDArray[np.float32]
    is_right: NDArray[np.bool_]
    firsts: NDArray[np.intp]


def examples(contexts: Sequence[NameContext], spans: Spans, right: Sequence[Sequence[str]]) -> Examples:
    """Return the spans' features, and which are right. A name with no accepted spelling in `right` is absent."""
    columns = dict(spans.features())
    places = zip(spans.owner, *spans.offsets(np.arange(len(spans.owner))), strict=True)
    is_right = np.array([contexts[owner].zh[start:end] in (right[owner] or [""]) for owner, start, end in places])
    return Examples([*columns], np.stack([*columns.values()], 1, dtype=np.float32), is_right, spans.firsts)


def fit(all_examples: Iterable[Examples]) -> dict[str, float]:
    """Return the weights that give each name's right spans the most probability. A name with none is passed over."""
    listed = list(all_examples)
    batches = [
        logit.Choices(values, np.diff(firsts, append=len(values)), is_right[:, None])
        for _, values, is_right, firsts in listed
    ]
    weights = logit.fit(batches, np.zeros((len(listed[0].names), 1), np.float32), _L2_PENALTY, maxiter=300)
    return {name: round(float(weight), 2) for name, weight in zip(listed[0].names, weights[:, 0], strict=True)}
