"""Match many pairs of graphs."""

import time
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from semalign_core.score.smatch import integer_program, lagrangian, problems
from semalign_core.triples import Triples

_BATCH_CELLS = 150_000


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
    pred: Sequence[Triples], gold: Sequence[Triples], seconds: float, *, with_top: bool = True
) -> list[Match]:
    """Match each pair exactly, unless that takes it more than `seconds`. `with_top` counts a triple for the roots."""
    matches: list[Match] = []
    for batch in _batches(pred, gold):
        built = problems.build(pred[batch], gold[batch], with_top)
        started = time.monotonic()
        # Only a batch of one huge pair comes near the limit; no ordinary pair's result may depend on the clock.
        is_alone = len(built.rows) == 1
        is_only_method = is_alone and len(built.pair) > integer_program.MOST_TWINS
        bounds = lagrangian.bound(built, started + seconds if is_alone else np.inf, persist=is_only_method)
        spent = time.monotonic() - started if is_alone else 0
        smaller = [min(one.size, other.size) + with_top for one, other in zip(pred[batch], gold[batch], strict=True)]
        np.minimum(bounds.upper, smaller, out=bounds.upper)
        for index in np.flatnonzero(bounds.is_open).tolist():
            alone, _ = built.only(np.arange(len(built.rows)) == index)
            score, upper, cells = integer_program.solve(alone, seconds - spent)
            bounds.upper[index] = min(bounds.upper[index], upper)
            if score > bounds.lower[index]:
                bounds.lower[index], bounds.cells[index] = score, cells
        lower, upper = (
            np.floor(values + lagrangian.SLACK).astype(int).tolist() for values in (bounds.lower, bounds.upper)
        )
        matches += map(Match, lower, upper, bounds.cells, built.columns.tolist())
    return matches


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
