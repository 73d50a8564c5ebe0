"""Make Chinese DRSs from English ones by replacing their names, or check replacements already made."""

from collections import Counter
from collections.abc import Iterable
from itertools import chain

from semalign_core.formats.sbn_names import can_be_written
from semalign_core.names.job import Job, OnProgress
from semalign_core.names.settings import Method, Settings
from semalign_core.pair import Pair, Projection

__all__ = ["Method", "Settings", "check", "name_dictionary", "project"]


def project(pairs: Iterable[Pair], settings: Settings, on_progress: OnProgress | None = None) -> list[Projection]:
    """Give one projection for each pair, in order. A row that cannot be used has no replacements.

    >>> pair = Pair("1", "Lena lives in Oslo.", "莉娜住在奧斯陸。", 'female.n.02 Name "Lena" city.n.01 Name "Oslo"')
    >>> project([pair], Settings())[0].sbn_zh
    'female.n.02 Name "莉娜" city.n.01 Name "奧斯陸"'
    """
    return [*chain(*Job(pairs, settings, on_progress, checks=False).finish(list))]


def check(pairs: Iterable[Pair], settings: Settings, on_progress: OnProgress | None = None) -> list[Projection]:
    """Keep each pair's own Chinese DRS, and give its names a risk and reasons."""
    return [*chain(*Job(pairs, settings, on_progress, checks=True).finish(list))]


def name_dictionary(projections: Iterable[Projection]) -> dict[str, Counter[str]]:
    """Count each name's spellings, leaving out those that stayed in English."""
    counts: dict[str, Counter[str]] = {}
    for each in chain.from_iterable(projection.replacements for projection in projections):
        if each.chinese != each.english and can_be_written(each.chinese):
            counts.setdefault(each.english, Counter())[each.chinese] += 1
    return counts
