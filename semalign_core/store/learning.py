"""Proposals that follow one annotator's decisions."""

import json

from sqlalchemy import Connection, select

from semalign_core.align.default.aligner import DefaultAligner
from semalign_core.align.default.experience import Lesson
from semalign_core.record import Record
from semalign_core.store.corpora import Corpus
from semalign_core.store.items import GOLD, Links, links_from_text, record_from_text
from semalign_core.store.schema import decisions, items, knowledge, states
from semalign_core.text.language import load_language

_MOST_DECISIONS = 2000  # read on opening, so that a long campaign opens as fast as a short one


class Learner:
    def __init__(self, connection: Connection, corpus: Corpus, annotator: str) -> None:
        self._corpus, self._annotator = corpus, annotator
        self._aligner = DefaultAligner(load_language(corpus.language))
        if learnt := connection.scalar(select(knowledge.c.learnt).filter_by(corpus_id=corpus.id)):
            self._aligner.knowledge.load_corpus_data(json.loads(learnt))
        self._taught_by: dict[int, list[Lesson]] = {}
        self._newest = 0

    def catch_up(self, connection: Connection) -> None:
        """Learn from the gold decided since the last call, and unlearn what has been undone."""
        if self._corpus.is_names:
            return
        query = (
            select(
                states.c.item_id,
                states.c.decision_id,
                states.c.status,
                decisions.c.links,
                decisions.c.shown,
                items.c.record,
            )
            .join(decisions, decisions.c.id == states.c.decision_id)
            .join(items, items.c.id == states.c.item_id)
            .where(states.c.corpus_id == self._corpus.id, states.c.annotator == self._annotator)
            .where(states.c.decision_id > self._newest)
        )
        lessons = self._aligner.knowledge.lessons
        for row in connection.execute(query.order_by(states.c.decision_id.desc()).limit(_MOST_DECISIONS)):
            self._newest = max(self._newest, row.decision_id)
            lessons.add(self._taught_by.pop(row.item_id, ()), -1)
            if row.status in GOLD:
                record = record_from_text(row.record)
                shown, decided = links_from_text(row.shown, record), links_from_text(row.links, record)
                self._taught_by[row.item_id] = self._aligner.lessons(record, shown, decided)
                lessons.add(self._taught_by[row.item_id])

    def proposal(self, record: Record, method: str, stored: str) -> Links:
        """Return the stored proposal, or a new one where a correction concerns this graph."""
        if not self._corpus.is_names and method == DefaultAligner.name and self._aligner.was_corrected_on(record):
            return self._aligner.align(record).alignments
        return links_from_text(stored, record)
