"""The convention's rules in a learner's words, and which of them explains a link."""

import tomllib
from typing import NamedTuple

from semalign_core.align import amr
from semalign_core.model import Alignment, Graph, Kind, NodeKind
from semalign_core.paths import RESOURCES

FOLDER = RESOURCES / "lessons"


class Rule(NamedTuple):
    title: str
    text: str


RULES = {name: Rule(**rule) for name, rule in tomllib.loads((FOLDER / "rules.toml").read_text("utf-8")).items()}
_OF_KIND = {Kind.IMPLICIT: "hidden-subject", Kind.REENTRANCY: "mention", Kind.RELATION: "relation"}
_CONNECTIVES = amr.CONTRAST | amr.POSSIBILITY | amr.MODALS | {"cause", "causar"}


def rule_for(link: Alignment, graph: Graph) -> str:
    """Return the name of the rule by which this link is right.

    >>> from semalign_core.formats.penman import read_graph
    >>> rule_for(Alignment((0,), frozenset("pt")), read_graph("(p / person :ARG0-of (t / teach-01))"))
    'unspoken-head'
    """
    if link.kind in _OF_KIND:
        return _OF_KIND[link.kind]
    nodes = [graph.node[element] for element in link.elements]
    spelled = {amr.spelling(node.label) for node in nodes}
    above = {graph.incoming[node.id].role for node in nodes if node.id in graph.incoming}
    below = {edge.role for node in nodes for edge in graph.outgoing[node.id]}
    is_frame = any(node.label.endswith("-91") for node in nodes)
    is_number = any(node.kind is NodeKind.CONSTANT and node.label[-1].isdigit() for node in nodes)
    cases: dict[str, object]
    if graph.is_drg:
        labels = {node.label.strip('"') for node in nodes}
        cases = {"drs-name": ":Name" in below, "drs-box": "box" in labels, "drs-tense": "time.n.08" in labels}
        return next((name for name, applies in cases.items() if applies), "drs-line")
    cases = {
        "name": ":name" in above | below,
        "date": "date-entity" in spelled,
        "question": ":mode" in above or spelled & {"amr-unknown", "umr-unknown"},
        "unspoken-head": len(nodes) > 1 and (is_frame or spelled & (amr.UNSPOKEN_HEADS | {"ordinal-entity"})),
        "quantity": is_number or any(word.endswith(("-quantity", "percentage-entity")) for word in spelled),
        "one-word": len(nodes) > 1,
        "negation": "-" in spelled,
        "coordination": spelled & amr.COORDINATION,
        "connective": is_frame or spelled & _CONNECTIVES,
    }
    return next((name for name, applies in cases.items() if applies), "concept")
