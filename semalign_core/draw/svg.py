"""Lay a graph out with Graphviz, as SVG."""

import re
import threading

import graphviz
import pygraphviz

from semalign_core.graph import Graph, NodeKind

_LONGEST_LABEL = 36
_PANE = (600, 400)  # points; the shape of the space that a drawing gets on a laptop
_LAYOUT_LOCK = threading.Lock()  # Graphviz keeps global state
_FONT = {"fontname": "Helvetica"}
_SHAPES = {
    NodeKind.CONCEPT: {"shape": "box", "style": "rounded", "margin": "0.13,0.05"},
    NodeKind.CONSTANT: {"shape": "box", "margin": "0.1,0.04"},
    NodeKind.MENTION: {"shape": "box", "style": "rounded", "margin": "0.12,0.02", "height": "0.26", "fontsize": "10"},
}


def draw(graph: Graph) -> str:
    """Draw top-down, or left to right where that is easier to read.

    Node `i` has the SVG id `n{i}` and edge `i` has `e{i}`. A re-entrant mention is a small node, from which
    a dashed arrow `m{i}` leads to its concept.
    """
    svg = _lay_out(to_dot(graph, "TB"))
    if _scale(svg) < 0.8:
        sideways = _lay_out(to_dot(graph, "LR"))
        if _scale(sideways) > 1.1 * _scale(svg):
            return sideways
    return svg


def to_dot(graph: Graph, direction: str = "TB") -> str:
    mentions = sum(node.kind is NodeKind.MENTION for node in graph.nodes)
    dot = graphviz.Digraph(
        "graph",
        graph_attr={
            "rankdir": direction,
            "bgcolor": "transparent",
            "nodesep": "0.22",
            "ranksep": "0.2",
            "pad": "0.2",
            "ordering": "out",
        },
        node_attr={"fontsize": "13", "height": "0.34", "width": "0.4", **_FONT},
        edge_attr={"fontsize": "10.5", "arrowsize": "0.6", **_FONT},
    )
    name = {node.id: f"n{index}" for index, node in enumerate(graph.nodes)}
    for node in graph.nodes:
        label = f"= {graph.name_of(node.id)}" if node.kind is NodeKind.MENTION else node.label
        dot.node(name[node.id], _literal(label), id=name[node.id], **_SHAPES[node.kind])
    for index, edge in enumerate(graph.edges):
        dot.edge(name[edge.source], name[edge.target], _literal(f" {edge.role} "), id=f"e{index}")
    for index, node in enumerate(graph.nodes):
        # Routing many crossing arrows takes Graphviz minutes, and nobody could follow them.
        if node.kind is NodeKind.MENTION and mentions <= 40:
            dot.edge(name[node.id], name[node.label], id=f"m{index}", style="dashed", constraint="false")
    return str(dot.source)


def _literal(text: str) -> str:
    """Keep Graphviz from reading escapes, entities or HTML in a label."""
    text = text if len(text) <= _LONGEST_LABEL else text[: _LONGEST_LABEL - 1] + "…"
    printable = "".join(character if character.isprintable() else " " for character in text)
    return graphviz.escape(printable.replace("&", "&amp;"))  # type: ignore[no-any-return]


def _lay_out(dot: str) -> str:
    with _LAYOUT_LOCK:
        svg: str = pygraphviz.AGraph(string=dot).draw(format="svg", prog="dot").decode()
    return re.sub(r"<!--.*?-->\n?|<title>.*?</title>\n?", "", svg[svg.index("<svg") :], flags=re.DOTALL)


def _scale(svg: str) -> float:
    width, height = re.findall(r'(?:width|height)="(\d+)', svg[:100])
    return min(_PANE[0] / int(width), _PANE[1] / int(height))
