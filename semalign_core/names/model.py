"""The fitted weights of the default method: those that rank spans, and those that turn a span's rank into a risk."""

import json
from functools import cache
from math import exp, log
from operator import mul
from typing import NamedTuple

from semalign_core.names.contexts import NameContext
from semalign_core.names.sorts import Sort, sort_of
from semalign_core.paths import RESOURCES

WEIGHTS_FILE = RESOURCES / "zh" / "names-weights.json"
SIGNS = ("any name", "doubt", "long sentence", "description", "abbreviation")
_SUREST = 1e-5


class Model(NamedTuple):
    """`spans` has each feature's weight for each `Sort`, and `risk` the weight of each of the `SIGNS`."""

    spans: dict[str, list[float]]
    risk: dict[str, float]

    def weights_of(self, sort: Sort) -> dict[str, float]:
        column = [*Sort].index(sort)
        return {name: weights[column] for name, weights in self.spans.items()}

    def calibrated(self, context: NameContext, doubt: float) -> float:
        """Return the probability that a spelling is wrong, from the share of the ranking that goes to other spans."""
        log_odds = sum(map(mul, self.risk.values(), signs_of_error(context, doubt)))
        return max(1 / (1 + exp(-log_odds)), doubt if doubt > 0.99 else 0)


def signs_of_error(context: NameContext, doubt: float) -> tuple[float, ...]:
    """Return the value of each of the `SIGNS` for a span."""
    doubt, sort = min(max(doubt, _SUREST), 1 - _SUREST), sort_of(context)
    length = log(max(len(context.zh) / 12, 1))
    return 1, log(doubt / (1 - doubt)), length, sort is Sort.DESCRIPTION, sort is Sort.ABBREVIATION


@cache
def shipped_model(encoder: str = "") -> Model:
    """Return the model for use with an encoder, or without one."""
    return Model(**json.loads(WEIGHTS_FILE.read_text("utf-8"))["encoder" if encoder else "plain"])
