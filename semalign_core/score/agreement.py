"""How far annotators agree: F1 for each pair of them, Krippendorff's alpha, and where they differ most."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any, NamedTuple

from semalign_core.alignment import Alignment, Kind, runs
from semalign_core.graph import Graph, NodeKind
from semalign_core.score.alignments import METRICS
from semalign_core.score.counts import Counts
from semalign_core.version import VERSION

Links = tuple[Alignment, ...]
_NOWHERE: Hashable = ()


class Judgement(NamedTuple):
    """What several annotators made of one item.

    A unit is a node or a name. Each has a label, such as its concept, and a value from each annotator.
    """

    sets: dict[str, dict[str, set[Hashable]]]  # by annotator and metric
    units: list[tuple[str, dict[str, Hashable]]]


class Contested(NamedTuple):
    label: str
    disputed: int
    total: int


@dataclass
class Agreement:
    items: int = 0
    unanimous: int = 0
    pairs: dict[tuple[str, str], dict[str, Counts]] = field(default_factory=dict)
    shared: Counter[tuple[str, str]] = field(default_factory=Counter)
    alpha: float | None = None  # None where all give one and the same value, which leaves it undefined
    contested: list[Contested] = field(default_factory=list)

    @property
    def signature(self) -> str:
        annotators = {name for pair in self.pairs for name in pair}
        return f"agreement|annotators:{len(annotators)}|items:{self.items}|alpha:nominal|semalign:{VERSION}"

    @property
    def totals(self) -> dict[str, Counts]:
        """Pool the counts of all pairs."""
        return {name: Counts.total(counts[name] for counts in self.pairs.values()) for name in ("span", "link")}

    def to_data(self) -> dict[str, Any]:
        def metrics(counts: Mapping[str, Counts]) -> dict[str, Any]:
            return {name: found.to_data() for name, found in counts.items()}

        pairs = [
            {"annotators": list(pair), "items": self.shared[pair], "metrics": metrics(counts)}
            for pair, counts in self.pairs.items()
        ]
        figures = {"alpha": self.alpha, "items": self.items, "unanimous": self.unanimous, "pairwise": pairs}
        contested = [entry._asdict() for entry in self.contested]
        return {"signature": self.signature, "metrics": metrics(self.totals), **figures, "contested": contested}

    def pair_rows(self) -> list[list[str]]:
        rows = [[f"{one} and {other}", f"{self.shared[one, other]:,}", *_f1s(n)] for (one, other), n in self.pairs.items()]
        return [*rows, ["All pairs", f"{self.items:,}", *_f1s(self.totals)]] if len(rows) > 1 else rows

    @property
    def alpha_text(self) -> str:
        return "undefined" if self.alpha is None else f"{self.alpha:.3f}"


def judge_links(graph: Graph, words: list[str], opinions: Mapping[str, Links]) -> Judgement:
    """A node's value is the words that it is linked to; a repeated word is told from its repeats."""
    seen = Counter[str]()
    tokens = []
    for word in map(str.casefold, words):
        seen[word] += 1
        tokens.append((word, seen[word]))
    places = {
        name: {
            element: (link.kind, *(tokens[token] for token in link.tokens))
            for link in links
            if link.kind in (Kind.SUBGRAPH, Kind.IMPLICIT)
            for element in link.elements
        }
        for name, links in opinions.items()
    }
    units = [
        (_concept(node.id, graph), {name: place.get(node.id, _NOWHERE) for name, place in places.items()})
        for node in graph.nodes
        if node.kind is not NodeKind.MENTION
    ]
    sets = {name: {m: METRICS[m](links, graph) for m in ("span", "link")} for name, links in opinions.items()}
    return Judgement(sets, units)


def judge_names(english: list[str], spellings: Mapping[str, list[str]]) -> Judgement:
    """A name is a span if its spelling is the same, and has a link for each of its characters."""
    sets: dict[str, dict[str, set[Hashable]]] = {
        annotator: {"span": set(enumerate(spelt)), "link": set(_characters(spelt))}
        for annotator, spelt in spellings.items()
    }
    return Judgement(sets, [(name, {a: spelt[at] for a, spelt in spellings.items()}) for at, name in enumerate(english)])


def agreement(judgements: Iterable[Judgement]) -> Agreement:
    """Count over the items that at least two annotators have."""
    found = Agreement()
    totals, disputed = Counter[str](), Counter[str]()
    values = []
    for sets, units in (judgement for judgement in judgements if len(judgement.sets) > 1):
        found.items += 1
        for pair in combinations(sets, 2):
            pair = pair if pair[::-1] not in found.pairs else (pair[1], pair[0])
            found.shared[pair] += 1
            counts = found.pairs.setdefault(pair, {"span": Counts(), "link": Counts()})
            for metric in counts:
                counts[metric] += Counts.of(sets[pair[0]][metric], sets[pair[1]][metric])
        differing = [label for label, given in units if len(set(given.values())) > 1]
        first = next(iter(sets.values()))
        found.unanimous += not differing and all(other == first for other in sets.values())
        totals.update(label for label, _ in units)
        disputed.update(differing)
        values += [list(given.values()) for _, given in units]
    found.alpha = nominal_alpha(values)
    ranked = sorted(disputed, key=lambda label: (-disputed[label], totals[label], label))
    found.contested = [Contested(label, disputed[label], totals[label]) for label in ranked]
    return found
