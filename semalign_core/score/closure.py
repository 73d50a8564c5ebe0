"""AnCast++'s score for temporal and coreference relations, which compares what they imply, cluster by cluster.

A cluster is a set of nodes that relations connect. It earns the share of its implied facts that the other side implies
too, once for each of its nodes. A chain of n events implies n² facts, so they are held as bits.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from graphlib import TopologicalSorter
from itertools import count
from math import fsum

from semalign_core.errors import SemAlignError
from semalign_core.score.metrics import Credit

Relation = tuple[Hashable, str, Hashable]
MAX_RELATED_NODES = 20_000

# A step leads from one node to another: to a later one, to a part or a whole, or to the same entity or event.
_LATER, _PART, _WHOLE, _ENTITY, _EVENT, _OVERLAP = "later", "part", "whole", "entity", "event", "overlap"
# The steps from a relation's source to its target, and back. In UMR, `(a :before b)` says that b is before a.
_STEPS: dict[str, tuple[str | None, str | None]] = {
    ":after": (_LATER, None),
    ":before": (None, _LATER),
    ":contained": (_PART, _WHOLE),
    ":includes": (_PART, _WHOLE),
    ":overlap": (_OVERLAP, _OVERLAP),
    ":same-entity": (_ENTITY, _ENTITY),
    ":same-event": (_EVENT, _EVENT),
    ":subset-of": (_PART, _WHOLE),
}
_SAME = (_ENTITY, _EVENT)
_SYMMETRIC = (*_SAME, _OVERLAP)
_COMPOSED = {
    (_LATER, _LATER): _LATER,
    (_LATER, _PART): _LATER,
    (_WHOLE, _LATER): _LATER,
    **{(step, step): step for step in (_PART, _WHOLE)},
    **{(same, other): same for same in _SAME for other in _SAME},
    **{steps: step for step in (_PART, _WHOLE) for same in _SAME for steps in ((same, step), (step, same))},
}

_State = tuple[int, str]  # a node, and the step that the way to it amounts to
_Steps = dict[int, set[_State]]


def compare_closures(gold: Iterable[Relation], pred: Iterable[Relation]) -> Credit:
    """Return each side's credit. A role that is not known to be transitive counts as it is written.

    >>> compare_closures([("a", ":after", "b"), ("b", ":after", "c")], [("c", ":before", "a")])
    Credit(matched=2.0, pred=2, gold=3, recalled=1.0)
    """
    numbers: defaultdict[Hashable, int] = defaultdict(count().__next__)
    wanted, given = (_steps((numbers[a], role, numbers[b]) for a, role, b in side) for side in (gold, pred))
    if max(len(wanted), len(given)) > MAX_RELATED_NODES:
        raise SemAlignError(f"A document relates more than {MAX_RELATED_NODES:,} nodes, which is the limit")
    bits: defaultdict[_State, int] = defaultdict(count().__next__)
    ours, theirs = _implied(wanted, bits), _implied(given, bits)
    ignored, halved = (
        sum(1 << bit for (_, step), bit in bits.items() if step in steps) for steps in ((_WHOLE,), _SYMMETRIC)
    )

    def size(facts: int) -> float:
        """Count facts. A symmetric one is found from both its ends, and a whole is also found as a part."""
        return (facts & ~ignored).bit_count() - (facts & halved).bit_count() / 2

    def credit(steps: _Steps, own: dict[int, int], other: dict[int, int]) -> float:
        return fsum(
            len(cluster) * sum(size(own[node] & other.get(node, 0)) for node in cluster) / total
            for cluster in _clusters(steps)
            if (total := sum(size(own[node]) for node in cluster))
        )

    return Credit(credit(given, theirs, ours), len(given), len(wanted), credit(wanted, ours, theirs))


def as_steps(relation: Relation) -> frozenset[Relation]:
    """Return what a relation says, which is the same for `(a :before b)` and `(b :after a)`."""
    source, role, target = relation
    there, back = _STEPS.get(role, (role, None))
    return frozenset((a, step, b) for a, step, b in ((source, there, target), (target, back, source)) if step)


def _steps(relations: Iterable[tuple[int, str, int]]) -> _Steps:
    """Return the steps from each related node. That a node is the same as itself says nothing."""
    steps: _Steps = {}
    for source, role, target in relations:
        there, back = _STEPS.get(role, (role, None))
        if source != target or there not in _SYMMETRIC:
            steps.setdefault(source, set()).update([(target, there)] if there else ())
            steps.setdefault(target, set()).update([(source, back)] if back else ())
    return steps


def _implied(steps: _Steps, bits: defaultdict[_State, int]) -> dict[int, int]:
    """Return, as bits, the states that can be reached from each node."""
    onward: dict[_State, list[_State]] = {}
    waiting = list({state for states in steps.values() for state in states})
    while waiting:
        if (state := waiting.pop()) not in onward:
            node, so_far = state
            onward[state] = [(to, both) for to, step in steps[node] if (both := _COMPOSED.get((so_far, step)))]
            waiting += onward[state]
    place = {state: number for number, state in enumerate(onward)}
    edges = [(place[state], place[other]) for state, others in onward.items() for other in others]
    cycle_of = _components(len(place), edges, "strong")
    reached, later = defaultdict[int, int](int), defaultdict[int, set[int]](set)
    for state, others in onward.items():
        reached[cycle := cycle_of[place[state]]] |= 1 << bits[state]
        later[cycle] |= {cycle_of[place[other]] for other in others} - {cycle}
    for cycle in TopologicalSorter(later).static_order():
        for other_cycle in later[cycle]:
            reached[cycle] |= reached[other_cycle]
    implied = dict.fromkeys(steps, 0)
    for node, states in steps.items():
        for state in states:
            implied[node] |= reached[cycle_of[place[state]]]
        for same in _SAME:
            if (node, same) in onward:
                implied[node] &= ~(1 << bits[node, same])
    return implied


def _clusters(steps: _Steps) -> Iterator[list[int]]:
    edges = [(node, other) for node, states in steps.items() for other, _ in states]
    cluster_of, clusters = _components(max(steps, default=-1) + 1, edges, "weak"), defaultdict(list)
    for node in steps:
        clusters[cluster_of[node]].append(node)
    return iter(clusters.values())


def _components(size: int, edges: list[tuple[int, int]], connection: str) -> list[int]:
    """Return the number of each vertex's connected component."""
    if not edges:
        return list(range(size))
    from scipy.sparse import csgraph, csr_matrix

    graph = csr_matrix(([1.0] * len(edges), tuple(zip(*edges, strict=True))), shape=(size, size))
    return list(csgraph.connected_components(graph, connection=connection)[1].tolist())
