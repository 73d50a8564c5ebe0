"""Queries that show the language on the corpus at hand."""

import re

import numpy as np

from semalign_core.alignment import Kind
from semalign_core.explore.columns import Ints, Mask
from semalign_core.explore.index import Index
from semalign_core.graph import NodeKind


def examples(index: Index) -> list[tuple[str, str]]:
    """List kinds of query, each with one that has hits here."""
    nodes, (sources, targets), link = index.nodes, index.ends, index.link_of_nodes(Kind.SUBGRAPH)
    is_concept = index.is_kind(NodeKind.CONCEPT) & ~nodes.where("title", lambda title: title.endswith(" box"))
    has_sense = is_concept & nodes.where("label", re.compile(r".*\D[-.]\d+").fullmatch)
    is_edge = nodes.where("role", re.compile(r":[\w-]+").fullmatch) & is_concept[sources] & is_concept[targets]

    def label(node: Ints | int) -> str:
        return _written(nodes.text("label", int(node)))

    found = []
    for node in _commonest(nodes["label"], has_sense & (link >= 0)) or _commonest(nodes["label"], link >= 0):
        words = _written(index.links.text("phrase", link[node]))
        found += [
            ("Word", f"word:{words}"),
            ("Concept", f"concept:{label(node)}"),
            ("Pairing", f"{label(node)} = {words}"),
        ]
    for node in _commonest(nodes["name"], nodes.where("name", bool)):
        found.append(("Name", f"name:{_written(nodes.text('name', node))}"))
    for edge in _commonest(nodes["role"], is_edge):
        role, source, target = (
            nodes.text("role", edge).replace(":arg", ":ARG"),
            label(sources[edge]),
            label(targets[edge]),
        )
        found += [("Role", role), ("Pattern", f"({source} {role} *)"), ("Inverse role", f"({target} {role}-of *)")]
    if (np.bincount(targets[nodes.where("role", bool)], minlength=1) > 1).any():
        found.append(("Re-entrancy", "(* :* (x / * :*-of *))"))
    for node in _commonest(nodes["label"], is_concept & (index.link_of_nodes(Kind.SUBGRAPH, Kind.IMPLICIT) < 0)):
        found.append(("Without a link", f"concept:{label(node)} unaligned"))
    return [*found, ("Id", f"id:{_written(index.sentences.text('label', 0))}")] if len(index) else []


def _commonest(values: Ints, among: Mask) -> list[int]:
    """Return the first row that has the commonest value, if there is any."""
    rows = np.flatnonzero(among)
    return [int(rows[np.argmax(values[rows] == np.bincount(values[rows]).argmax())])] if len(rows) else []


def _written(text: str) -> str:
    return text if re.fullmatch(r"[\w.-]+", text) else '"{}"'.format(re.sub(r'["\\]', r"\\\g<0>", text))
