"""Items and decisions as the browser has them."""

from typing import Any

from semalign_core.draw.svg import draw
from semalign_core.formats import jsonl, metadata
from semalign_core.graph import Graph
from semalign_core.record import Record
from semalign_core.store.items import Action, Decision, Item, Status
from semalign_core.store.progress import Progress

Json = dict[str, Any]


def item_data(item: Item) -> Json:
    sentence, graph = item.record.sentence, item.record.graph
    starts = [token.start for token in sentence.tokens[1:]] + [len(sentence.text)]
    return {
        "id": item.id,
        "position": item.position,
        "label": item.label,
        "tokens": [{"text": t.text, "spaced": t.end < start} for t, start in zip(sentence.tokens, starts, strict=True)],
        "nodes": [{"id": node.id, "kind": node.kind, "name": graph.name_of(node.id)} for node in graph.nodes],
        "edges": [{"id": edge.id, "name": edge.role, "target": edge.target} for edge in graph.edges],
        "svg": draw(graph),
        "penman": _pieces(graph),
        "method": item.method,
        "proposal": jsonl.write_alignments(item.proposal),
        "problems": item.problems,
        "fileNote": metadata.values(item.record.header).get("note", ""),
        "history": [decision_data(decision) for decision in item.history],
    }


def decision_data(decision: Decision) -> Json:
    data = {name: getattr(decision, name) for name in ("uid", "action", "status", "note", "base", "reverses", "stale")}
    for name, links in (("links", decision.links), ("shown", decision.shown)):
        data[name] = None if links is None else jsonl.write_alignments(links)
    return data | {"item": decision.item_id, "at": decision.made_at and decision.made_at.isoformat() + "Z"}


def read_decision(data: Json, record: Record) -> Decision:
    links, shown = (
        None if data[name] is None else jsonl.read_alignments(data[name], record.sentence, record.graph)
        for name in ("links", "shown")
    )
    action, status = Action(data["action"]), Status(data["status"])
    return Decision(
        data["uid"], data["item"], action, status, links, shown, data["note"], data["base"], data["reverses"]
    )


def progress_data(progress: Progress) -> Json:
    return {"statuses": dict(progress.statuses), "span": progress.span.to_data(), "link": progress.link.to_data()}


def _pieces(graph: Graph) -> list[tuple[str, str | None]]:
    """Cut the graph's text so that each element is a piece of its own."""
    pieces: list[tuple[str, str | None]] = []
    written = 0
    for element in graph.in_order(frozenset(graph.extents)):
        start, end = graph.extents[element]
        pieces += [(graph.text[written:start], None), (graph.text[start:end], element)]
        written = end
    return [*pieces, (graph.text[written:], None)]
