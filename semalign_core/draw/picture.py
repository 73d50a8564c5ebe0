"""A sentence, its graph and their links as one picture, typeset by Typst with fonts that pip installs."""

import html
import json
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any, Literal, cast, get_args

import noto_cjk_sans_otc
import typst

from semalign_core.draw.layout import Arrow, Point, lay_out, printable
from semalign_core.errors import SemAlignError
from semalign_core.model import UNLINKED, Alignment, Edge, Graph, Kind, Node, NodeKind, Sentence

PictureFormat = Literal["svg", "png", "pdf"]
PICTURE_FORMATS: tuple[PictureFormat, ...] = get_args(PictureFormat)
_TEMPLATE = Path(__file__).with_suffix(".typ").read_bytes()
_LONGEST_LABEL = 60
# Beyond either, Graphviz is slow to route arrows across the graph, so mentions become nodes of their own.
_MOST_CROSSING_ARROWS, _MOST_CROSSED_NODES = 40, 200
_DOTS_PER_INCH, _MOST_DOTS = 300, 6000  # the second on a PNG's longer side
_KIND_NAMES = {Kind.IMPLICIT: "hidden subject", Kind.RELATION: "relation", Kind.REENTRANCY: "re-entrancy"}
Json = dict[str, Any]


def draw_picture(sentence: Sentence, graph: Graph, links: Iterable[Alignment], to: str = "svg") -> bytes:
    """Draw the sentence above its graph. As on the Align page, a link's two ends share a colour and a badge."""
    if to not in PICTURE_FORMATS:
        raise SemAlignError(f"Cannot draw a picture as {to}; choose one of {', '.join(PICTURE_FORMATS)}")
    badges = _Badges(links)
    mentions = sum(node.kind is NodeKind.MENTION for node in graph.nodes)
    has_mention_nodes = mentions > _MOST_CROSSING_ARROWS or len(graph.nodes) > _MOST_CROSSED_NODES
    nodes = [node for node in graph.nodes if has_mention_nodes or node.kind is not NodeKind.MENTION]
    edges = [edge for edge in graph.edges if edge.role != UNLINKED]
    scene: Json = {
        "title": printable(sentence.text),
        "words": _words(sentence, badges),
        "nodes": [_node(node, graph, badges) for node in nodes],
        "edges": [_edge(edge, graph, badges, has_mention_nodes) for edge in edges],
        "key": badges.key,
    }
    sizes = json.loads(_typesetter(scene).query("<sizes>", field="value", one=True))

    number = {node.id: index for index, node in enumerate(nodes)}
    arrows = [
        Arrow(number[e.source], number.get(e.target, number[graph.resolve(e.target).id]), size, e.target in number)
        for e, size in zip(edges, sizes["edges"], strict=True)
    ]
    layout = lay_out(sizes["nodes"], arrows)
    scene |= {"size": layout.size, "centres": layout.centres, "routes": [route._asdict() for route in layout.routes]}
    drawn = cast(bytes, _typesetter(scene).compile(format=to, ppi=_resolution(layout.size, sentence), pdf_tags=False))
    if to == "svg":  # its letters are outlines, which neither a search nor a screen reader can read
        return drawn.replace(b">", f"><title>{html.escape(scene['title'])}</title>".encode(), 1)
    return drawn


class _Badges:
    """Numbers for fragments and letters for other links, by token and by graph element."""

    def __init__(self, links: Iterable[Alignment]) -> None:
        with_words = (link for link in links if link.tokens)
        ordered = sorted(with_words, key=lambda link: (link.kind is not Kind.SUBGRAPH, link.tokens[0]))
        fragments = sum(link.kind is Kind.SUBGRAPH for link in ordered)
        self._on: dict[int | str, list[Json]] = {}
        key: dict[str, list[Json]] = {}
        for index, link in enumerate(ordered):
            repeats, letter = divmod(index - fragments, 26)
            is_minor = index >= fragments
            name = chr(ord("a") + letter) * (1 + repeats) if is_minor else str(index + 1)
            badge = {"name": name, "colour": index, "minor": is_minor}
            for end in (*link.tokens, *link.elements):
                self._on.setdefault(cast(int | str, end), []).append(badge)
            if is_minor:
                key.setdefault(_KIND_NAMES[link.kind], []).append(badge)
        self.key = [{"text": kind, "badges": listed} for kind, listed in key.items()]

    def on(self, end: int | str) -> list[Json]:
        return self._on.get(end, [])


def _words(sentence: Sentence, badges: _Badges) -> list[Json]:
    """Join neighbouring tokens that have the same links, up to a length that fits a line."""
    if not sentence.tokens:
        return [{"text": printable(word), "badges": [], "spaced": True} for word in sentence.text.split()]
    words: list[Json] = []
    end = 0
    for index, token in enumerate(sentence.tokens):
        on, text, spaced = badges.on(index), printable(token.text), token.start > end
        if on and words and words[-1]["badges"] == on and len(words[-1]["text"]) < 20:
            words[-1]["text"] += " " * spaced + text
        else:
            words.append({"text": text, "badges": on, "spaced": spaced})
        end = token.end
    return words


def _node(node: Node, graph: Graph, badges: _Badges) -> Json:
    is_box = graph.is_drg and node.label == graph.root.label
    text = "" if is_box else "= " * (node.kind is NodeKind.MENTION) + graph.name_of(node.id)
    is_round = node.kind is not NodeKind.CONSTANT and not is_box
    return {"text": printable(text, _LONGEST_LABEL), "badges": badges.on(node.id), "round": is_round}


def _edge(edge: Edge, graph: Graph, badges: _Badges, has_mention_nodes: bool) -> Json:
    is_membership = graph.is_drg and edge.role == ":member"
    stands_for_mention = graph.node[edge.target].kind is NodeKind.MENTION and not has_mention_nodes
    return {
        "text": "" if is_membership else printable(graph.name_of(edge.id), _LONGEST_LABEL),
        "badges": badges.on(edge.id) + (badges.on(edge.target) if stands_for_mention else []),
        "dashed": is_membership,
    }


def _resolution(size: Point, sentence: Sentence) -> float:
    """Return the dots per inch at which a PNG stays within `_MOST_DOTS`."""
    longest_side = max(size[0], size[1] + len(sentence.text), 1)  # a character adds under a point of height
    return min(_DOTS_PER_INCH, 72 * _MOST_DOTS / longest_side)


def _typesetter(scene: Json) -> typst.Compiler:
    """Return a compiler for a scene. It reaches the template as JSON, so users' text is never read as markup."""
    return typst.Compiler(_TEMPLATE, font_paths=_fonts(), sys_inputs={"scene": json.dumps(scene)})


@cache
def _fonts() -> typst.Fonts:
    """Return our fonts, with the system's for the characters that ours lack."""
    return typst.Fonts(include_system_fonts=True, font_paths=[Path(noto_cjk_sans_otc.__file__).parent])
