"""How a corpus uses each concept: how often, with which roles and fillers, and where. Links play no part."""

from collections import Counter
from collections.abc import Callable, Iterable
from functools import cached_property, lru_cache

import numpy as np

from semalign_core.check import Tally
from semalign_core.check.rules import argument_of
from semalign_core.explore.columns import Ints
from semalign_core.explore.index import Index
from semalign_core.model import EMPTY_GRAPH, NodeKind

_EXAMPLES = 2  # one may be the sentence that is on the screen


class Usage:
    """Counts from an index. `texts` yields the id and the text of each of some items."""

    def __init__(self, index: Index, texts: Callable[[list[int]], Iterable[tuple[str, str]]]) -> None:
        self._index, self._texts = index, texts
        self._titles, self._roles = index.nodes.texts["title"], index.nodes.texts["role"]
        self._code = {title: code for code, title in enumerate(self._titles)}
        title, is_concept = index.nodes["title"], index.is_kind(NodeKind.CONCEPT)
        counts = np.bincount(title[is_concept & index.alignable], minlength=len(self._titles)).tolist()
        self.concepts = Counter({name: count for name, count in zip(self._titles, counts, strict=True) if count})
        del self.concepts[EMPTY_GRAPH.root.label]

        # The edges, as rows of the nodes, in the order of the concepts that they belong to.
        edges = np.flatnonzero(index.nodes.where("role", bool))
        self._edges = edges[np.argsort(title[index.ends[0][edges]], kind="stable")]
        self._owners = title[index.ends[0][self._edges]]
        self.roles, self.examples = lru_cache(5000)(self._roles_of), lru_cache(5000)(self._examples_of)

    @cached_property
    def tally(self) -> Tally:
        """The counts by which a lexicon's coverage is judged."""
        width = len(self._roles)
        pairs = self._owners.astype(np.int64) * width + self._index.nodes["role"][self._edges]
        arguments, tally = [argument_of(role) for role in self._roles], Tally(self.concepts)
        for pair, count in zip(*(part.tolist() for part in np.unique(pairs, return_counts=True)), strict=True):
            if (concept := self._titles[pair // width]) in self.concepts and arguments[pair % width]:
                tally.arguments[concept, arguments[pair % width]] = count
        return tally

    def _roles_of(self, concept: str) -> dict[str, Counter[str]]:
        """Return a concept's roles, in lower case, each with a count of what fills it."""
        edges, nodes, found = self._edges_of(concept), self._index.nodes, dict[str, Counter[str]]()
        pairs = nodes["role"][edges].astype(np.int64) * len(self._titles) + nodes["title"][self._index.ends[1][edges]]
        for pair, count in zip(*(part.tolist() for part in np.unique(pairs, return_counts=True)), strict=True):
            role, filler = self._roles[pair // len(self._titles)], self._titles[pair % len(self._titles)]
            constant = filler.partition(" ")[2] if filler.startswith(":") else ""  # its title begins with its role
            found.setdefault(role, Counter())[constant or filler] += count
        return found

    def _examples_of(self, concept: str) -> list[tuple[str, str]]:
        """List the ids and texts of short sentences in which a concept has many of its roles."""
        if concept not in self.concepts:
            return []
        index = self._index
        rows = np.flatnonzero((index.nodes["title"] == self._code[concept]) & index.is_kind(NodeKind.CONCEPT))
        owners = np.sort(index.ends[0][self._edges_of(concept)])
        roles = np.minimum(np.searchsorted(owners, rows, "right") - np.searchsorted(owners, rows), 3)
        sentences = index.nodes.sentence[rows]
        best = sentences[np.argsort(index.tokens.sizes[sentences] - 4 * roles, kind="stable")[: 5 * _EXAMPLES]]
        items = list(dict.fromkeys(index.sentences["item"][best].tolist()))[:_EXAMPLES]
        return [example for item in items for example in self._texts([item])]

    def _edges_of(self, concept: str) -> Ints:
        code = self._code.get(concept, -1)
        first, end = np.searchsorted(self._owners, np.array([code, code + 1], self._owners.dtype))
        return self._edges[first:end]
