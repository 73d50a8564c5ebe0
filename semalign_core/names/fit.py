"""Fit the weights of the span features to names whose right spellings are known."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from semalign_core.names.mentions import Mention
from semalign_core.names.spans import Spans

_SHRINKAGE = 0.6


class Examples(NamedTuple):
    """The features of every span of some names, which spans are right, and where each name's spans begin."""

    names: list[str]
    values: NDArray[np.float32]
    is_right: NDArray[np.bool_]
    firsts: NDArray[np.intp]


def examples(mentions: Sequence[Mention], spans: Spans, right: Sequence[Sequence[str]]) -> Examples:
    """`right` lists each name's accepted spellings; none means that it is absent."""
    columns = dict(spans.features())
    places = zip(spans.owner, *spans.offsets(np.arange(len(spans.owner))), strict=True)
    is_right = np.array([mentions[owner].zh[start:end] in (right[owner] or [""]) for owner, start, end in places])
    return Examples([*columns], np.stack([*columns.values()], 1, dtype=np.float32), is_right, spans.firsts)


def fit(all_examples: Iterable[Examples]) -> dict[str, float]:
    """Maximise the summed chance of each name's right spans. A name with none among its spans is passed over."""
    from scipy.optimize import minimize

    listed = list(all_examples)

    def loss(weights: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        total, slope = _SHRINKAGE * weights @ weights / 2, _SHRINKAGE * weights
        for _, values, is_right, firsts in listed:
            owner = np.repeat(np.arange(len(firsts)), np.diff(firsts, append=len(values)))
            scores = (values @ weights.astype(np.float32)).astype(np.float64)
            odds = np.exp(scores - np.maximum.reduceat(scores, firsts)[owner]) + 1e-200
            of_all, of_right = np.add.reduceat(odds, firsts), np.add.reduceat(odds * is_right, firsts)
            usable = of_right > 0
            total += np.log(of_all[usable] / of_right[usable]).sum()
            pull = odds * (1 / of_all[owner] - is_right / np.where(usable, of_right, 1)[owner]) * usable[owner]
            slope = slope + pull.astype(np.float32) @ values
        return float(total), slope

    found = minimize(loss, np.zeros(len(listed[0].names)), jac=True, method="L-BFGS-B", options={"maxiter": 300})
    return {name: round(float(weight), 2) for name, weight in zip(listed[0].names, found.x, strict=True)}
