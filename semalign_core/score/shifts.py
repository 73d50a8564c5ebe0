"""Where a lost or added line has shifted predictions that have neither ids nor sentences. Their concepts show it."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

_AMR_CONCEPT = re.compile(r"/\s*([^\s()]+)")
# Evidence adds up over a stretch. A right prediction in the wrong place gives about 1, less the toll.
_TOLL, _GIVE_UP = 0.1, 1.5
_AT_BLANK_END, _AT_BLANK, _ANYWHERE = 0.2, 0.8, 2.5  # what convinces: a blank line is itself a sign
_STRIDE, _LONGEST_STEP = 3, 10


class Shift(NamedTuple):
    """From this place on, each prediction answers the gold graph that is `step` further."""

    place: int
    step: int


def find_shift(gold: Sequence[str], pred: Sequence[str], blanks: Sequence[int]) -> Shift | None:
    """Return a shifted stretch of two equally long lists of graphs. `blanks` are the places of empty predictions."""
    sides = _Sides(gold, pred)
    for first, last in _runs(blanks):
        needed = _AT_BLANK_END if last == len(pred) - 1 else _AT_BLANK
        steps = range(1, min(last - first + 1, _LONGEST_STEP) + 1)
        (evidence, place), step = max((sides.walk(first - 1, -1, step), step) for step in steps)
        if evidence >= needed:
            return Shift(place, step)
        (evidence, _), step = max((sides.walk(last + 1, 1, -step), -step) for step in steps)
        if evidence >= needed:
            return Shift(last + 1, step)
    for probe in range(0, len(pred), _STRIDE):
        if sides.similarity(probe, probe) > 0.6:
            continue
        for step in (1, -1):
            if sides.gain(probe, step) > _TOLL:
                before, place = sides.walk(probe, -1, step)
                if before + sides.walk(probe + 1, 1, step)[0] >= _ANYWHERE:
                    return Shift(place, step)
    return None


def place_of_gap(longer: Sequence[str], shorter: Sequence[str]) -> int | None:
    """Return the place at which the shorter list seems to lack graphs, unless that is its end."""
    evidence, place = _Sides(longer, shorter).walk(len(shorter) - 1, -1, len(longer) - len(shorter))
    return place if evidence >= _AT_BLANK_END else None


class _Sides:
    def __init__(self, gold: Sequence[str], pred: Sequence[str]) -> None:
        self._gold, self._pred, self._size = _concepts_at(gold), _concepts_at(pred), len(pred)

    def similarity(self, gold_place: int, pred_place: int) -> float:
        wanted, given = self._gold(gold_place), self._pred(pred_place)
        return 2 * len(wanted & given) / (len(wanted) + len(given) or 1)

    def gain(self, place: int, step: int) -> float:
        """Return how much better a prediction fits `step` further than in its place, or than by chance."""
        rivals = (self.similarity(place + times * step, place) for times in (0, -3, 4))
        return self.similarity(place + step, place) - max(rivals)

    def walk(self, start: int, direction: int, step: int) -> tuple[float, int]:
        """Return the most evidence that a stretch from `start` gives, and its other end."""
        best, total, place = (0.0, start), 0.0, start
        while 0 <= place < self._size and total > best[0] - _GIVE_UP:
            total += self.gain(place, step) - _TOLL
            if total > best[0]:
                best = total, place
            place += direction
        return best


def _concepts_at(graphs: Sequence[str]) -> Callable[[int], set[str]]:
    @lru_cache(maxsize=64)
    def concepts(place: int) -> set[str]:
        graph = graphs[place] if 0 <= place < len(graphs) else ""
        if graph.lstrip().startswith("("):
            return set(_AMR_CONCEPT.findall(graph))
        return {token for token in graph.split() if "." in token or token[0] == '"'}

    return concepts


def _runs(places: Sequence[int]) -> Iterator[tuple[int, int]]:
    for _, run in groupby(enumerate(places), lambda numbered: numbered[1] - numbered[0]):
        found = [place for _, place in run]
        yield found[0], found[-1]
