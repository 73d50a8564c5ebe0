"""The best tree over a table of scores (Chu, Liu and Edmonds)."""

import numpy as np

ROOT = -1
_NEVER = -1e12
_SECOND_ROOT = 1e6  # costs more than any choice of heads can gain


def best_heads(scores: np.ndarray) -> list[int]:
    """Give each node its head. `scores[d, h]` is for `d` under `h`, and `scores[d, d]` for `d` as the one root.

    >>> best_heads(np.array([[0.0, 5, 0], [6, 3, 0], [0, 3, 4]]))
    [1, -1, 1]
    """
    table = np.full((len(scores) + 1,) * 2, _NEVER)
    table[1:, 1:], table[1:, 0] = scores, scores.diagonal() - _SECOND_ROOT
    return [int(head) - 1 for head in _heads(table)[1:]]


def _heads(table: np.ndarray) -> np.ndarray:
    """Return the best heads under node 0. A cycle is shrunk to one node, and opened where that costs least."""
    np.fill_diagonal(table, _NEVER)
    heads: np.ndarray = table.argmax(1)
    cycle = np.array(_find_cycle(heads.tolist()))
    if not len(cycle):
        return heads
    rest = np.setdiff1d(np.arange(len(table)), cycle)
    entering = table[np.ix_(cycle, rest)] - table[cycle, heads[cycle]][:, None]
    leaving = table[np.ix_(rest, cycle)]
    shrunk = np.pad(table[np.ix_(rest, rest)], (0, 1))
    shrunk[-1, :-1], shrunk[:-1, -1] = entering.max(0), leaving.max(1)
    *outer, above = _heads(shrunk)
    for place, head in enumerate(outer):
        heads[rest[place]] = cycle[leaving[place].argmax()] if head == len(rest) else rest[head]
    heads[cycle[entering[:, above].argmax()]] = rest[above]
    return heads


def _find_cycle(heads: list[int]) -> list[int]:
    done = {0}
    for node in range(len(heads)):
        path = []
        while node not in done:
            done.add(node)
            path.append(node)
            node = heads[node]
        if node in path:
            return path[path.index(node) :]
    return []
