"""A graph alone as SVG, for the pages; `picture` draws it with its sentence and links."""

import re
from typing import Literal

import graphviz

from semalign_core.draw.layout import printable, run_dot
from semalign_core.model import UNLINKED, Graph, NodeKind

_LONGEST_LABEL = 36
_PANE = (600, 400)  # points; the shape of the space that a drawing gets on a laptop
_FONT = {"fontname": "Helvetica"}
ROOT = "(root)"  # among the marks, it asks for an arrow into the root; no element has this id
Marks = dict[str, Literal["matched", "missing", "extra", "new"]]
_MARKS = {  # the signs of the lessons; a minus would pass for the constant
    "matched": ("", "#14853f", "#e3f3e8"),
    "missing": ("? ", "#8a5a00", "#ffeccf"),
    "extra": ("✗ ", "#b3261e", "#fbe0de"),
    "new": ("+ ", "#2457c5", "#e2eafb"),
}
_DARK_COLOURS = {
    **{"black": "#e8e6e3", "#14853f": "#5cc98a", "#8a5a00": "#e8b45a", "#b3261e": "#ff9088", "#2457c5": "#7fa5f5"},
    **{"#e3f3e8": "#17301f", "#ffeccf": "#382a10", "#fbe0de": "#3f1d1a", "#e2eafb": "#1b2744"},
}
_DRG_BOX = {"shape": "box", "width": "0.5", "height": "0.4"}
_SHAPES = {
    NodeKind.CONCEPT: {"shape": "box", "style": "rounded", "margin": "0.13,0.05"},
    NodeKind.CONSTANT: {"shape": "box", "margin": "0.1,0.04"},
    NodeKind.MENTION: {"shape": "box", "style": "rounded", "margin": "0.12,0.02", "height": "0.26", "fontsize": "10"},
}


def draw(graph: Graph, marks: Marks | None = None) -> str:
    """Draw top-down, or left to right where that is easier to read.

    Node `i` has the SVG id `n{i}` and edge `i` has `e{i}`. A re-entrant mention is a small node, from which
    a dashed arrow `m{i}` leads to its concept. A DRG has no such nodes: its edges go straight to their targets.
    """
    svg = _lay_out(to_dot(graph, "TB", marks))
    if _scale(svg) < 0.8:
        sideways = _lay_out(to_dot(graph, "LR", marks))
        if _scale(sideways) > 1.1 * _scale(svg):
            return sideways
    return svg


def themed(svg: str) -> str:
    """Return the drawing with a background of its own, and with colours for a dark page."""
    rules = "".join(
        f'[{part}="{light}"]{{{part}:{dark}}}' for light, dark in _DARK_COLOURS.items() for part in ("fill", "stroke")
    )
    dark = f"svg{{background:#171614;fill:{_DARK_COLOURS['black']}}}{rules}"
    return svg.replace(
        "</svg>", f"<style>svg{{background:#fff}}@media(prefers-color-scheme:dark){{{dark}}}</style></svg>"
    )


def to_dot(graph: Graph, direction: str = "TB", marks: Marks | None = None) -> str:
    mentions = sum(node.kind is NodeKind.MENTION for node in graph.nodes)
    dot = graphviz.Digraph(
        "graph",
        graph_attr={
            "rankdir": direction,
            "bgcolor": "transparent",
            "nodesep": "0.22",
            "ranksep": "0.2",
            "pad": "0.2",
            "ordering": "" if graph.is_drg else "out",
        },
        node_attr={"fontsize": "13", "height": "0.34", "width": "0.4", **_FONT},
        edge_attr={"fontsize": "10.5", "arrowsize": "0.6", **_FONT},
    )
    name = {node.id: f"n{index}" for index, node in enumerate(graph.nodes)}
    shown = [node for node in graph.nodes if node.kind is not NodeKind.MENTION or not graph.is_drg]
    for node in shown:
        label = ("= " if node.kind is NodeKind.MENTION else "") + graph.name_of(node.id)
        is_box = graph.is_drg and label == "box"
        look = dict(_DRG_BOX if is_box else _SHAPES[node.kind])
        sign, colour, fill = _MARKS[marks[node.id]] if marks and node.id in marks else ("", "", "")
        if colour:
            look |= {"color": colour, "fillcolor": fill, "style": f"{look.get('style', 'solid')},filled"}
        dot.node(
            name[node.id],
            _literal(("" if node.kind is NodeKind.CONSTANT else sign) + ("" if is_box else label)),
            id=name[node.id],
            **look,
        )
    if marks and ROOT in marks:
        sign, colour, _ = _MARKS[marks[ROOT]]
        dot.node("root", f"{sign}root", shape="plain", fontsize="10.5", fontcolor=colour)
        dot.edge("root", "n0", color=colour, penwidth="2" if sign else "1")
    for index, edge in enumerate(graph.edges):
        sign, colour, _ = _MARKS[marks[edge.id]] if marks and edge.id in marks else ("", "", "")
        look = {"color": colour, "fontcolor": colour, "penwidth": "2" if sign else "1"} if colour else {}
        label, target = f" {sign}{graph.name_of(edge.id)} ", edge.target
        if graph.is_drg:
            target = graph.resolve(target).id
            if edge.role in (":member", UNLINKED):
                label, look["style"] = sign, "dashed" if edge.role == ":member" else "invis"
        dot.edge(name[edge.source], name[target], _literal(label), id=f"e{index}", **look)
    for node in shown:
        # Routing many crossing arrows takes Graphviz minutes, and nobody could follow them.
        if node.kind is NodeKind.MENTION and mentions <= 40:
            dot.edge(name[node.id], name[node.label], id=f"m{name[node.id][1:]}", style="dashed", constraint="false")
    return str(dot.source)


def _literal(text: str) -> str:
    """Return a label, shortened and escaped so that Graphviz reads no escapes, entities or HTML in it."""
    return graphviz.escape(printable(text, _LONGEST_LABEL).replace("&", "&amp;"))  # type: ignore[no-any-return]


def _lay_out(dot: str) -> str:
    svg = run_dot(dot, "svg")
    return re.sub(r"<!--.*?-->\n?|<title>.*?</title>\n?", "", svg[svg.index("<svg") :], flags=re.DOTALL)


def _scale(svg: str) -> float:
    """Return the factor by which a drawing fits the pane."""
    width, height = re.findall(r'(?:width|height)="(\d+)', svg[:100])
    return min(_PANE[0] / int(width), _PANE[1] / int(height))
