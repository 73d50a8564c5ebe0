"""A corpus's findings, grouped by what they say."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from semalign_core.check import Finding, Rule
from semalign_core.explore.index import Index
from semalign_core.explore.search import Hits
from semalign_core.model import Graph

Placed = tuple[int, Finding]  # with the number of its node in the graph; an edge's is the node that it leads to


class FaultGroup(NamedTuple):
    """The nodes with one message, as rows of an index."""

    rule: Rule
    message: str
    rows: list[int]

    def hits(self, index: Index) -> Hits:
        return Hits(index, np.array(self.rows))


def placed(graph: Graph, findings: list[Finding]) -> list[Placed]:
    """Return findings with their places, by which an index knows their nodes."""
    targets = (graph.edge[one.element].target if one.element in graph.edge else one.element for one in findings)
    return [(graph.nodes.index(graph.node[target]), one) for target, one in zip(targets, findings, strict=True)]


def fault_groups(index: Index, findings: Mapping[int, list[Placed]]) -> list[FaultGroup]:
    """Group each item's findings by their message, the commonest first."""
    starts = dict(zip(index.sentences["item"].tolist(), index.nodes.starts.tolist(), strict=True))
    groups: dict[str, FaultGroup] = {}
    for item, found in findings.items():
        for place, (_, rule, message, *_) in found:
            groups.setdefault(message, FaultGroup(rule, message, [])).rows.append(starts[item] + place)
    return sorted(groups.values(), key=lambda group: -len(group.rows))
