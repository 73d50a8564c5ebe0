"""Fit a conditional logit model, as the default aligner, the name ranker and the AMR parser each use one.

A choice has several options, and an option may come with one of several labels. The score of an option with a label is
its features times that label's weights, and the probabilities within a choice are the softmax of its scores.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.optimize import minimize


class Choices:
    """Choices whose right answers are known. A choice may have several, and is passed over if it has none.

    `features` is a dense or sparse matrix with a row for each option. `sizes` counts each choice's options, and
    `is_right` has a row for each option and a column for each label.
    """

    def __init__(self, features: Any, sizes: np.ndarray, is_right: np.ndarray) -> None:
        self._features, self._sizes = features, sizes
        self._right = np.nonzero(is_right)
        choice_of_option = np.repeat(np.arange(len(sizes)), sizes)
        answers = np.bincount(choice_of_option[self._right[0]], minlength=len(sizes))
        self._is_answered, self._answers = answers > 0, answers[answers > 0]

    def loss(self, weights: np.ndarray) -> tuple[float, np.ndarray]:
        """Return the negative log probability of the right answers, and its gradient."""
        scores = self._features @ weights
        log_totals, probabilities = _softmax(scores, self._sizes)
        log_rights, posteriors = _softmax(scores[self._right][:, None], self._answers)
        probabilities[np.repeat(~self._is_answered, self._sizes)] = 0
        probabilities[self._right] -= posteriors[:, 0]
        return (log_totals[self._is_answered] - log_rights).sum(), self._features.T @ probabilities


def fit(
    batches: Sequence[Choices],
    priors: np.ndarray,
    penalty: float,
    *,
    is_free: np.ndarray | bool = True,
    scale: np.ndarray | float = 1.0,
    **stopping: float,
) -> np.ndarray:
    """Return the weights, a row a feature and a column a label, of most likelihood under an L2 penalty.

    The penalty is on the distance from the `priors`, which weights that are not free keep. `scale` is the size of each
    weight's steps, and `stopping` holds options of scipy's L-BFGS-B.

    >>> first_is_right = Choices(np.array([[1.0], [0.0]]), np.array([2]), np.array([[True], [False]]))
    >>> fit([first_is_right], np.zeros((1, 1)), penalty=1).round(2)
    array([[0.4]])
    """
    weights = priors.copy()
    free = np.flatnonzero(np.broadcast_to(is_free, priors.shape))
    centre, step_sizes = priors.flat[free], np.broadcast_to(scale, priors.shape).flat[free]

    def objective(steps: np.ndarray) -> tuple[float, np.ndarray]:
        shift = steps * step_sizes
        weights.flat[free] = centre + shift
        total, gradient = penalty / 2 * shift @ shift, penalty * shift
        for batch in batches:
            loss, batch_gradient = batch.loss(weights)
            total, gradient = total + loss, gradient + batch_gradient.flat[free]
        return total, gradient * step_sizes

    if len(free):
        best = minimize(objective, np.zeros(len(free)), jac=True, method="L-BFGS-B", options=stopping)
        weights.flat[free] = centre + best.x * step_sizes
    return weights


def _softmax(scores: np.ndarray, sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the log of the summed odds in each run of rows, and each score's share of its run's sum."""
    starts = np.cumsum(sizes) - sizes
    highest = np.maximum.reduceat(scores.max(1), starts)
    odds = np.exp(scores - np.repeat(highest, sizes)[:, None])
    totals = np.add.reduceat(odds.sum(1), starts)
    odds /= np.repeat(totals, sizes)[:, None]
    return np.log(totals).astype(float) + highest, odds
