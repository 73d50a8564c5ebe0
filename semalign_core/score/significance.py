"""Confidence intervals and significance, by resampling pairs. Both are seeded."""

from collections.abc import Iterator

import numpy as np

from semalign_core.score.metrics import Counts

RESAMPLES, SEED = 1000, 12345
_AT_ONCE = 2_000_000  # random numbers


def confidence_interval(counts: list[Counts]) -> tuple[float, float]:
    """Return the 95% percentile bootstrap interval of micro F1."""
    matched, size = _columns(counts)
    rng = np.random.default_rng(SEED)
    draws = (rng.integers(len(counts), size=(rounds, len(counts))) for rounds in _rounds(len(counts)))
    low, high = np.percentile(np.concatenate([_f1(matched[d].sum(1), size[d].sum(1)) for d in draws]), [2.5, 97.5])
    return float(low), float(high)


def p_value(one: list[Counts], other: list[Counts]) -> float:
    """Return the two-sided p of a difference in two systems' micro F1, by paired approximate randomisation."""
    ours, theirs = _columns(one), _columns(other)
    rng, as_large = np.random.default_rng(SEED), 0
    totals = ours.sum(1, keepdims=True), theirs.sum(1, keepdims=True)
    observed = abs(_f1(*totals[0]) - _f1(*totals[1]))
    for rounds in _rounds(len(one)):
        moved = (theirs - ours) @ rng.integers(2, size=(len(one), rounds))
        as_large += int((abs(_f1(*(totals[0] + moved)) - _f1(*(totals[1] - moved))) >= observed - 1e-12).sum())
    return (as_large + 1) / (RESAMPLES + 1)


def _columns(counts: list[Counts]) -> np.ndarray:
    table = np.array(counts, dtype=float).reshape(-1, 3)
    return np.stack([table[:, 0], table[:, 1] + table[:, 2]])


def _f1(matched: np.ndarray, size: np.ndarray) -> np.ndarray:
    f1: np.ndarray = 2 * matched / np.maximum(size, 1)
    return f1


def _rounds(pair_count: int) -> Iterator[int]:
    step = max(_AT_ONCE // max(pair_count, 1), 1)
    return (min(step, RESAMPLES - done) for done in range(0, RESAMPLES, step))
