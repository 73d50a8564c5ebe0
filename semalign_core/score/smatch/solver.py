"""Match many pairs of graphs.

A pair's budget is in nominal seconds: each stage counts its steps at a fixed price, and none reads the clock.
So a result is the same on a busy machine as on an idle one.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from semalign_core.model import Triples
from semalign_core.score.smatch import integer_program, lagrangian, problems
from semalign_core.score.smatch.integer_program import Solution

_BATCH_CELLS = 150_000
_MOST_STEPS = 10**9


class Match(NamedTuple):
    """`matched` triples under the mapping, and no mapping matches more than `at_most`."""

    matched: int
    at_most: int
    cells: np.ndarray
    width: int

    @property
    def mapping(self) -> dict[int, int]:
        """Predicted variables to gold ones."""
        return dict(divmod(cell, self.width) for cell in self.cells.tolist())


def best_matches(
    pred: Sequence[Triples],
    gold: Sequence[Triples],
    seconds: float,
    *,
    with_top: bool = True,
    hints: tuple[Sequence[Triples], Sequence[Triples]] | None = None,
) -> list[Match]:
    """Match each pair exactly, unless that costs more than `seconds`. `with_top` counts a triple for the roots.

    `hints` are further concepts and attributes of the predicted and the gold variables. They match no triple, and only
    steer the search among mappings that are equally good.
    """
    matches: list[Match] = []
    for batch in _batches(pred, gold):
        built = problems.build(pred[batch], gold[batch], with_top)
        if hints:
            shared = problems.build(hints[0][batch], hints[1][batch], with_top=False).gain
            built.gain += shared * (lagrangian.SLACK / 2 / max(hint.size for hint in hints[0][batch]))
        pair_count, steps = len(built.rows), _steps(built, seconds)
        if pair_count > 1 or integer_program.is_affordable(built, seconds):
            steps = min(steps, lagrangian.USUAL_STEPS)
        bounds = lagrangian.bound(built, steps)
        smaller = [min(one.size, other.size) + with_top for one, other in zip(pred[batch], gold[batch], strict=True)]
        np.minimum(bounds.upper, smaller, out=bounds.upper)
        for index in np.flatnonzero(bounds.is_open).tolist():
            alone, _ = built.only(np.arange(pair_count) == index)
            known = Solution(bounds.lower[index], bounds.cells[index], bounds.upper[index])
            bounds.lower[index], bounds.cells[index], bounds.upper[index] = _settle(alone, known, steps, seconds)
        lower, upper = (
            np.floor(values + lagrangian.SLACK).astype(int).tolist() for values in (bounds.lower, bounds.upper)
        )
        matches += map(Match, lower, upper, bounds.cells, built.columns.tolist())
    return matches


def _steps(built: problems.Problems, seconds: float) -> int:
    """Count the Lagrangian steps that these pairs can afford. The first is always taken, since it gives a mapping."""
    return max(1, int(min(seconds * len(built.rows) / lagrangian.step_cost(built), _MOST_STEPS)))


def _settle(alone: problems.Problems, known: Solution, steps_taken: int, seconds: float) -> Solution:
    """Spend the rest of one pair's budget: on the integer program or, where that is too large, on more steps."""
    left = seconds - steps_taken * lagrangian.step_cost(alone)
    if integer_program.is_affordable(alone, seconds):
        return integer_program.solve(alone, known, left)
    if (steps := _steps(alone, left)) <= steps_taken:
        return known
    bounds = lagrangian.bound(alone, steps)
    best = known if known.lower >= bounds.lower[0] else Solution(bounds.lower[0], bounds.cells[0], known.upper)
    return best._replace(upper=min(known.upper, bounds.upper[0]))


def _batches(pred: Sequence[Triples], gold: Sequence[Triples]) -> Iterator[slice]:
    start = cells = 0
    for index, (one, other) in enumerate(zip(pred, gold, strict=True)):
        size = (len(one.labels) + len(one.relations)) * (len(other.labels) + len(other.relations)) // 4 + 1
        if cells + size > _BATCH_CELLS and index > start:
            yield slice(start, index)
            start, cells = index, 0
        cells += size
    if cells:
        yield slice(start, len(pred))
