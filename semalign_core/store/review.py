"""One annotator's work on one corpus."""

import json
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, exists, func, select

from semalign_core.errors import SemAlignError
from semalign_core.record import Record
from semalign_core.store import batches, deciding, history
from semalign_core.store.corpora import Corpus, clean_name
from semalign_core.store.database import Store
from semalign_core.store.items import Action, Decision, Item, record_from_text
from semalign_core.store.learning import Learner
from semalign_core.store.progress import Progress, progress_in_share, progress_of
from semalign_core.store.queue import Filter, Order, Queue, Scope
from semalign_core.store.schema import assignments, campaigns, decisions, items

_UNDO_DEPTH = 500


class Step(NamedTuple):
    """A decision that can be undone or redone; a batch of them has no item."""

    item_id: int | None
    uid: str


class Review:
    """Someone who has been assigned items works on those alone. With `assigned_only`, so does someone who has none."""

    def __init__(self, store: Store, corpus: Corpus, annotator: str, *, assigned_only: bool = False) -> None:
        self.store, self.corpus, self.annotator = store, corpus, clean_name(annotator, "annotator")
        own = exists().where(assignments.c.corpus_id == corpus.id, assignments.c.annotator == self.annotator)
        with store.reading() as connection:
            self.scope = Scope.ASSIGNED if assigned_only or connection.scalar(select(own)) else Scope.ALL
            self._learner = Learner(connection, corpus, self.annotator)

    def queue(self, order: Order = Order.FILE, wanted: Filter = Filter.ALL) -> Queue:
        if order is not Order.FILE:
            with self.store.reading() as connection:  # how sure a proposal is says something about it
                order = Order.FILE if self.is_blind(connection) else order
        return Queue(self.store, self.corpus, self.annotator, order, wanted, self.scope)

    def is_blind(self, connection: Connection) -> bool:
        """Say whether the proposals are hidden from this annotator."""
        hides = select(campaigns.c.hides_proposals).filter_by(corpus_id=self.corpus.id)
        return self.scope is Scope.ASSIGNED and bool(connection.scalar(hides))

    def is_outside_team(self, connection: Connection) -> bool:
        """Say whether the corpus is shared among others, so that these decisions stay out of the team's gold."""
        is_shared = select(campaigns.c.corpus_id).filter_by(corpus_id=self.corpus.id)
        return self.scope is Scope.ALL and bool(connection.scalar(is_shared))

    def items(self, item_ids: Iterable[int]) -> list[Item]:
        """Load items, with proposals that reflect every decision so far."""
        with self.store.reading() as connection:
            if not (is_blind := self.is_blind(connection)):
                self._learner.catch_up(connection)
            rows = connection.execute(self.queue().select(items, item_ids)).all()
            return [self._item(connection, row, is_blind=is_blind) for row in rows]

    def record(self, item_id: int, version: int | None = None) -> Record:
        with self.store.reading() as connection:
            row = connection.execute(self.queue().select(items, [item_id])).first()
            if row is None:
                raise SemAlignError(self._absence())
            is_latest = version in (None, row.version)
            return record_from_text(row.record) if is_latest else history.earlier_record(connection, item_id, version)

    def versions(self, item_ids: Iterable[int]) -> dict[int, int]:
        with self.store.reading() as connection:
            query = select(items.c.id, items.c.version).where(items.c.id.in_(list(item_ids)))
            return dict(connection.execute(query).all())

    def decide(self, decision: Decision) -> Decision:
        """Commit a decision, and return it as stored."""
        with self.store.writing() as connection:
            if not connection.execute(self.queue().select(items.c.id, [decision.item_id])).first():
                raise SemAlignError(self._absence())
            return deciding.append(connection, self.corpus.id, self.annotator, self._signed(connection, decision))

    def decide_many(self, batch: batches.Batch) -> batches.Outcome:
        return batches.work_off(self.store, self.corpus.id, self.annotator, batch)

    def progress(self) -> Progress:
        count = progress_in_share if self.scope is Scope.ASSIGNED else progress_of
        return count(self.store, self.corpus, self.annotator)

    def decided_since(self, cursor: int | None, among: Iterable[int]) -> tuple[set[int], int]:
        """Return which of these items were decided since the cursor, in any tab, and a new cursor."""
        with self.store.reading() as connection:
            newest = connection.scalar(select(func.max(decisions.c.id)).where(*self._watched_decisions())) or 0
            if cursor is None or cursor == newest:
                return set(), newest
            query = select(decisions.c.item_id).where(*self._watched_decisions(), decisions.c.id > cursor)
            return set(connection.scalars(query.where(decisions.c.item_id.in_(list(among))))), newest

    def undo_and_redo(self) -> tuple[list[Step], list[Step]]:
        """Replay the latest decisions into two stacks, each with its next step last."""
        d = decisions.c
        query = select(d.item_id, d.uid, d.action, d.reverses, d.batch)
        query = query.filter_by(corpus_id=self.corpus.id, annotator=self.annotator, author=self.author)
        query = query.where(~d.stale, d.action != Action.REPAIR, d.batch.is_(None) | (d.batch == d.uid))
        with self.store.reading() as connection:
            rows = connection.execute(query.order_by(d.id.desc()).limit(_UNDO_DEPTH)).all()
        undo: list[Step] = []
        redo: list[Step] = []
        for item_id, uid, action, reverses, batch in reversed(rows):
            step = Step(None if batch else item_id, reverses or uid)
            if action in (Action.UNDO, Action.REDO):
                source, destination = (undo, redo) if action == Action.UNDO else (redo, undo)
                if step in source:
                    source.remove(step)
                destination.append(step)
            else:
                undo.append(step)
                redo.clear()
        return undo, redo

    @property
    def author(self) -> str:
        """Who decides, where that is not the annotator."""
        return ""

    def _watched_decisions(self) -> list[ColumnElement[bool]]:
        return [decisions.c.corpus_id == self.corpus.id, decisions.c.annotator == self.annotator]

    def _signed(self, connection: Connection, decision: Decision) -> Decision:
        return replace(decision, author=self.author)

    def _absence(self) -> str:
        return "This record is no longer assigned to you" if self.scope is Scope.ASSIGNED else deciding.REPLACED

    def _item(self, connection: Connection, row: Any, *, is_blind: bool) -> Item:
        record = record_from_text(row.record)
        past = history.history_of(connection, row.id, self.annotator, record, row.version)
        problems = [message for _, message in json.loads(row.problems or "[]")]
        item = Item(row.id, row.position, row.label, record, "", (), problems, past, row.version)
        if is_blind:
            return item
        proposal = self._learner.proposal(record, row.method, row.proposal)
        return replace(item, method=row.method, proposal=proposal, tags=json.loads(row.method_tags))
