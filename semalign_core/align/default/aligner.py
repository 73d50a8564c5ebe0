"""The default aligner."""

import json
from collections.abc import Iterator
from functools import cache

from semalign_core.align.default.fragments import find_fragments, to_alignment
from semalign_core.align.default.matches import Analysis
from semalign_core.align.default.options import Knowledge
from semalign_core.align.default.relations import find_hidden_subjects, find_reentrancies, find_relations
from semalign_core.align.default.search import Search
from semalign_core.align.default.targets import Category
from semalign_core.model import Layer, Record, in_reading_order
from semalign_core.paths import RESOURCES
from semalign_core.text import Language, with_tokens
from semalign_core.text.encoder import Encoder

_LEAST_SIMILARITY = 0.3
WEIGHTS_FILE = RESOURCES / "aligner" / "weights.json"


@cache
def shipped_weights() -> dict[str, float]:
    """Return the weights that come with the package, by feature."""
    return dict(json.loads(WEIGHTS_FILE.read_text("utf-8")))


class DefaultAligner:
    """Proposes links from spelling, word lists and position, with a fitted log-linear model."""

    name = "semalign"

    def __init__(self, language: Language, knowledge: Knowledge | None = None, encoder: Encoder | None = None) -> None:
        self.language, self.encoder = language, encoder
        self.knowledge = knowledge or Knowledge(shipped_weights())

    def prepare(self, record: Record) -> Record:
        return with_tokens(record, self.language)

    def align_batch(self, records: list[Record]) -> Iterator[Layer]:
        """Learn co-occurrences from these records, on top of earlier batches, and then align them."""
        return map(self._layer, self.observe(records))

    def observe(self, records: list[Record]) -> list[Analysis]:
        """Count the records' co-occurrences, and return each one's targets and matches."""
        self.knowledge.cooccurrence.forget_rare()
        analyses = [Analysis(record, self.language) for record in records]
        for analysis in analyses:
            self.knowledge.cooccurrence.add(analysis.unexplained, analysis.unclaimed_lemmas())
        if self.encoder:
            self._compare_meanings(analyses, self.encoder)
        return analyses

    def _compare_meanings(self, analyses: list[Analysis], encoder: Encoder) -> None:
        """Store the similarity of each concept that no spelling explains to the words close to it in meaning."""
        pairs = {
            (target.key, analysis.tokens.forms[index])
            for analysis in analyses
            for target in analysis.targets
            if target.key in analysis.unexplained and target.category is not Category.FRAME
            for index in analysis.tokens.content_words
        }
        vectors = encoder.vectors(word for pair in pairs for word in pair)
        for concept, word in pairs:
            if (similarity := float(vectors[concept] @ vectors[word])) > _LEAST_SIMILARITY:
                self.knowledge.similarity[concept, word] = round(similarity, 3)

    def align(self, record: Record) -> Layer:
        """Align one tokenised record with what is known so far."""
        return self._layer(Analysis(record, self.language))

    def _layer(self, analysis: Analysis) -> Layer:
        search = Search(analysis, self.knowledge)
        links = [to_alignment(fragment, search) for fragment in find_fragments(search)]
        if not analysis.record.graph.is_drg:  # SBN has no place for these
            taken = {token for link in links for token in link.tokens}
            links += find_hidden_subjects(search)
            links += find_relations(search, analysis.record.graph, taken)
            links += find_reentrancies(search, taken)
        return Layer(in_reading_order(links), self.name, tags=(("encoder", self.encoder.name),) if self.encoder else ())
