"""Bounds by Lagrangian relaxation.

Split each edge pair's point between its two cells, and the best assignment of cells is an upper bound; the true score
of that assignment is a lower one. Subgradient steps move each split towards the cell that was not chosen, until less
than a point separates the bounds.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment

from semalign_core.score.smatch.problems import Array, Problems

SLACK = 1e-6  # for rounding
USUAL_STEPS = 80  # further ones seldom pay
# Costs of a step in nominal seconds: by itself, by edge pair and by cell.
_STEP, _EDGE_PAIR, _CELL = 3e-4, 1.5e-7, 1.5e-7
# The next five only decide how soon the bounds meet; they were tuned on the benchmark's pairs.
_INITIAL_SKEW, _STEP_SIZE, _DECAY, _BONUS, _LOCAL_ROUNDS = 0.45, 1.0, 0.7, 0.3, 2
_SIDES = (np.array([[False], [True]]), np.array([[True], [False]]))
_STALLED = 8  # steps without a better bound before steps get shorter


@dataclass
class Bounds:
    """For each pair: the best score found, the cells that gave it (counted within the pair), and the upper bound."""

    lower: Array
    upper: Array
    cells: list[Array]

    @property
    def is_open(self) -> Array:
        gap: Array = self.upper - self.lower >= 1 - SLACK
        return gap


def step_cost(problems: Problems) -> float:
    """Return the nominal seconds that one step takes."""
    return _STEP + _EDGE_PAIR * len(problems.pair) + _CELL * len(problems.gain)


def bound(problems: Problems, steps: int) -> Bounds:
    """Return the bounds once they meet, or after so many steps."""
    pair_count = len(problems.rows)
    bounds = Bounds(np.full(pair_count, -1.0), np.full(pair_count, np.inf), [np.empty(0, int)] * pair_count)
    scratch = np.empty(problems.rivals.max(initial=0) + 1)
    # A cell with no gain of its own is seldom chosen, so a point placed on it seldom loosens the bound.
    at_source, at_target = problems.gain[problems.ends]
    share = 0.5 + _INITIAL_SKEW * np.sign(at_target - at_source)
    active, step_size, stalled = np.arange(pair_count), np.full(pair_count, _STEP_SIZE), np.zeros(pair_count, int)
    for _ in range(steps):
        shares = np.array([share, 1 - share])
        earning = _winners(problems.rivals, shares, scratch)
        weights = problems.gain + np.bincount(problems.ends[earning], shares[earning], len(problems.gain))
        cells, owner, chosen = _try_assignment(problems, weights, bounds, active)
        upper = np.bincount(owner, weights[cells], len(active))
        stalled = np.where(upper < bounds.upper[active] - SLACK, 0, stalled + 1)
        bounds.upper[active] = np.minimum(bounds.upper[active], upper)
        is_open = bounds.is_open[active]
        if not is_open.any():
            break
        if not is_open.all():
            weights = weights[np.repeat(is_open, problems.rows * problems.columns)]
            problems, kept = problems.only(is_open)
            share, shares, chosen = share[kept], shares.compress(kept, 1), chosen.compress(kept, 1)
            active, step_size, stalled, upper = active[is_open], step_size[is_open], stalled[is_open], upper[is_open]
        _local_search(problems, weights, chosen, bounds, active)
        if not bounds.is_open[active].any():
            break

        # Among equal rivals, credit the one whose other cell was chosen too: there is nothing to correct in it.
        paid = chosen & _winners(problems.rivals, shares + SLACK * chosen[::-1], scratch)
        gradient = paid[0].astype(float) - paid[1]
        gradient[((share == 0) & (gradient > 0)) | ((share == 1) & (gradient < 0))] = 0
        step_size = np.where(stalled % _STALLED == _STALLED - 1, step_size * _DECAY, step_size)
        step = (
            step_size
            * (upper - bounds.lower[active])
            / np.maximum(np.bincount(problems.pair, gradient**2, len(active)), 1)
        )
        share = np.clip(share - step[problems.pair] * gradient, 0, 1)
    return bounds


def _local_search(problems: Problems, weights: Array, chosen: Array, bounds: Bounds, active: Array) -> None:
    """Raise the lower bounds with nearby mappings, since the relaxation breaks its ties without regard to edges."""
    for turn in range(_LOCAL_ROUNDS):
        # Sources and targets move towards each other in turn; moving at once, they would swap places.
        is_favoured = chosen[::-1] & (chosen | _SIDES[turn % 2])
        bonuses = np.bincount(problems.ends[is_favoured], minlength=len(weights))
        *_, chosen = _try_assignment(problems, weights + _BONUS * bonuses, bounds, active)


def _try_assignment(problems: Problems, weights: Array, bounds: Bounds, active: Array) -> tuple[Array, Array, Array]:
    """Assign by these weights and keep any better mapping; return the cells, their pairs and the chosen ends."""
    cells, sizes = _assign(problems, weights)
    is_chosen = np.zeros(len(weights), bool)
    is_chosen[cells] = True
    chosen, owner = is_chosen[problems.ends], np.arange(len(active)).repeat(sizes)
    score = np.bincount(owner, problems.gain[cells], len(active))
    score += np.bincount(problems.pair[chosen[0] & chosen[1]], minlength=len(active))
    if len(better := np.flatnonzero(score > bounds.lower[active])):
        local, stops = cells - problems.starts[owner], np.cumsum(sizes)[better]
        for pair, start, stop in zip(
            active[better].tolist(), (stops - sizes[better]).tolist(), stops.tolist(), strict=True
        ):
            bounds.cells[pair] = local[start:stop]
        bounds.lower[active[better]] = score[better]
    return cells, owner, chosen


def _winners(rivals: Array, shares: Array, scratch: Array) -> Array:
    """Mark one edge pair with the largest share in each group of rivals."""
    groups = rivals.ravel()
    # Only the order is made strict; the weights use the shares themselves, within far less than the slack.
    values = shares.ravel() + np.arange(len(groups)) * (1e-10 / max(len(groups), 1))
    scratch[groups] = -1
    np.maximum.at(scratch, groups, values)
    winners: Array = (scratch[groups] == values).reshape(rivals.shape)
    return winners


def _assign(problems: Problems, weights: Array) -> tuple[Array, Array]:
    """Solve each pair's assignment; return the cells chosen, and how many each pair has."""
    costs, starts = -weights, problems.starts
    shapes = zip(starts.tolist(), problems.rows.tolist(), problems.columns.tolist(), strict=True)
    found = [linear_sum_assignment(costs[start : start + n * m].reshape(n, m)) for start, n, m in shapes]
    rows, columns = map(np.concatenate, zip(*found, strict=True))
    sizes = np.minimum(problems.rows, problems.columns)
    return starts.repeat(sizes) + rows * problems.columns.repeat(sizes) + columns, sizes
