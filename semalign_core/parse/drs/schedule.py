"""Which examples make each training step, and how fast it learns."""

import random
from collections.abc import Sequence

_BATCH = 48
_FEWEST_STEPS = 8  # in an epoch; a small corpus gets smaller batches
_WARM_UP, _COOL_DOWN = 0.04, 0.7
_WITH_SILVER = 0.8  # of the epochs; the last ones are left to gold


def plan(sizes: Sequence[tuple[int, int]], gold: int, silver: int, epochs: int, seed: int) -> list[list[list[int]]]:
    """List each epoch's batches. `sizes` has the lines and tokens of the gold, then the silver, then the English.

    An epoch has all of the gold, and alternate halves of the rest.
    """
    chance = random.Random(seed)
    others = chance.sample(range(gold, len(sizes)), len(sizes) - gold)
    planned = []
    for epoch in range(epochs):
        half = (at for at in others[epoch % 2 :: 2] if epoch < _WITH_SILVER * epochs or at >= gold + silver)
        # Examples of like size go together, so that little time is spent on padding.
        order = sorted([*range(gold), *half], key=lambda at: (sizes[at][0], sizes[at][1] + 3 * chance.random()))
        size = max(1, min(_BATCH, len(order) // _FEWEST_STEPS))
        batches = [order[start : start + size] for start in range(0, len(order), size)]
        planned.append(chance.sample(batches, len(batches)))
    return planned


def pace(step: int, steps: int) -> float:
    """Give the share of the full learning rate, which rises, holds, and falls to nothing.

    >>> [round(pace(step, 100), 2) for step in (0, 10, 65, 99)]
    [0.25, 1, 0.5, 0.01]
    """
    return min(1, (step + 1) / (_WARM_UP * steps), (steps - step) / (_COOL_DOWN * steps))
