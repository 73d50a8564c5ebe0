"""Online learning: co-occurrences from the corpus itself, and corrections from an annotator's decisions."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import product
from typing import Any, Self

from semalign_core.align.default.tokens import Tokens
from semalign_core.model import Alignment, Kind

Phrase = tuple[str, ...]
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


Correction = tuple[str, Phrase, str]  # a concept or a role, its words, and "added", "removed" or "kept"


class Corrections:
    """Which words an annotator added to, removed from, or kept on each concept and role."""

    def __init__(self) -> None:
        self._counts: dict[str, dict[Phrase, Counter[str]]] = {}

    def __bool__(self) -> bool:
        return bool(self._counts)

    def add(self, corrections: Iterable[Correction], times: int = 1) -> None:
        """Count corrections, or with `times=-1` take them back."""
        for concept, phrase, verdict in corrections:
            self._counts.setdefault(concept, {}).setdefault(phrase, Counter())[verdict] += times

    def about(self, concept: str) -> dict[Phrase, float]:
        """Rate corrected phrases from -1 to 1. One correction gives a half; keeping only outweighs corrections."""
        ratings: dict[Phrase, float] = {}
        for phrase, counts in self._counts[concept].items() if concept in self._counts else ():
            added, removed, kept = counts["added"], counts["removed"], counts["kept"]
            if added or removed:
                ratings[phrase] = ((added + kept if added else 0) - removed) / (added + removed + kept + 1)
        return ratings


def find_corrections(
    keys: dict[str, str], tokens: Tokens, shown: Iterable[Alignment], decided: Iterable[Alignment]
) -> list[Correction]:
    """Return how a decision differs from its proposal. `keys` names the concept or the role of each element."""

    def phrases(alignments: Iterable[Alignment]) -> dict[str, Phrase]:
        links = (a for a in alignments if a.kind in (Kind.SUBGRAPH, Kind.RELATION))
        return {e: tokens.lemmas((a.tokens[0], a.tokens[-1] + 1)) for a in links for e in a.elements}

    before, after = phrases(shown), phrases(decided)
    corrections: list[Correction] = []
    for element, key in keys.items():
        old, new = before.get(element), after.get(element)
        if old and set(old).isdisjoint(new or ()):  # a span made wider or narrower still has its word
            corrections.append((key, old, "removed"))
        if new:
            corrections.append((key, new, "kept" if old == new else "added"))
    return corrections
