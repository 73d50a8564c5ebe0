"""The alignment lines and markers of an AMR record, read into layers."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

from semalign_core.alignment import Alignment, Kind, Layer, in_reading_order
from semalign_core.errors import Problem, SemAlignError
from semalign_core.formats import isi, jamr
from semalign_core.formats.addresses import elements_at, isi_addresses, jamr_addresses
from semalign_core.formats.penman import ParsedGraph
from semalign_core.formats.sizes import LinkCounter, check_layers
from semalign_core.sentence import Sentence

ALIGNMENT_KEYS = ("alignments", "alignments-bramr")
# Lines of our own for what JAMR or ISI cannot hold; each belongs to the `::alignments` line above it.
EXTRA_KEYS = {Kind.IMPLICIT: "implicit", Kind.RELATION: "relations", Kind.REENTRANCY: "reentrancies"}
WIKI_KEY = "wiki-links"


@dataclass
class LayerLines:
    """One `::alignments` line and the extra lines under it, not yet checked against the graph."""

    line: int
    items: list[str] = field(default_factory=list)
    tags: dict[str, str] = field(default_factory=dict)
    extras: list[tuple[int, Kind, str]] = field(default_factory=list)
    key: str = ""  # empty where markers or `::node` lines give the links
    extra_lines: list[int] = field(default_factory=list)

    @property
    def is_jamr(self) -> bool:
        return any("|" in item for item in self.items)


class LayerReader:
    """Resolves addresses and token numbers, and collects the items that point nowhere."""

    def __init__(self, parsed: ParsedGraph, sentence: Sentence) -> None:
        self.graph, self.markers = parsed.graph, parsed.markers
        self.sentence = sentence
        self.problems: list[Problem] = []
        self._rejected: list[str] = []
        self._links = LinkCounter()

    def read(self, written: list[LayerLines]) -> tuple[Layer, ...]:
        """Read every layer. Markers stand for the last ISI header line, which they repeat."""
        check_layers(len(written))
        marked = next((lines for lines in reversed(written) if not lines.is_jamr), None) if self.markers else None
        return tuple(self._layer(lines, lines is marked) for lines in written)

    def _layer(self, lines: LayerLines, marked: bool) -> Layer:
        self._rejected = []
        extras = self._spans(extra for extra in lines.extras if extra[1] is not Kind.SUBGRAPH)
        if lines.is_jamr:
            wikis = self._spans(extra for extra in lines.extras if extra[1] is Kind.SUBGRAPH)
            alignments = self._spans((lines.line, Kind.SUBGRAPH, item) for item in lines.items)
            alignments = jamr.join_wikis(alignments, wikis, self.graph) + extras
        else:
            alignments = isi.to_alignments(self._isi(lines, marked), self.graph, extras)
        tags = dict(lines.tags)
        annotator, gold = tags.pop("annotator", ""), tags.pop("gold", None) is not None
        return Layer(in_reading_order(alignments), annotator, gold, tuple(tags.items()), tuple(self._rejected))

    def _spans(self, items: Iterable[tuple[int, Kind, str]]) -> list[Alignment]:
        alignments = []
        for line, kind, item in items:
            try:
                alignments.append(jamr.read_item(item, self._elements(kind), len(self.sentence.tokens), kind))
            except SemAlignError as error:
                self._reject(item, line, error.message)
            else:
                self._links.add(len(alignments[-1].tokens), len(alignments[-1].elements))
        return jamr.join_split_spans(alignments)

    def _elements(self, kind: Kind) -> dict[str, str]:
        if kind in (Kind.SUBGRAPH, Kind.IMPLICIT):
            return self._jamr_elements
        return self._isi_roles if kind is Kind.RELATION else self._isi_nodes

    def _isi(self, lines: LayerLines, marked: bool) -> dict[str, set[int]]:
        pairs = set()
        elements = self._isi_nodes | self._isi_roles
        for item in lines.items:
            try:
                pairs.add(isi.read_item(item, elements))
            except SemAlignError as error:
                if not marked:
                    self._reject(item, lines.line, error.message)
        if marked:
            inline = {(element, number) for element, numbers in self.markers.items() for number in numbers}
            if lines.items and pairs != inline:
                message = "The alignment line and the ~e markers disagree; the markers were read"
                self.problems.append(Problem(message, lines.line))
            pairs = inline
        groups = isi.numbering_of(pairs, self.sentence, self.graph)
        tokens_of: dict[str, set[int]] = {}
        for element, number in sorted(pairs):
            if number < len(groups):
                self._links.add(len(groups[number]))
                tokens_of.setdefault(element, set()).update(groups[number])
            else:
                item = f"{number}-{self._isi_addresses[element]}"
                self._reject(item, lines.line, f"the sentence has only {len(groups)} tokens, counted from 0")
        return tokens_of

    def _reject(self, item: str, line: int, cause: str) -> None:
        self._links.add(1)
        self._rejected.append(item)
        sentence = self.sentence.text if len(self.sentence.text) < 60 else self.sentence.text[:57] + "…"
        self.problems.append(Problem(f"Alignment {item[:60]} of “{sentence}” was left out: {cause}", line))

    @cached_property
    def _jamr_elements(self) -> dict[str, str]:
        return elements_at(jamr_addresses(self.graph))

    @cached_property
    def _isi_addresses(self) -> dict[str, str]:
        return isi_addresses(self.graph)

    @cached_property
    def _isi_nodes(self) -> dict[str, str]:
        return {a: e for e, a in self._isi_addresses.items() if e in self.graph.node}

    @cached_property
    def _isi_roles(self) -> dict[str, str]:
        return {a: e for e, a in self._isi_addresses.items() if e in self.graph.edge}
