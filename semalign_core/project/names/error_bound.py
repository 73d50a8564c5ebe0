"""The upper bound that a random sample puts on the error rate of rows accepted unseen, and the note that records it."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from scipy.special import betaincinv

CONFIDENCE = 0.95
_LEAD_IN = ". Error rate: "


class Checked(NamedTuple):
    """A row of a random sample, with the spellings that a person saw and whether they are all right."""

    item_id: int
    spellings: tuple[str, ...]
    is_right: bool


def upper_bound(wrong: int, size: int) -> float:
    """Return the one-sided Clopper–Pearson bound on the share of wrong rows, rounded up to a tenth of a percent.

    >>> upper_bound(0, 60), upper_bound(2, 100), upper_bound(3, 3)
    (0.049, 0.062, 1.0)
    """
    return math.ceil(1000 * betaincinv(wrong + 1, size - wrong, CONFIDENCE)) / 1000 if wrong < size else 1.0


def acceptance_note(risk: float, sample: Sequence[Checked]) -> str:
    """Return the note of the rows that are accepted unseen, with the bound if a sample was checked."""
    note, wrong = (
        f"Accepted unseen, with all rows below a risk of {100 * risk:g}%",
        sum(not row.is_right for row in sample),
    )
    if not sample:
        return note
    return (
        f"{note}{_LEAD_IN}at most {upper_bound(wrong, len(sample)):.1%} of rows with {CONFIDENCE:.0%} confidence "
        f"({wrong} wrong in a random sample of {len(sample)} below a risk of {100 * risk:g}%)"
    )


def bound_in(note: str) -> str:
    """Return what such a note says of the error rate, if anything.

    >>> bound_in(acceptance_note(0.1, [Checked(number, (), True) for number in range(60)]))
    'at most 4.9% of rows with 95% confidence (0 wrong in a random sample of 60 below a risk of 10%)'
    """
    return note.partition(_LEAD_IN)[2]
