"""What a corpus teaches without any links: the concepts and words that are often left over together."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import product
from typing import Any, Self

_MOST_PAIRS_A_SENTENCE = 400


@dataclass
class Cooccurrence:
    """How often a concept and a lemma were both left over once spelling had matched the rest."""

    concepts: Counter[str] = field(default_factory=Counter)
    lemmas: Counter[str] = field(default_factory=Counter)
    pairs: Counter[tuple[str, str]] = field(default_factory=Counter)

    def add(self, concepts: set[str], lemmas: set[str]) -> None:
        self.concepts.update(concepts)
        self.lemmas.update(lemmas)
        if len(concepts) * len(lemmas) <= _MOST_PAIRS_A_SENTENCE:
            self.pairs.update(product(concepts, lemmas))

    def strength(self, concept: str, lemma: str) -> float:
        """Return Dice's coefficient over the other sentences, shrunk where they are few."""
        others = self.pairs.get((concept, lemma), 0) - 1
        return 2 * others / (self.concepts[concept] + self.lemmas[lemma]) if others > 0 else 0.0

    def forget_rare(self) -> None:
        """Drop the pairs seen once, which have no strength and are most of the table."""
        self.pairs = Counter({pair: count for pair, count in self.pairs.items() if count > 1})

    def to_data(self) -> list[tuple[str, str, int, int, int]]:
        return [(c, w, n, self.concepts[c], self.lemmas[w]) for (c, w), n in self.pairs.items() if n > 1]

    @classmethod
    def from_data(cls, rows: Iterable[Any]) -> Self:
        counts = cls()
        for concept, lemma, together, concept_count, lemma_count in rows:
            counts.pairs[concept, lemma] = together
            counts.concepts[concept], counts.lemmas[lemma] = concept_count, lemma_count
        return counts
