"""Matched, predicted and gold items, and the shares that follow from them."""

from collections.abc import Hashable, Iterable, Set
from dataclasses import dataclass, field
from typing import NamedTuple


class Counts(NamedTuple):
    """
    >>> (Counts(1, 2, 1) + Counts(2, 2, 5)).f1
    0.6
    """

    matched: int = 0
    pred: int = 0
    gold: int = 0

    @staticmethod
    def of(gold: Set[Hashable], pred: Set[Hashable]) -> "Counts":
        return Counts(len(gold & pred), len(pred), len(gold))

    @staticmethod
    def of_bags(gold: list[Hashable], pred: list[Hashable]) -> "Counts":
        """Count items that may repeat; each matches once."""
        if gold == pred or not gold or not pred:
            return Counts(min(len(gold), len(pred)), len(pred), len(gold))
        left: dict[Hashable, int] = {}
        for item in gold:
            left[item] = left.get(item, 0) + 1
        matched = 0
        for item in pred:
            if left.get(item):
                left[item] -= 1
                matched += 1
        return Counts(matched, len(pred), len(gold))

    @staticmethod
    def total(counts: Iterable["Counts"]) -> "Counts":
        return Counts(*map(sum, zip(*counts, strict=True)))

    def __add__(self, other: "Counts") -> "Counts":  # type: ignore[override]
        return Counts(self.matched + other.matched, self.pred + other.pred, self.gold + other.gold)

    @property
    def precision(self) -> float:
        return self.matched / self.pred if self.pred else 0.0

    @property
    def recall(self) -> float:
        return self.matched / self.gold if self.gold else 0.0

    @property
    def f1(self) -> float:
        return 2 * self.matched / (self.pred + self.gold) if self.matched else 0.0

    def to_data(self) -> dict[str, float]:
        return {"precision": self.precision, "recall": self.recall, "f1": self.f1, **self._asdict()}


@dataclass
class Scores:
    """Each metric's counts for each pair, with the settings that produced them.

    `unproven` holds, by metric and pair, how many more triples might match where a time limit stopped the search.
    """

    signature: str
    ids: list[str]
    counts: dict[str, list[Counts]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    unproven: dict[str, dict[int, int]] = field(default_factory=dict)

    @property
    def totals(self) -> dict[str, Counts]:
        """The micro average."""
        return {name: Counts.total(counts) for name, counts in self.counts.items()}

    def macro_f1(self, name: str) -> float:
        """Average F1 over the pairs in which this metric has anything to count."""
        shares = [2 * matched / (pred + gold) for matched, pred, gold in self.counts[name] if pred + gold]
        return sum(shares) / len(shares) if shares else 0.0

    def f1_at_most(self, name: str) -> float:
        return (Counts.total(self.counts[name]) + Counts(sum(self.unproven.get(name, {}).values()))).f1
