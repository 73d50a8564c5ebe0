"""Match a graph pattern in every sentence at once. Its edges match different edges; its nodes may coincide."""

import numpy as np

from semalign_core.errors import SemAlignError
from semalign_core.explore.columns import Ints, Mask, spread
from semalign_core.explore.index import Index
from semalign_core.explore.query import Pattern, Text
from semalign_core.graph import NodeKind

_STEPS_PER_NODE, _FEWEST_STEPS = 40, 20_000_000


class Budget:
    """The work that one query may do. Ways to match multiply with each wildcard, so it is counted before it is done."""

    def __init__(self, index: Index) -> None:
        self._left = max(_FEWEST_STEPS, _STEPS_PER_NODE * len(index.nodes))

    def spend(self, steps: int) -> None:
        self._left -= steps
        if self._left < 0:
            raise SemAlignError("The pattern can match in too many ways; put a concept or a role in place of a *")


def nodes_labelled(index: Index, text: Text) -> Mask:
    return index.nodes.where("label", text.test(any_sense=True)) & ~index.is_kind(NodeKind.MENTION)


def edges_labelled(index: Index, role: Text) -> Mask:
    return index.nodes.where("role", role.test())


def match(index: Index, pattern: Pattern, budget: Budget) -> list[Ints]:
    """For each of the pattern's nodes, list the node that it is in each match."""
    allowed = [nodes_labelled(index, label) for label in pattern.labels]
    candidates = _narrow(index, pattern, allowed, budget)
    nodes = {0: np.flatnonzero(allowed[0])}
    edges: list[Ints] = []
    while candidates:
        reached = [n for n in candidates if pattern.edges[n][0] in nodes or pattern.edges[n][2] in nodes]
        number = min(reached, key=lambda n: len(candidates[n]))
        (near, _, far), (near_end, far_end) = pattern.edges[number], index.ends
        if near not in nodes:
            near, far, near_end, far_end = far, near, far_end, near_end
        fitting = candidates.pop(number)
        fitting = fitting[np.argsort(near_end[fitting], kind="stable")]
        degree = np.bincount(near_end[fitting], minlength=len(index.nodes))
        counts = degree[nodes[near]]
        budget.spend(int(counts.sum()) * (len(nodes) + len(edges) + 1))
        ways, places = spread((np.cumsum(degree) - degree)[nodes[near]], counts)
        taken = fitting[places]
        is_kept = far_end[taken] == nodes[far][ways] if far in nodes else np.ones(len(ways), bool)
        for earlier in edges:
            is_kept &= earlier[ways] != taken
        ways, taken = ways[is_kept], taken[is_kept]
        nodes = {node: found[ways] for node, found in nodes.items()} | {far: far_end[taken]}
        edges = [*(earlier[ways] for earlier in edges), taken]
    return [nodes[number] for number in range(len(pattern.labels))]


def _narrow(index: Index, pattern: Pattern, allowed: list[Mask], budget: Budget) -> dict[int, Ints]:
    """List the edges that could be each of the pattern's, and strike out nodes that lack one."""
    sources, targets = index.ends
    candidates = {n: np.flatnonzero(edges_labelled(index, role)) for n, (_, role, _) in enumerate(pattern.edges)}
    for number in [*candidates, *reversed(candidates)]:
        source, _, target = pattern.edges[number]
        found = candidates[number]
        budget.spend(len(found))
        found = candidates[number] = found[allowed[source][sources[found]] & allowed[target][targets[found]]]
        allowed[source] = index.nodes.marking(sources[found])
        allowed[target] &= index.nodes.marking(targets[found])
    return candidates
