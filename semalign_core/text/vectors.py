"""Distances between words, from a file of vectors or from an encoder."""

from collections.abc import Iterable
from functools import lru_cache
from math import dist, inf
from pathlib import Path
from typing import Any

from semalign_core.extras import import_extra
from semalign_core.text.encoder import Encoder
from semalign_core.text.vector_files import read_vectors


class WordVectors:
    def __init__(self, source: Path | Encoder) -> None:
        self._gensim = import_extra("gensim", "vectors")
        import_extra("ot", "vectors")  # gensim's `wmdistance` needs it
        self.name = source.name
        self._encoder = source if isinstance(source, Encoder) else None
        self._vectors: Any = read_vectors(source) if isinstance(source, Path) else None
        self.movers_distance = lru_cache(maxsize=1_000_000)(self._movers_distance)

    def prepare(self, words: Iterable[str]) -> None:
        """Name the words about to be compared, so that an encoder can derive their vectors in one go."""
        if self._encoder and (derived := self._encoder.vectors(words)):
            self._vectors = self._gensim.models.KeyedVectors(len(next(iter(derived.values()))))
            self._vectors.add_vectors(list(derived), list(derived.values()))

    def knows(self, word: str) -> bool:
        return word in self._vectors and bool(self._vectors[word].any())

    def cosine(self, one: str, other: str) -> float:
        return float(self._vectors.similarity(one, other)) if self.knows(one) and self.knows(other) else 0.0

    def _movers_distance(self, one: tuple[str, ...], other: tuple[str, ...]) -> float:
        """Return the Word Mover's Distance over vectors of length 1, so from 0 to 2."""
        if one == other:
            return 0.0
        known = [[word for word in words if self.knows(word)] for words in (one, other)]
        if len(known[0]) == len(known[1]) == 1:  # all of one word moves to the other, so there is nothing to solve
            return dist(*(self._vectors.get_vector(words[0], norm=True).tolist() for words in known))
        return float(self._vectors.wmdistance(*known)) if all(known) else inf
