"""The default aligner."""

import json
from collections.abc import Iterable, Iterator
from functools import cache

from semalign_core.align.default.experience import Lesson, find_lessons
from semalign_core.align.default.fragments import find_fragments, to_alignment
from semalign_core.align.default.hidden_subjects import find_hidden_subjects
from semalign_core.align.default.reentrancies import find_reentrancies
from semalign_core.align.default.relations import find_relations
from semalign_core.align.default.search import Analysis, Knowledge, Search
from semalign_core.align.default.spelling import spelling_of
from semalign_core.align.default.targets import Target, find_targets
from semalign_core.align.default.tokens import Tokens
from semalign_core.alignment import Alignment, Layer, in_reading_order
from semalign_core.paths import RESOURCES
from semalign_core.record import Record
from semalign_core.text.language import Language
from semalign_core.text.tokeniser import with_tokens

WEIGHTS_FILE = RESOURCES / "aligner" / "weights.json"


@cache
def shipped_weights() -> dict[str, float]:
    return dict(json.loads(WEIGHTS_FILE.read_text("utf-8")))


class DefaultAligner:
    name = "semalign"

    def __init__(self, language: Language, knowledge: Knowledge | None = None) -> None:
        self.language = language
        self.knowledge = knowledge or Knowledge(shipped_weights())

    def prepare(self, record: Record) -> Record:
        return with_tokens(record, self.language)

    def align_batch(self, records: list[Record]) -> Iterator[Layer]:
        """Learn co-occurrences from these records, on top of earlier batches, and then align them."""
        return map(self._layer, self.observe(records))

    def observe(self, records: list[Record]) -> list[Analysis]:
        self.knowledge.cooccurrence.forget_rare()
        analyses = [Analysis(record, self.language) for record in records]
        for analysis in analyses:
            self.knowledge.cooccurrence.add(*analysis.leftovers())
        return analyses

    def align(self, record: Record) -> Layer:
        """Align one tokenised record with what is known so far."""
        return self._layer(Analysis(record, self.language))

    def lessons(self, record: Record, shown: Iterable[Alignment], decided: Iterable[Alignment]) -> list[Lesson]:
        """Say what a decision teaches; `knowledge.lessons.add` takes it in."""
        return find_lessons(self._targets(record), Tokens(record.sentence, self.language), shown, decided)

    def was_corrected_on(self, record: Record) -> bool:
        """Say whether any correction so far concerns a concept of this graph."""
        lessons = self.knowledge.lessons
        return bool(lessons) and any(lessons.about(target.key) for target in self._targets(record))

    def _targets(self, record: Record) -> list[Target]:
        return find_targets(record.graph, spelling_of(self.language).pronouns)

    def _layer(self, analysis: Analysis) -> Layer:
        search = Search(analysis, self.knowledge)
        links = [to_alignment(fragment, search) for fragment in find_fragments(search)]
        taken = {token for link in links for token in link.tokens}
        links += find_hidden_subjects(search)
        links += find_relations(search, analysis.record.graph, taken)
        links += find_reentrancies(search, taken)
        return Layer(in_reading_order(links), self.name)
