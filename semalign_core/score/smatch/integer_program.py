"""Settle, with HiGHS, a pair whose bounds did not meet."""

import numpy as np
from scipy import optimize, sparse

from semalign_core.score.smatch.problems import Array, Problems

MOST_TWINS = 50_000  # beyond this HiGHS overruns its time limit before it has any bound


def solve(problem: Problems, seconds: float) -> tuple[float, float, Array]:
    """Return the score found for a single pair, an upper bound, and the cells chosen."""
    twin_count, width = len(problem.pair), problem.columns[0]
    if twin_count > MOST_TWINS or seconds <= 0:
        return 0, np.inf, np.empty(0, int)
    cells = np.union1d(np.flatnonzero(problem.gain), problem.ends)
    ends, variables = np.searchsorted(cells, problem.ends), np.arange(len(cells))
    # Each variable maps once, and a group of rivals earns at most what its cell is chosen.
    _, first, group = np.unique(problem.rivals.ravel(), return_index=True, return_inverse=True)
    lines = problem.rows[0] + width
    blocks = [
        (cells // width, variables, 1),
        (problem.rows[0] + cells % width, variables, 1),
        (lines + group, len(cells) + np.tile(np.arange(twin_count), 2), 1),
        (lines + np.arange(len(first)), ends.ravel()[first], -1),
    ]
    values = np.concatenate([np.full(len(row), sign) for row, _, sign in blocks])
    matrix = sparse.csr_array(
        (values, tuple(np.concatenate([block[part] for block in blocks]) for part in (0, 1))),
        shape=(lines + len(first), len(cells) + twin_count),
    )
    result = optimize.milp(
        -np.concatenate([problem.gain[cells], np.ones(twin_count)]),
        constraints=optimize.LinearConstraint(matrix, ub=np.arange(matrix.shape[0]) < lines),
        integrality=np.ones(matrix.shape[1]),
        bounds=optimize.Bounds(0, 1),
        options={"time_limit": seconds, "mip_rel_gap": 0, "presolve": False},
    )
    if result.x is None:
        return 0, np.inf, np.empty(0, int)
    chosen = cells[result.x[: len(cells)] > 0.5]
    score = problem.gain[chosen].sum() + np.isin(problem.ends, chosen).all(0).sum()
    return score, -result.mip_dual_bound, chosen
