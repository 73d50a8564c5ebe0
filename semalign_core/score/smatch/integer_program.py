"""Settle a pair whose bounds did not meet, by branch and bound over linear relaxations.

HiGHS solves the relaxations. Its own branch and bound is not used, since only a clock can stop it at the root.
"""

import heapq
from itertools import count
from typing import NamedTuple

import numpy as np
from scipy import optimize, sparse

from semalign_core.score.smatch.lagrangian import SLACK
from semalign_core.score.smatch.problems import Array, Problems

# Costs in nominal seconds: to set up a relaxation, and for a simplex iteration, by variable.
_SETTING_UP, _ITERATION = 0.003, 1.2e-8


class Solution(NamedTuple):
    """The best score found, the cells that gave it, and the upper bound."""

    lower: float
    cells: Array
    upper: float


class _Relaxation(NamedTuple):
    upper: float
    shares: Array  # by cell: how much of it is chosen
    penalties: Array  # by cell: how far the bound falls at least, if it is chosen whole
    earnings: Array  # by cell


def is_affordable(problem: Problems, budget: float) -> bool:
    """Return whether the budget is likely to pay for the first relaxation, at two iterations an edge pair."""
    edge_pair_count = len(problem.pair)
    return bool(2 * edge_pair_count * (edge_pair_count + len(problem.gain)) * _ITERATION < budget)


def solve(problem: Problems, known: Solution, budget: float) -> Solution:
    """Return a single pair's best solution, or the best bounds that `budget` buys."""
    lower, cells, _ = known
    useful = problem.gain > 0
    useful[problem.ends] = True
    ages = count(0, -1)  # among equal bounds the newest branch goes first
    branches = [(-known.upper, next(ages), useful)]
    while branches and -branches[0][0] >= lower + 1 - SLACK:
        allowed = branches[0][2]
        relaxed, cost = _relax(problem, allowed, budget)
        if not relaxed:
            return Solution(lower, cells, -branches[0][0])
        budget -= cost
        upper = min(relaxed.upper, -heapq.heappop(branches)[0])
        score, rounded = _round(problem, relaxed.shares)
        if score > lower:
            lower, cells = score, rounded
        if upper >= lower + 1 - SLACK:
            allowed = allowed & (relaxed.upper - relaxed.penalties >= lower + 1 - SLACK)
            for branch in _split(problem, allowed, relaxed):
                heapq.heappush(branches, (-upper, next(ages), branch))
    return Solution(lower, cells, lower)


def _split(problem: Problems, allowed: Array, relaxed: _Relaxation) -> tuple[Array, Array]:
    """Return the cells allowed without the most doubtful one, and those allowed with it."""
    without, beside = allowed.copy(), allowed.reshape(problem.rows[0], -1).copy()
    is_contested = allowed & (beside.sum(0) + beside.sum(1, keepdims=True) > 2).ravel()
    cell = int(np.argmax(np.where(is_contested, relaxed.earnings * (1 - relaxed.shares), -1)))
    row, column = divmod(cell, problem.columns[0])
    beside[row], beside[:, column] = False, False
    without[cell], beside[row, column] = False, True
    return without, beside.ravel()


def _round(problem: Problems, weights: Array) -> tuple[float, Array]:
    """Return the score and the cells of a mapping near a fractional one."""
    best, width = (-1.0, np.empty(0, int)), problem.columns[0]
    for _ in range(4):
        rows, columns = optimize.linear_sum_assignment(weights.reshape(-1, width), maximize=True)
        chosen = np.zeros(len(weights), bool)
        chosen[cells := rows * width + columns] = True
        ends = chosen[problem.ends]
        best = max(best, (problem.gain[cells].sum() + ends.all(0).sum(), cells), key=lambda found: found[0])
        weights = weights + (problem.gain + np.bincount(problem.ends[ends[::-1]], minlength=len(weights))) / 4
    return best


def _relax(problem: Problems, allowed: Array, budget: float) -> tuple[_Relaxation | None, float]:
    """Solve the linear program over the cells allowed, and return its cost too. It has no result beyond the budget."""
    cells, kept, width = np.flatnonzero(allowed), allowed[problem.ends].all(0), problem.columns[0]
    ends, variables = np.searchsorted(cells, problem.ends[:, kept]), np.arange(len(cells))
    edge_pair_count, lines = ends.shape[1], problem.rows[0] + width
    size = len(cells) + edge_pair_count
    iterations = (budget - _SETTING_UP) / (_ITERATION * size)
    if iterations < 1:
        return None, 0
    # Each variable maps once, and a group of rivals earns at most what its cell is chosen.
    _, first, group = np.unique(problem.rivals[:, kept].ravel(), return_index=True, return_inverse=True)
    blocks = [
        (cells // width, variables, 1),
        (problem.rows[0] + cells % width, variables, 1),
        (lines + group, len(cells) + np.tile(np.arange(edge_pair_count), 2), 1),
        (lines + np.arange(len(first)), ends.ravel()[first], -1),
    ]
    values = np.concatenate([np.full(len(row), sign) for row, _, sign in blocks])
    places = tuple(np.concatenate([block[part] for block in blocks]) for part in (0, 1))
    result = optimize.linprog(
        -np.concatenate([problem.gain[cells], np.ones(edge_pair_count)]),
        sparse.csr_array((values, places), shape=(lines + len(first), size)),
        np.arange(lines + len(first)) < lines,
        bounds=(0, 1),
        method="highs-ds",
        options={"maxiter": int(min(iterations, 2**31 - 1)), "presolve": False},
    )
    if result.status:
        return None, 0
    shares, penalties, earnings = np.zeros((3, len(allowed)))
    shares[cells], penalties[cells] = result.x[: len(cells)], result.lower.marginals[: len(cells)]
    earnings[cells] = np.bincount(ends.ravel(), np.tile(result.x[len(cells) :], 2), len(cells))
    return _Relaxation(-result.fun, shares, penalties, earnings), _SETTING_UP + _ITERATION * size * result.nit
