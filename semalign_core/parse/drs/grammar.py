"""What may be written next, so that whatever a network prefers, the DRS is well formed."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from semalign_core.parse.drs.lines import boxes_back

# Together these keep a DRS within what the reader accepts.
MAX_LINES = 80
MAX_CONSTANTS = 4
_MAX_EDGES = 6
_LIKELY = 0.3
_LIKELY_AGAIN = 0.6  # a concept seldom has one role twice


class Next(NamedTuple):
    """`furthest_back` is the largest index that an opener may have, and is negative where none may come."""

    end: bool
    concept: bool
    furthest_back: int


def what_may_follow(heads: Sequence[str], limit: int) -> Next:
    """An opener reaches no further than the first box, and a DRS ends on a concept within the limit.

    >>> what_may_follow(["otter", "NEGATION <1"], 10)
    Next(end=False, concept=True, furthest_back=2)
    """
    boxes = 1 + sum(boxes_back(head) is not None for head in heads)
    room = limit - len(heads)
    return Next(bool(heads) and boxes_back(heads[-1]) is None, room > 0, boxes if room > 1 else -1)


def choose_edges(
    candidates: Iterable[tuple[float, int, str, int]], heads: Sequence[str]
) -> list[tuple[tuple[str, int], ...]]:
    """Take the likeliest of (chance, source, role, target) that close no cycle, and list each line's edges.

    >>> choose_edges([(0.9, 0, "Theme", 1), (0.8, 1, "Agent", 0)], ["see", "otter"])
    [(('Theme', 1),), ()]
    """
    edges: list[dict[int, str]] = [{} for _ in heads]
    reaches = _held_by_boxes(heads)
    for chance, source, role, target in sorted(candidates, reverse=True):
        needed = _LIKELY_AGAIN if role in edges[source].values() else _LIKELY
        if chance > needed and source not in reaches[target] and len(edges[source]) < _MAX_EDGES:
            edges[source][target] = role
            reaches = [reached | reaches[target] if source in reached else reached for reached in reaches]
    return [tuple((role, target) for target, role in sorted(own.items())) for own in edges]


def _held_by_boxes(heads: Sequence[str]) -> list[set[int]]:
    """Give the lines that each line reaches before any edge: an opener has its members, and the boxes under it."""
    reaches = [{line} for line in range(len(heads))]
    above: list[list[int]] = [[]]  # for each box, its own opener and those of the boxes over it
    for line, head in enumerate(heads):
        if (back := boxes_back(head)) is not None:
            above.append([*(above[-back] if back else ()), line])
        for opener in above[-1]:
            reaches[opener].add(line)
    return reaches
