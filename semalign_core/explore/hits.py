"""Sentences that were found, and what was found in them."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from semalign_core.alignment import Kind
from semalign_core.explore.columns import Ints
from semalign_core.explore.index import LINK_CODE, Index


def no_rows() -> Ints:
    return np.zeros(0, np.int64)


@dataclass(frozen=True, eq=False)
class Hits:
    """Rows of an index. Without `within`, the sentences are those that hold the nodes and tokens."""

    index: Index = field(repr=False)
    nodes: Ints = field(default_factory=no_rows)
    tokens: Ints = field(default_factory=no_rows)
    within: Ints | None = None

    def __len__(self) -> int:
        return len(self.sentences)

    @cached_property
    def sentences(self) -> Ints:
        """In file order."""
        index, rows = self.index, self.within
        if rows is None:
            holding = np.concatenate([index.nodes.sentence[self.nodes], index.tokens.sentence[self.tokens]])
            rows = np.flatnonzero(index.sentences.marking(holding))
        ordered: Ints = rows[np.argsort(index.sentences["position"][rows])]
        return ordered

    @cached_property
    def items(self) -> list[int]:
        found: list[int] = self.index.sentences["item"][self.sentences].tolist()
        return found

    @property
    def labels(self) -> list[str]:
        return [self.index.sentences.text("label", row) for row in self.sentences]

    def marked_tokens(self, hit: int) -> list[int]:
        """List the tokens that were found in one hit, and those aligned to the nodes found."""
        tokens, sentence = self.index.tokens, self.sentences[hit]
        start = tokens.starts[sentence]
        found: list[int] = np.flatnonzero(self._marked[start : start + tokens.sizes[sentence]]).tolist()
        return found

    @cached_property
    def _marked(self) -> Ints:
        index = self.index
        links, nodes = index.linked_nodes
        touched = index.links.marking(links[index.nodes.marking(self.nodes)[nodes]])
        touched &= np.isin(index.links["kind"], (LINK_CODE[Kind.SUBGRAPH], LINK_CODE[Kind.IMPLICIT]))
        links, tokens = index.linked_tokens
        return index.tokens.marking(np.concatenate([self.tokens, tokens[touched[links]]]))
