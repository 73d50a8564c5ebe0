"""Which node of a predicted graph stands for which node of the gold.

The mapping is the one that matches most triples, where a concept also counts once without its sense. Words settle ties.
"""

import re
from collections import Counter
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

from semalign_core.model import Triples

SENSE = re.compile(r"(?<=.)-\d\d+$")


class Nodes(NamedTuple):
    """A graph, with each variable's words and whatever else may tell it from its like."""

    triples: Triples
    words: Sequence[frozenset[int]]
    clues: Sequence[tuple[int, Hashable]] = ()


def counterparts(pairs: Sequence[tuple[Nodes, Nodes]], seconds: float) -> list[dict[int, int]]:
    """Return, for each gold and predicted graph, the gold variable of each predicted one that has any."""
    from semalign_core.score.smatch.solver import best_matches

    mappings = [{variable: variable for variable in range(len(gold.words))} for gold, _ in pairs]
    differing = [index for index, (gold, pred) in enumerate(pairs) if gold != pred]
    gold, pred = ([_with_lemmas(pairs[index][side].triples) for index in differing] for side in (0, 1))
    gold_hints, pred_hints = ([_hints(pairs[index][side]) for index in differing] for side in (0, 1))
    for index, match in zip(differing, best_matches(pred, gold, seconds, hints=(pred_hints, gold_hints)), strict=True):
        mappings[index] = _supported(match.mapping, *pairs[index])
    return mappings


def _with_lemmas(graph: Triples) -> Triples:
    lemmas = [(variable, ("lemma", SENSE.sub("", label))) for variable, label in enumerate(graph.labels)]
    return graph._replace(attributes=graph.attributes + lemmas)


def _hints(nodes: Nodes) -> Triples:
    """Return what settles ties: words first, then clues, and last the order of writing among equal concepts."""
    seen, labels = Counter[str](), []
    for label in nodes.triples.labels:
        seen[label] += 1
        labels.append(f"{label} {seen[label]}")
    facts: list[tuple[int, Any]] = [(variable, (turn, clue)) for variable, clue in nodes.clues for turn in range(2)]
    for variable, words in enumerate(nodes.words):
        if words:
            facts += [(variable, key) for key in (min(words) + 0.5, -max(words) - 0.5, *((n, words) for n in range(3)))]
    return Triples(labels, facts, [])


def _supported(mapping: dict[int, int], gold: Nodes, pred: Nodes) -> dict[int, int]:
    """Return the mapping without the variables that share no concept, word, attribute or neighbour."""
    unlike = [(p, g) for p, g in mapping.items() if pred.triples.labels[p] != gold.triples.labels[g]]
    if not unlike:
        return mapping
    ours, theirs = _traits(pred, mapping), _traits(gold, {variable: variable for variable in mapping.values()})
    unsupported = {p for p, g in unlike if ours[p].isdisjoint(theirs[g])}
    return {p: g for p, g in mapping.items() if p not in unsupported}


def _traits(nodes: Nodes, as_gold: dict[int, int]) -> list[set[Hashable]]:
    graph = _with_lemmas(nodes.triples)
    traits: list[set[Hashable]] = [set(words) for words in nodes.words]
    traits[0].add("root")
    for variable, fact in graph.attributes:
        traits[variable].add(fact)
    for source, _, target in graph.relations:
        for end, other in ((source, target), (target, source)):
            if other in as_gold:
                traits[end].add(("beside", as_gold[other]))
    return traits
