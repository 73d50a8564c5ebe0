"""String rules in the manner of JAMR (Flanigan et al. 2014); with word vectors, of TAMR (Liu et al. 2018)."""

import re
from collections.abc import Callable, Iterator

from rapidfuzz.distance import Prefix

from semalign_core.align import amr
from semalign_core.align.greedy import GreedyLinks
from semalign_core.model import Layer, Record
from semalign_core.text import morphology_of
from semalign_core.text.lemmatisers import Lemmatiser
from semalign_core.text.numbers import month_numbers
from semalign_core.text.vectors import WordVectors

_SHORTEST_PREFIX = 4
_LEAST_COSINE = 0.7
# An unaligned concept that fits the first pattern joins its child under a role that fits the second.
_JOINS = [
    (re.compile(concept), re.compile(role))
    for concept, role in (
        (".*", ":name"),
        (".*-quantity", ":unit"),
        ("have-(org|rel)-role", ":ARG2"),
        ("person|pessoa|thing|coisa|government-organization", ":.*-of"),
    )
]


class RuleAligner:
    """Links nodes by a fixed order of string rules, and then by vectors if it has them."""

    name = "rules"

    def __init__(self, lemmatiser: Lemmatiser, vectors: WordVectors | None = None) -> None:
        self.lemmatiser, self.vectors = lemmatiser, vectors
        self.language, self.prepare = lemmatiser.language, lemmatiser.with_tokens
        self._morphology = morphology_of(self.language)

    def align_batch(self, records: list[Record]) -> Iterator[Layer]:
        lemmas = self.lemmatiser.lemmas([record.sentence for record in records])
        tags = {"lemmas": self.lemmatiser.name}
        if self.vectors:
            labels = {amr.spelling(node.label) for record in records for node in record.graph.nodes}
            self.vectors.prepare(labels.union(*lemmas))
            tags["vectors"] = self.vectors.name
        for record, row in zip(records, lemmas, strict=True):
            yield self._align(GreedyLinks(record, row)).to_layer(self.name, tags)

    def _align(self, links: GreedyLinks) -> GreedyLinks:
        def shared_start(spelled: str, index: int) -> float:
            shared = Prefix.similarity(spelled, links.forms[index])
            return shared if shared >= _SHORTEST_PREFIX else 0

        def same_stem(spelled: str, index: int) -> float:
            return self._morphology.word(spelled).stem == self._morphology.word(links.forms[index]).stem

        def closeness(spelled: str, index: int) -> float:
            cosine = self.vectors.cosine(spelled, links.lemmas[index]) if self.vectors else 0
            return cosine if cosine > _LEAST_COSINE else 0

        _names(links, None, 0.95, "spells the name")
        _names(links, _SHORTEST_PREFIX, 0.8, "begins like the name")
        self._dates(links)
        links.link_listed("-", self.language, "is a negation")
        _concepts(links, lambda spelled, i: spelled in (links.forms[i], links.lemmas[i]), 0.95, "is a form of")
        _concepts(links, shared_start, 0.8, "begins like")
        if self.vectors:
            _concepts(links, same_stem, 0.7, "has the stem of")
            _concepts(links, closeness, 0.6, "is close in meaning to")
        self._joins(links)
        return links

    def _dates(self, links: GreedyLinks) -> None:
        months = month_numbers(self.language)
        values = [str(months.get(form, form)).lstrip("0") for form in links.forms]
        for date in [node for node, spelled in links.free_nodes() if spelled == "date-entity"]:
            parts = [child for role, child in links.children(date) if role in (":day", ":month", ":year")]
            found = [index for index in links.free_tokens() if values[index] in [part.label for part in parts]]
            if parts and len(found) >= len(parts) and found[len(parts) - 1] - found[0] < 2 * len(parts):
                links.link([date, *parts], range(found[0], found[len(parts) - 1] + 1), 0.9, "gives the date")

    def _joins(self, links: GreedyLinks) -> None:
        for concept, role in _JOINS:
            for node, spelled in links.free_nodes():
                for child_role, child in links.children(node) if concept.fullmatch(spelled) else ():
                    if role.fullmatch(child_role):
                        links.join(node, child)
        affixes = self._morphology.affixes
        for node, spelled in links.free_nodes():
            edge = links.graph.incoming.get(node.id)
            if edge and (span := links.span_of.get(edge.source)):
                word = links.forms[span.start]
                is_negated = spelled == "-" and word.startswith(affixes("negative_prefixes"))
                if is_negated or (edge.role == ":degree" and word.endswith(affixes("degree"))):
                    links.join(node, links.graph.node[edge.source])


def _names(links: GreedyLinks, letters: int | None, confidence: float, reason: str) -> None:
    for nodes, words in links.names():
        for span in links.free_spans(len(words)):
            if all(links.forms[index][:letters] == word[:letters] for index, word in zip(span, words, strict=True)):
                links.link(nodes, span, confidence, reason)


def _concepts(links: GreedyLinks, fit: Callable[[str, int], float], confidence: float, reason: str) -> None:
    """Give each concept, in written order, the first of the free words that fit it best."""
    for node, spelled in links.free_nodes():
        best, before = max(((fit(spelled, index), -index) for index in links.free_tokens()), default=(0, 0))
        if best and spelled != "-":
            links.link([node], range(-before, 1 - before), confidence, f"{reason} {node.label}")
