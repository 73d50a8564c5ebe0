"""Turn an aligned record into what the parser should have built."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from semalign_core.model import Edge, Graph, Kind, Layer, NodeKind, Record, runs
from semalign_core.parse.amr.fragments import Fragment, Part, Piece
from semalign_core.parse.amr.trees import ROOT
from semalign_core.parse.amr.words import Word, analyse
from semalign_core.text import Language

LATER_OPERAND = ":op+"  # :op2 and on, which are numbered when the graph is built
_UNDEFINED_VARIABLE = re.compile(r"[a-z]\d*")


class Extra(NamedTuple):
    """An edge outside the tree: to another piece by its number, or to a concept that no word expresses."""

    source: int
    role: str
    target: int | str


@dataclass
class Analysis:
    """A sentence's pieces in their order. Each has a head, and a role under it.

    A role such as `:ARG1@2` starts from part 2 of its head's fragment, not from the top.
    """

    words: list[Word]
    pieces: list[Piece]
    heads: list[int] = field(default_factory=list)
    roles: list[str] = field(default_factory=list)
    extras: list[Extra] = field(default_factory=list)

    def children(self, head: int) -> list[int]:
        return [index for index, found in enumerate(self.heads) if found == head]


def example_of(record: Record, layer: Layer, language: Language) -> Analysis:
    """Return the pieces, heads, roles and re-entrancies that an aligned record holds."""
    graph = record.graph
    words = [analyse(text, language) for text in record.sentence.words]
    found = _aligned_pieces(graph, layer)
    found = sorted(found + _repeated_pronouns(graph, layer, found, words, language))
    example = Analysis(words, [piece for piece, _ in found])
    place: dict[str, tuple[int, int]] = {}  # a node's piece and part
    for index, (_, nodes) in enumerate(found):
        for part, node in enumerate(nodes):
            place.setdefault(node, (index, part))
    incoming: dict[str, list[Edge]] = {}
    for written in sorted(graph.edges, key=lambda edge: graph.node[edge.target].kind is NodeKind.MENTION):
        if written.source in place:
            incoming.setdefault(graph.resolve(written.target).id, []).append(written)
    for piece, (top, *_) in found:
        edges = incoming.get(top, [])
        edge = graph.incoming.get(top)
        if edges and not graph.outgoing[top]:
            # Where a shared leaf is defined is the annotator's whim, so its word goes with the nearest head.
            edge = min(edges, key=lambda edge: abs(example.pieces[place[edge.source][0]].start - piece.start))
        head, role = _attachment(graph, edge, place)
        if edge and edge in edges:
            edges.remove(edge)
        example.heads.append(head)
        example.roles.append(role)
    for node, edges in incoming.items():
        for edge in edges:
            source, part = place[edge.source]
            if part == 0 and node not in place and graph.node[node].kind is NodeKind.CONCEPT:
                example.extras += [Extra(source, edge.role, graph.node[node].label)] * (not graph.outgoing[node])
            elif part == 0 and node in place and place[node][0] != source and place[node][1] == 0:
                example.extras.append(Extra(source, edge.role, place[node][0]))
    return example


def _attachment(graph: Graph, edge: Edge | None, place: dict[str, tuple[int, int]]) -> tuple[int, str]:
    """Return the nearest aligned ancestor and its role, which is unknown where unaligned nodes lie between."""
    is_direct = True
    while edge and edge.source not in place:
        edge, is_direct = graph.incoming.get(edge.source), False
    if not edge:
        return ROOT, ""
    head, part = place[edge.source]
    role = LATER_OPERAND if re.fullmatch(r":op(?!1$)\d+", edge.role) else edge.role
    return head, (f"{role}@{part}" if part else role) * is_direct


def _aligned_pieces(graph: Graph, layer: Layer) -> list[tuple[Piece, list[str]]]:
    """Keep one unbroken span and one connected fragment of each link, and no token or node twice."""
    found, tokens, taken = [], set[int](), set[str]()
    for link in layer.of_kind(Kind.SUBGRAPH):
        free = frozenset(node for node in link.elements - taken if _is_learnable(graph, node))
        spans = runs(token for token in link.tokens if token not in tokens)
        if free and spans:
            groups = [_below(graph, node, free) for node in graph.in_order(free)]
            nodes = max(groups, key=lambda group: (len(group), graph.node[group[0]].kind is NodeKind.CONCEPT))
            found.append((Piece(*spans[0], _fragment(graph, nodes)), nodes))
            tokens.update(range(*spans[0]))
            taken.update(nodes)
    return found


def _is_learnable(graph: Graph, element: str) -> bool:
    node = graph.node.get(element)
    if node is None or node.kind is NodeKind.MENTION:
        return False
    return node.kind is NodeKind.CONCEPT or not _UNDEFINED_VARIABLE.fullmatch(node.label)


def _below(graph: Graph, top: str, among: frozenset[str]) -> list[str]:
    """List a node and those that hang from it. A name comes last, so that its strings end the fragment."""
    edges = sorted((e for e in graph.outgoing[top] if e.target in among), key=lambda e: e.role == ":name")
    return [top, *(node for edge in edges for node in _below(graph, edge.target, among))]


def _fragment(graph: Graph, nodes: list[str]) -> Fragment:
    parts = [Part(graph.node[node].label, graph.node[node].kind is NodeKind.CONSTANT) for node in nodes]
    edges = [graph.incoming[node] for node in nodes[1:]]
    below = (part._replace(parent=nodes.index(e.source), role=e.role) for part, e in zip(parts[1:], edges, strict=True))
    return (parts[0], *below)


def _repeated_pronouns(
    graph: Graph, layer: Layer, found: list[tuple[Piece, list[str]]], words: list[Word], language: Language
) -> list[tuple[Piece, list[str]]]:
    """Give a pronoun a piece for each word that repeats it. The pieces become one node when a graph is built."""
    taken = {token for piece, _ in found for token in range(piece.start, piece.end)}
    repeated = []
    for link in layer.of_kind(Kind.REENTRANCY):
        nodes = [graph.resolve(element) for element in link.elements if element in graph.node]
        if len(nodes) != 1 or len(link.tokens) != 1 or (token := link.tokens[0]) in taken:
            continue
        if words[token].case and nodes[0].label in language.pronouns and not graph.outgoing[nodes[0].id]:
            repeated.append((Piece(token, token + 1, (Part(nodes[0].label),)), [nodes[0].id]))
            taken.add(token)
    return repeated
