"""How far annotators agree: F1 for each pair of them, Krippendorff's alpha, and where they differ most."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from itertools import combinations
from math import fsum
from typing import Any, NamedTuple

from semalign_core.alignment import Alignment, Kind, tokens_by_element
from semalign_core.graph import Graph, NodeKind
from semalign_core.score.alignments import METRICS
from semalign_core.score.counts import Counts
from semalign_core.version import VERSION

Links = tuple[Alignment, ...]
_METRICS = ("span", "link")
PAIR_HEADINGS = ["Annotators", "Records", "Span F1", "Link F1"]


class Judgement(NamedTuple):
    """What several annotators made of one item.

    A unit is a node or a name. Each has a label, such as its concept, and a value from each annotator: its place in
    the sentence. Words as values would make agreement by chance all but impossible, and flatter alpha.
    """

    id: str
    sets: dict[str, dict[str, set[Hashable]]]  # by annotator and metric
    units: list[tuple[str, list[Hashable]]]
    is_unanimous: bool


class Contested(NamedTuple):
    label: str
    disputed: int
    total: int
    example: str  # an item's id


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
        return {name: Counts.total(counts[name] for counts in self.pairs.values()) for name in _METRICS}

    @property
    def alpha_text(self) -> str:
        return "undefined" if self.alpha is None else f"{self.alpha:.3f}"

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
        def row(title: str, items: int, counts: Mapping[str, Counts]) -> list[str]:
            return [title, f"{items:,}", *(f1_text(counts[name]) for name in _METRICS)]

        rows = [row(" and ".join(pair), self.shared[pair], counts) for pair, counts in self.pairs.items()]
        return [*rows, row("All pairs", self.items, self.totals)] if len(rows) > 1 else rows


def f1_text(counts: Counts) -> str:
    return f"{100 * counts.f1:.1f}" if counts.pred or counts.gold else "–"


def judge_links(item_id: str, graph: Graph, opinions: Mapping[str, Links]) -> Judgement:
    places = [
        [tokens_by_element(link for link in links if link.kind is kind) for kind in (Kind.SUBGRAPH, Kind.IMPLICIT)]
        for links in opinions.values()
    ]
    units: list[tuple[str, list[Hashable]]] = [
        (graph.name_of(node.id), [tuple(frozenset(layer.get(node.id, ())) for layer in own) for own in places])
        for node in graph.nodes
        if node.kind is not NodeKind.MENTION
    ]
    sets = {name: {metric: METRICS[metric](links, graph) for metric in _METRICS} for name, links in opinions.items()}
    return Judgement(item_id, sets, units, len(set(map(frozenset, opinions.values()))) == 1)


def judge_names(item_id: str, zh: str, english: list[str], spellings: Mapping[str, list[str]]) -> Judgement:
    """A name's spelling is one span, and has a link for each of its characters."""

    def place(name: str, spelling: str) -> Hashable:
        return (zh.index(spelling), len(spelling)) if spelling in zh else "English" if spelling == name else spelling

    def characters(spelt: list[str]) -> set[Hashable]:
        return {(at, letter, n) for at, name in enumerate(spelt) for letter in name for n in range(name.count(letter))}

    sets: dict[str, dict[str, set[Hashable]]] = {
        annotator: {"span": set(enumerate(spelt)), "link": characters(spelt)} for annotator, spelt in spellings.items()
    }
    units = [(name, [place(name, spelt[at]) for spelt in spellings.values()]) for at, name in enumerate(english)]
    return Judgement(item_id, sets, units, len(set(map(tuple, spellings.values()))) == 1)


def agreement(judgements: Iterable[Judgement]) -> Agreement:
    """Count over the items that at least two annotators have."""
    found = Agreement()
    totals, disputed = Counter[str](), Counter[str]()
    examples: dict[str, str] = {}
    values = []
    for item_id, sets, units, is_unanimous in (judgement for judgement in judgements if len(judgement.sets) > 1):
        found.items += 1
        found.unanimous += is_unanimous
        for one, other in combinations(sets, 2):
            found.shared[one, other] += 1
            counts = found.pairs.setdefault((one, other), dict.fromkeys(_METRICS, Counts()))
            for metric in counts:
                counts[metric] += Counts.of(sets[one][metric], sets[other][metric])
        for label, given in units:
            totals[label] += 1
            values.append(given)
            if len(set(given)) > 1:
                disputed[label] += 1
                examples.setdefault(label, item_id)
    found.pairs, found.alpha = dict(sorted(found.pairs.items())), nominal_alpha(values)
    ranked = sorted(disputed, key=lambda label: (-disputed[label], totals[label], label))
    found.contested = [Contested(label, disputed[label], totals[label], examples[label]) for label in ranked]
    return found


def nominal_alpha(units: list[list[Hashable]]) -> float | None:
    """Compute Krippendorff's alpha from each unit's values.

    >>> round(nominal_alpha([["a", "a"], ["b", "b"], ["a", "b"]]), 3)
    0.444
    """
    compared = [Counter(values) for values in units if len(values) > 1]
    everywhere = Counter(value for values in units if len(values) > 1 for value in values)
    return 1 - fsum(map(_disagreement, compared)) / _disagreement(everywhere) if len(everywhere) > 1 else None


def _disagreement(values: Counter[Hashable]) -> float:
    """Count the ordered pairs of unequal values, for each other value that one can be paired with."""
    total = values.total()
    return (total**2 - sum(count**2 for count in values.values())) / (total - 1)
