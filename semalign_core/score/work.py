"""What every kind of scoring shares: the choice of metrics, and how the work is done."""

import gc
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from semalign_core.errors import Problem, SemAlignError

GOLD = None  # stands where a system's name would


class Work(NamedTuple):
    """Nothing here changes a score.

    Without `keeps_pairs` only the totals are kept. `report` hears of each problem, with its system's name or `GOLD`.
    """

    processes: int = 1
    keeps_pairs: bool = True
    report: Callable[[str | None, Problem], None] = lambda *_: None


PLAIN_WORK = Work()


def choose_metrics(known: Collection[str], names: Iterable[str]) -> list[str]:
    """Check metrics' names, and spell them as `known` does.

    >>> choose_metrics(["no_wsd", "srl"], ["No-WSD", "no_wsd"])
    ['no_wsd']
    """
    chosen = list(dict.fromkeys(name.lower().replace("-", "_") for name in names))
    if unknown := [name for name in chosen if name not in known]:
        raise SemAlignError(f"Unknown metric {unknown[0]}; choose from {', '.join(known)}")
    return chosen


@contextmanager
def without_garbage_collection() -> Iterator[None]:
    """Scoring makes millions of small objects and no cycles; looking for some takes a fifth of its time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
