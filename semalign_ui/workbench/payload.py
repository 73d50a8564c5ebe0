"""Items and decisions as the browser has them, in the `items` of a reply."""

from typing import Any

from semalign_core.align.conventions import Convention
from semalign_core.formats import jsonl, metadata
from semalign_core.formats.sbn.reader import fragment
from semalign_core.model import Decision, Graph, Item, Links, Node, NodeKind
from semalign_core.project import Ruling
from semalign_core.score import Option, pack_votes, split
from semalign_ui.workbench.scene import scene

Json = dict[str, Any]


def item_data(item: Item, convention: Convention | None = None) -> Json:
    """Return an item of an AMR or DRS corpus: its tokens, what can be linked, and its graph as drawing and as text."""
    sentence, graph = item.record.sentence, item.record.graph
    starts = [token.start for token in sentence.tokens[1:]] + [len(sentence.text)]
    return {
        **common_data(item),
        "tokens": [{"text": t.text, "spaced": t.end < start} for t, start in zip(sentence.tokens, starts, strict=True)],
        "nodes": [
            {"id": node.id, "kind": node.kind, "name": _node_name(node, graph)}
            for node in graph.nodes
            if not graph.is_drg or node.kind is not NodeKind.MENTION
        ],
        # SBN aligns whole lines, so a DRG's edges take no links, and its constants go with their concept.
        "edges": [
            {"id": edge.id, "name": edge.role, "target": edge.target} for edge in (() if graph.is_drg else graph.edges)
        ],
        "lines": [fragment(n.id, graph) for n in graph.nodes if n.kind is NodeKind.CONCEPT] if graph.is_drg else None,
        "scene": scene(graph, convention),
        "penman": _pieces(graph),
    }


def common_data(item: Item) -> Json:
    """Return the fields that every kind of item has."""
    return {
        "id": item.id,
        "version": item.version,
        "position": item.position,
        "label": item.label,
        "annotators": list(item.opinions),
        "disputes": _disputes_data(split(item.opinions)[1]),
        "awaited": item.awaited,
        "flags": item.flags,
        "isReopened": item.is_reopened,
        "proposal": _links_data(item.proposal),
        "problems": item.problems,
        "fileNote": metadata.values(item.record.header).get("note", ""),
        "history": [decision_data(decision) for decision in item.history],
    }


def decision_data(decision: Decision) -> Json:
    plain = ("uid", "action", "status", "note", "base", "reverses", "stale", "author")
    data = {name: getattr(decision, name) for name in plain}
    for name, links in (("links", decision.links), ("shown", decision.shown)):
        data[name] = None if links is None else _links_data(links)
    if isinstance(decision, Ruling):
        made = decision.as_made
        is_as_made = (made.links, made.shown, made.status) == (decision.links, decision.shown, decision.status)
        data["asMade"] = None if is_as_made else decision_data(made)
        if reopening := decision.reopening:
            data["reopening"] = {"disputes": _disputes_data(reopening.disputes), "new": reopening.new}
    return data | {"item": decision.item_id, "at": decision.made_at and decision.made_at.isoformat() + "Z"}


def _links_data(links: Links) -> list[Json]:
    return jsonl.write_alignments(pack_votes(links))


def _disputes_data(disputes: list[list[Option]]) -> list[list[Json]]:
    return [
        [{"annotators": option.annotators, "links": _links_data(option.links)} for option in options]
        for options in disputes
    ]


def _node_name(node: Node, graph: Graph) -> str:
    if node.kind is NodeKind.CONSTANT and node.label in ("-", "+"):  # alone, it would pass for a dash
        return f"{graph.name_of(graph.incoming[node.id].id)} {node.label}"
    is_opened_box = graph.is_drg and node.label == graph.root.label and node.id in graph.incoming
    return f"{graph.name_of(graph.incoming[node.id].id)} box" if is_opened_box else graph.name_of(node.id)


def _pieces(graph: Graph) -> list[tuple[str, str | None]]:
    """Cut the graph's text so that each element is a piece of its own."""
    pieces: list[tuple[str, str | None]] = []
    written = 0
    for element in graph.in_order(frozenset(graph.extents)):
        start, end = graph.extents[element]
        pieces += [
            (graph.text[written:start], None),
            (graph.text[start:end], element if _is_linkable(element, graph) else None),
        ]
        written = end
    return [*pieces, (graph.text[written:], None)]


def _is_linkable(element: str, graph: Graph) -> bool:
    return not graph.is_drg or (element in graph.node and graph.node[element].kind is not NodeKind.MENTION)
