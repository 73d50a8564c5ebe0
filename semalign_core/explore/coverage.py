"""How much of a corpus is aligned."""

from typing import NamedTuple

import numpy as np

from semalign_core.alignment import Kind
from semalign_core.explore.columns import Mask
from semalign_core.explore.index import Index
from semalign_core.explore.pairings import is_word
from semalign_core.graph import NodeKind


class Covered(NamedTuple):
    name: str
    aligned: int
    hidden: int  # subjects that only a verb's ending expresses
    unaligned: int

    @property
    def total(self) -> int:
        return self.aligned + self.hidden + self.unaligned


class Coverage(NamedTuple):
    """`concepts` has the most often unaligned first. `gaps[n]` counts the sentences with `n` unaligned nodes."""

    overall: list[Covered]
    concepts: list[Covered]
    gaps: list[int]


def coverage(index: Index) -> Coverage:
    is_aligned = index.link_of_nodes(Kind.SUBGRAPH) >= 0
    is_hidden = ~is_aligned & (index.link_of_nodes(Kind.IMPLICIT) >= 0)
    states = [state & index.alignable for state in (is_aligned, is_hidden, ~is_aligned & ~is_hidden)]

    def of_nodes(name: str, nodes: Mask) -> Covered:
        return Covered(name, *(int((state & nodes).sum()) for state in states))

    has_link = index.link_of_tokens(*Kind)[is_word(index)] >= 0
    overall = [
        of_nodes("Concepts", index.is_kind(NodeKind.CONCEPT)),
        of_nodes("Constants", index.is_kind(NodeKind.CONSTANT)),
        Covered("Words", int(has_link.sum()), 0, int((~has_link).sum())),
    ]
    titles = index.nodes.texts["title"]
    counts = (np.bincount(index.nodes["title"][state], minlength=len(titles)).tolist() for state in states)
    concepts = [concept for concept in map(Covered, titles, *counts) if concept.total]
    concepts.sort(key=lambda concept: (-concept.unaligned, -concept.total, concept.name))
    gaps = np.bincount(np.bincount(index.nodes.sentence[states[2]], minlength=len(index)))
    return Coverage(overall, concepts, gaps.tolist())
