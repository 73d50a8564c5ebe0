"""A DRG's targets: each line of its SBN, which is a box or a concept with its constants.

They are put in AMR's terms, so that one model and one set of word lists serve both.
"""

from semalign_core.align import amr
from semalign_core.align.default.targets import Category, Target, constant_category, with_twins
from semalign_core.graph import Graph, NodeKind

_AS_AMR = {
    ":Agent": ":ARG0",
    ":Experiencer": ":ARG0",
    ":User": ":poss",
    ":Role": ":ARG0-of",
    ":MonthOfYear": ":month",
    ":Unit": ":unit",
}
_VALUE_BEARERS = ("time.n.08", "quantity.n.01")


def find_drg_targets(graph: Graph, pronouns: frozenset[str]) -> list[Target]:
    concepts = sorted((node for node in graph.nodes[1:] if node.kind is NodeKind.CONCEPT), key=_as_written)
    targets = {node.id: _target(index, node.id, graph, pronouns) for index, node in enumerate(concepts)}
    for edge in graph.edges:
        parent, child = targets.get(edge.source), targets.get(graph.resolve(edge.target).id)
        # A box is placed by its first predicate, and a concept by the first role that leads to it.
        if parent and child and edge.source[0] == "b":
            parent, child = child, parent
            if not parent.is_predicate:
                continue
        if parent and child and not child.parent and not _is_above(child, parent):
            child.parent, child.role = parent, child.role or _AS_AMR.get(edge.role, ":ARG1")
            parent.children.append(child)
    return with_twins(list(targets.values()))


def _as_written(node: tuple[str, NodeKind, str]) -> tuple[str, int, str]:
    """Order by variable, which in a DRG only numbers the lines of the SBN."""
    return node[0][0], len(node[0]), node[0]


def _is_above(one: Target, other: Target | None) -> bool:
    while other and other is not one:
        other = other.parent
    return other is one


def _target(index: int, variable: str, graph: Graph, pronouns: frozenset[str]) -> Target:
    label, edges = graph.name_of(variable), graph.outgoing[variable]
    constants = {e.role: graph.node[e.target] for e in edges if graph.node[e.target].kind is NodeKind.CONSTANT}
    values = {role: amr.spelling(node.label) for role, node in constants.items()}
    target = Target(index, variable, label, "", None)
    target.elements += [e.target for e in edges if graph.node[e.target].kind is NodeKind.CONSTANT]
    target.key, target.is_predicate = amr.spelling(f'"{label}"'), label.rsplit(".", 2)[-2:-1] in (["v"], ["a"])
    deictic = next((v for role, v in values.items() if v in amr.DRS_KEYS and role in (":EQU", ":Name", ":Sub")), "")
    specific = {role: value for role, value in values.items() if value != "now" and value not in amr.DRS_KEYS}
    if label == "box":
        target.label = opener = graph.incoming[variable].role[1:]
        target.key = amr.DRS_KEYS.get(opener, "")
        target.category = Category.COORDINATION if target.key in ("and", "or") else Category.CUED
    elif ":Name" in specific:
        target.key, target.category = specific[":Name"], Category.NAME
    elif specific and label in _VALUE_BEARERS:
        role, target.key = next(iter(specific.items()))
        target.role, target.category = _AS_AMR.get(role, role), constant_category(target)
    elif label == "measure.n.02":
        target.key, target.category = "measure", Category.FRAME
    elif any(edge.role == ":Role" for edge in edges) and label == "person.n.01":
        target.key = "person"
    elif listed := amr.DRS_KEYS.get(label) or amr.DRS_KEYS.get(label.rpartition(".")[0]):
        key = amr.DRS_KEYS.get(deictic, listed)
        target.key, target.category = key, Category.PRONOUN if key in pronouns else Category.CUED
    return target
