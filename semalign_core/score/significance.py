"""Confidence intervals and significance, by resampling pairs or documents. Both are seeded."""

from collections.abc import Iterator, Sequence

import numpy as np

from semalign_core.score.metrics import Counts, Credit

RESAMPLES, SEED = 1000, 12345
_AT_ONCE = 2_000_000  # random numbers


def confidence_interval(counts: Sequence[Counts | Credit]) -> tuple[float, float]:
    """Return the 95% percentile bootstrap interval of micro F1."""
    columns = _columns(counts)
    rng = np.random.default_rng(SEED)
    draws = (rng.integers(len(counts), size=(rounds, len(counts))) for rounds in _rounds(len(counts)))
    low, high = np.percentile(np.concatenate([_f1(*(c[d].sum(1) for c in columns)) for d in draws]), [2.5, 97.5])
    return float(low), float(high)


def p_value(one: Sequence[Counts | Credit], other: Sequence[Counts | Credit]) -> float:
    """Return the two-sided p of a difference in two systems' micro F1, by paired approximate randomisation."""
    ours, theirs = _columns(one), _columns(other)
    rng, as_large = np.random.default_rng(SEED), 0
    totals = ours.sum(1, keepdims=True), theirs.sum(1, keepdims=True)
    observed = abs(_f1(*totals[0]) - _f1(*totals[1]))
    for rounds in _rounds(len(one)):
        moved = (theirs - ours) @ rng.integers(2, size=(len(one), rounds))
        as_large += int((abs(_f1(*(totals[0] + moved)) - _f1(*(totals[1] - moved))) >= observed - 1e-12).sum())
    return (as_large + 1) / (RESAMPLES + 1)


def _columns(counts: Sequence[Counts | Credit]) -> np.ndarray:
    if counts and isinstance(counts[0], Credit):
        return np.array(counts, dtype=float).T
    table = np.array(counts, dtype=float).reshape(-1, 3)
    return np.stack([table[:, 0], table[:, 1] + table[:, 2]])


def _f1(*columns: np.ndarray) -> np.ndarray:
    """Return F1 from the matched and all items, or from the four parts of a `Credit`."""
    if len(columns) == len(Credit._fields):
        matched, pred, gold, recalled = columns
        columns = matched * recalled, matched * gold + recalled * pred
    f1: np.ndarray = 2 * columns[0] / np.where(columns[1] > 0, columns[1], 1)
    return f1


def _rounds(pair_count: int) -> Iterator[int]:
    step = max(_AT_ONCE // max(pair_count, 1), 1)
    return (min(step, RESAMPLES - done) for done in range(0, RESAMPLES, step))
