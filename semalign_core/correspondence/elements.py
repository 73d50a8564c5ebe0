"""Find the concepts, constants, edges and re-entrancies of one version of a graph in another."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from typing import NamedTuple

from semalign_core.correspondence.concepts import pair_concepts, triple
from semalign_core.graph import Graph, NodeKind


class _Edge(NamedTuple):
    """An edge with its concepts named as in the old graph. `end` is a concept, or the text of a constant."""

    source: str
    role: str
    end: str
    is_constant: bool


_LIKENESSES: list[Callable[[_Edge], Hashable]] = [
    lambda edge: edge,
    lambda edge: edge._replace(role="") if edge.is_constant else frozenset((edge.source, edge.end)),
    lambda edge: edge._replace(source=""),
    lambda edge: edge._replace(end="") if edge.is_constant else edge,
]


class ElementMap:
    """Old ids to new ones. `nodes` holds concepts and constants; what has no counterpart is left out."""

    def __init__(self, old: Graph, new: Graph) -> None:
        self._old, self._new = old, new
        if old == new:
            self.nodes = {node.id: node.id for node in old.nodes if node.kind is not NodeKind.MENTION}
            self.edges = {edge: edge for edge in old.edge}
            return
        self.nodes = pair_concepts(old, new)
        self.edges = _pair_edges(
            _edges(old, {a: a for a in self.nodes}, "old"), _edges(new, {b: a for a, b in self.nodes.items()}, "new")
        )
        for before, after in self.edges.items():
            if old.node[target := old.edge[before].target].kind is NodeKind.CONSTANT:
                self.nodes[target] = new.edge[after].target

    def place(self, node: str) -> str | None:
        """Follow one of the places where a re-entrant concept is written. A place is known by the edge above it."""
        concept = self.nodes.get(self._old.resolve(node).id)
        if node not in self._old.incoming:
            return concept
        edge = self.edges.get(self._old.incoming[node].id)
        return target if edge and self._new.resolve(target := self._new.edge[edge].target).id == concept else None


def _edges(graph: Graph, names: dict[str, str], side: str) -> dict[str, _Edge]:
    edges = {}
    for edge in graph.edge:
        source, role, target = triple(graph, edge)
        is_constant = graph.node[target].kind is NodeKind.CONSTANT
        end = graph.node[target].label if is_constant else names.get(target, f"({side}) {target}")
        edges[edge] = _Edge(names.get(source, f"({side}) {source}"), role, end, is_constant)
    return edges


def _pair_edges(old: dict[str, _Edge], new: dict[str, _Edge]) -> dict[str, str]:
    pairs = {}
    for likeness in _LIKENESSES:
        groups: dict[Hashable, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
        for index, side in enumerate((old, new)):
            for edge_id, edge in side.items():
                groups[likeness(edge)][index].append(edge_id)
        for mine, theirs in groups.values():
            are_copies = likeness is _LIKENESSES[0]
            if len(mine) == len(theirs) and (are_copies or len(mine) == 1):
                for before, after in zip(mine, theirs, strict=True):
                    pairs[before] = after
                    del old[before], new[after]
    return pairs
