"""Matched, predicted and gold items, and the shares that follow from them."""

from collections.abc import Hashable, Set
from dataclasses import dataclass, field
from typing import Any, Self


@dataclass(frozen=True, slots=True)
class Counts:
    """
    >>> (Counts(1, 2, 1) + Counts(2, 2, 5)).f1
    0.6
    """

    matched: int = 0
    pred: int = 0
    gold: int = 0

    @classmethod
    def of(cls, gold: Set[Hashable], pred: Set[Hashable]) -> Self:
        return cls(len(gold & pred), len(pred), len(gold))

    def __add__(self, other: "Counts") -> "Counts":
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
        return {name: getattr(self, name) for name in ("precision", "recall", "f1", "matched", "pred", "gold")}


@dataclass
class Scores:
    """Each pair's counts by metric, with the settings that produced them and notes on what was left out."""

    signature: str
    names: list[str]
    pairs: list[tuple[str, dict[str, Counts]]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def totals(self) -> dict[str, Counts]:
        return {name: sum((counts[name] for _, counts in self.pairs), Counts()) for name in self.names}

    def to_data(self, *, per_pair: bool = False) -> dict[str, Any]:
        def metrics(counts: dict[str, Counts]) -> dict[str, dict[str, float]]:
            return {name: counts[name].to_data() for name in self.names}

        data: dict[str, Any] = {"signature": self.signature, "metrics": metrics(self.totals)}
        if per_pair:
            data["pairs"] = [{"id": label, "metrics": metrics(counts)} for label, counts in self.pairs]
        return data
