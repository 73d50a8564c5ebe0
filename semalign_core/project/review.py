"""One annotator's work on one corpus: its items, progress, and proposals that follow their decisions."""

import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, exists, func, select

from semalign_core.align.default.aligner import DefaultAligner
from semalign_core.align.default.online import Lesson
from semalign_core.errors import SemAlignError
from semalign_core.model.decision import FINAL, GOLD, Action, Decision, Item, Links, Status
from semalign_core.model.record import Record
from semalign_core.project.corpora import Corpus, clean_name
from semalign_core.project.decisions import FAULT, REPLACED, Batch, BatchResult, append, work_off
from semalign_core.project.queue import Filter, Order, Queue, Scope
from semalign_core.project.versions import earlier_record, history_of
from semalign_core.score.metrics import Counts
from semalign_core.store.database import Store
from semalign_core.store.rows import links_from_text, record_from_text
from semalign_core.store.schema import assignments, campaigns, decisions, items, knowledge, states, tallies
from semalign_core.text.language import load_language

_MOST_DECISIONS = 2000  # read on opening, so that a long campaign opens as fast as a short one
_UNDO_DEPTH = 500


@dataclass(frozen=True)
class Progress:
    tally: Counter[str] = field(default_factory=Counter)

    @property
    def statuses(self) -> Counter[Status]:
        """Count the items by status, without those still to do."""
        return +Counter[Status]({status: self.tally[status] for status in Status if status is not Status.TODO})

    @property
    def gold_count(self) -> int:
        return sum(self.tally[status] for status in GOLD)

    @property
    def faults(self) -> dict[str, int]:
        """Count the corrected names by their kind of error, the commonest first."""
        return {name.removeprefix(FAULT): n for name, n in self.tally.most_common() if name.startswith(FAULT)}

    @property
    def seconds_per_item(self) -> float:
        looked_at = self.statuses.total() - self.tally[Status.UNSEEN]
        return self.tally["milliseconds"] / 1000 / looked_at if looked_at else 0.0

    def counts(self, metric: str) -> Counts:
        """Score the proposals by `span` or `link`, or in a names corpus by `name` or `smatch2`."""
        return Counts(*(self.tally[f"{metric}_{side}"] for side in Counts._fields))


def progress_of(store: Store, corpus: Corpus, annotator: str) -> Progress:
    with store.reading() as connection:
        counts = connection.scalar(select(tallies.c.counts).filter_by(corpus_id=corpus.id, annotator=annotator))
    return Progress(Counter(json.loads(counts or "{}")))


def progress_in_share(store: Store, corpus: Corpus, annotator: str) -> Progress:
    """Return someone's progress without the records that they began and that have since gone to others.

    Those are only ever edited or skipped ones, since a finished record stays in its annotator's share.
    """
    is_own = exists().where(assignments.c.item_id == states.c.item_id, assignments.c.annotator == annotator)
    query = select(states.c.status, func.count()).filter_by(corpus_id=corpus.id, annotator=annotator)
    query = query.where(states.c.status.in_((Status.DRAFT, Status.SKIPPED)), ~is_own).group_by(states.c.status)
    with store.one_snapshot(), store.reading() as connection:
        progress = progress_of(store, corpus, annotator)
        progress.tally.subtract(dict(connection.execute(query).all()))
    return progress


def progress_by_annotator(store: Store, corpus: Corpus) -> dict[str, Progress]:
    """List the people who have decisions in a corpus."""
    query = select(tallies).where(tallies.c.corpus_id == corpus.id, tallies.c.annotator != FINAL)
    with store.reading() as connection:
        found = {row.annotator: Progress(Counter(json.loads(row.counts))) for row in connection.execute(query)}
    return {name: found[name] for name in sorted(found) if found[name].statuses}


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
            return record_from_text(row.record) if is_latest else earlier_record(connection, item_id, version)

    def versions(self, item_ids: Iterable[int]) -> dict[int, int]:
        with self.store.reading() as connection:
            query = select(items.c.id, items.c.version).where(items.c.id.in_(list(item_ids)))
            return dict(connection.execute(query).all())

    def decide(self, decision: Decision) -> Decision:
        """Commit a decision, and return it as stored."""
        with self.store.writing() as connection:
            if not connection.execute(self.queue().select(items.c.id, [decision.item_id])).first():
                raise SemAlignError(self._absence())
            return append(connection, self.corpus.id, self.annotator, self._signed(connection, decision))

    def decide_many(self, batch: Batch) -> BatchResult:
        return work_off(self.store, self.corpus.id, self.annotator, batch)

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
        return "This record is no longer assigned to you" if self.scope is Scope.ASSIGNED else REPLACED

    def _item(self, connection: Connection, row: Any, *, is_blind: bool) -> Item:
        record = record_from_text(row.record)
        past = history_of(connection, row.id, self.annotator, record, row.version)
        problems = [message for _, message in json.loads(row.problems or "[]")]
        item = Item(row.id, row.position, row.label, record, "", (), problems, past, row.version)
        if is_blind:
            return item
        proposal = self._learner.proposal(record, row.method, row.proposal)
        return replace(item, method=row.method, proposal=proposal, tags=json.loads(row.method_tags))
