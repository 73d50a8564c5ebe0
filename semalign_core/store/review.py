"""One annotator's work on one corpus."""

import json
from collections.abc import Iterable
from typing import Any, NamedTuple

from sqlalchemy import Connection, func, select

from semalign_core.record import Record
from semalign_core.store import deciding
from semalign_core.store.corpora import Corpus, clean_name
from semalign_core.store.database import Store
from semalign_core.store.items import Action, Decision, Item, decision_from_row, record_from_text
from semalign_core.store.learning import Learner
from semalign_core.store.progress import Progress, progress_by_annotator
from semalign_core.store.schema import decisions, items

_UNDO_DEPTH = 500


class Step(NamedTuple):
    """A decision that can be undone or redone."""

    item_id: int
    uid: str


class Review:
    def __init__(self, store: Store, corpus: Corpus, annotator: str) -> None:
        self.store, self.corpus, self.annotator = store, corpus, clean_name(annotator, "annotator")
        self._own = (decisions.c.corpus_id == corpus.id, decisions.c.annotator == self.annotator)
        with store.reading() as connection:
            self._learner = Learner(connection, corpus, self.annotator)

    def items(self, item_ids: Iterable[int]) -> list[Item]:
        """Load items, with proposals that reflect every decision so far."""
        with self.store.reading() as connection:
            self._learner.catch_up(connection)
            rows = connection.execute(select(items).where(items.c.id.in_(list(item_ids)))).all()
            return [self._item(connection, row) for row in rows if row.corpus_id == self.corpus.id]

    def record(self, item_id: int) -> Record:
        with self.store.reading() as connection:
            return deciding.stored_record(connection, self.corpus.id, item_id)

    def decide(self, decision: Decision) -> Decision:
        """Commit a decision, and return it as stored."""
        with self.store.writing() as connection:
            return deciding.append(connection, self.corpus.id, self.annotator, decision)

    def progress(self) -> Progress:
        return progress_by_annotator(self.store, self.corpus).get(self.annotator, Progress())

    def decided_since(self, cursor: int | None) -> tuple[set[int], int]:
        """Return the items decided since the cursor, in any tab, and a new cursor."""
        with self.store.reading() as connection:
            newest = connection.scalar(select(func.max(decisions.c.id)).where(*self._own)) or 0
            query = select(decisions.c.item_id).where(
                *self._own, decisions.c.id > (newest if cursor is None else cursor)
            )
            return set(connection.scalars(query)), newest

    def undo_and_redo(self) -> tuple[list[Step], list[Step]]:
        """Replay the latest decisions into two stacks, each with its next step last."""
        query = select(decisions.c.item_id, decisions.c.uid, decisions.c.action, decisions.c.reverses)
        query = query.where(*self._own, ~decisions.c.stale).order_by(decisions.c.id.desc()).limit(_UNDO_DEPTH)
        with self.store.reading() as connection:
            rows = connection.execute(query).all()
        undo: list[Step] = []
        redo: list[Step] = []
        for item_id, uid, action, reverses in reversed(rows):
            if action in (Action.UNDO, Action.REDO):
                source, destination = (undo, redo) if action == Action.UNDO else (redo, undo)
                step = Step(item_id, reverses)
                if step in source:
                    source.remove(step)
                destination.append(step)
            else:
                undo.append(Step(item_id, uid))
                redo.clear()
        return undo, redo

    def _item(self, connection: Connection, row: Any) -> Item:
        record = record_from_text(row.record)
        query = select(decisions).filter_by(item_id=row.id, annotator=self.annotator).order_by(decisions.c.id)
        history = [decision_from_row(decision, record) for decision in connection.execute(query)]
        problems = [message for _, message in json.loads(row.problems or "[]")]
        proposal = self._learner.proposal(record, row.method, row.proposal)
        return Item(row.id, row.position, row.label, record, row.method, proposal, problems, history)
