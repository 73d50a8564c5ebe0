"""A stored corpus as something to search, as far as one person may see it."""

import json
import threading
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from sqlalchemy import Connection, func, select

from semalign_core.alignment import Layer
from semalign_core.errors import SemAlignError
from semalign_core.explore.index import Index
from semalign_core.record import Record
from semalign_core.store import history, indexing
from semalign_core.store.corpora import Corpus
from semalign_core.store.database import Store
from semalign_core.store.indexing import PROPOSALS, Kept
from semalign_core.store.items import FINAL, GOLD, links_from_text, record_from_text
from semalign_core.store.queue import Queue
from semalign_core.store.schema import assignments, campaigns, decisions, items, states
from semalign_core.store.team_gold import verdicts

_MOST_KEPT = 12
_MOST_UNSAVED = 200  # sentences that a restart would have to index again


class Source(StrEnum):
    CURRENT = "current"  # the annotator's links, else the stored proposal
    GOLD = "gold"  # the annotator's
    TEAM_GOLD = "team-gold"
    PROPOSALS = "proposals"


OWN_SOURCES = (Source.CURRENT, Source.GOLD)  # the others are for leads


class Reach(NamedTuple):
    """What a `Review` shows someone. A `share` of None is the whole corpus."""

    share: frozenset[int] | None = None
    is_blind: bool = False


@dataclass(frozen=True)
class View:
    """An index, and a way back from its items to their records."""

    queue: Queue
    source: Source
    index: Index
    reach: Reach

    @property
    def corpus(self) -> Corpus:
        return self.queue.corpus

    def record(self, item_id: int) -> Record:
        """Load a record under its label, with the links that were searched as its only layer."""
        if not len(places := np.flatnonzero(self.index.sentences["item"] == item_id)):
            raise SemAlignError("This record is no longer among these sentences; search again")
        decision_id = indexing.decision_of(self.index, places[0])
        with self.queue.store.reading() as connection:
            item = connection.execute(select(items).filter_by(id=item_id)).one()
            record = record_from_text(item.record)
            row = connection.execute(select(decisions).filter_by(id=decision_id)).first()
            decision = history.read_decision(connection, row, record, item.version) if row else None
        if row and decision and decision.links is not None:
            layers = [Layer(decision.links, row.annotator, gold=decision.status in GOLD)]
        elif self.reach.is_blind and self.source in OWN_SOURCES:
            layers = []
        else:
            layers = [Layer(links_from_text(item.proposal, record), item.method)]
        return replace(record, id=item.label, layers=tuple(layers), header=())

    def sentences(self, item_ids: list[int]) -> Iterator[tuple[str, str]]:
        """Yield the label and the text of each of some hits."""
        query = select(items.c.label, items.c.record).order_by(items.c.position)
        with self.queue.store.reading() as connection:
            for label, record in indexing.rows_among(connection, query, items.c.id, item_ids):
                yield label, json.loads(record)["text"]

    def reviewable(self, item_ids: Iterable[int]) -> frozenset[int]:
        """A lead who has a share can look beyond it, but reviews only within it."""
        return frozenset(item_ids) if self.reach.share is None else self.reach.share.intersection(item_ids)

    def send_to_queue(self, item_ids: Iterable[int]) -> None:
        self.queue.pick(self.reviewable(item_ids))


class Explorer:
    """Keeps the indexes last used in memory. Threads can share one."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._kept: dict[tuple[str, str], Kept] = {}
        self._lock = threading.Lock()
        self._combined = lru_cache(maxsize=6)(_combine)

    def view(
        self, corpus: Corpus, annotator: str, source: Source = Source.CURRENT, *, is_lead: bool, to_count: bool = False
    ) -> View:
        """Return the corpus as it is now. The same index comes back for as long as nothing has changed.

        `to_count` leaves out the sentences whose links are hidden, which statistics would take for unaligned.
        """
        if corpus.is_names:
            raise SemAlignError(f"{corpus.name} is a names corpus; it has no alignments to explore")
        if not is_lead and source not in OWN_SOURCES:
            raise SemAlignError("Only a lead can explore the team's gold or all proposals")
        owner = FINAL if source is Source.TEAM_GOLD else annotator
        with self._lock:
            with self._store.reading() as connection:
                reach = _reach(connection, corpus, annotator, is_lead=is_lead)
                proposed = indexing.with_proposals(connection, corpus, self._take(connection, corpus, PROPOSALS))
                decided = None if source is Source.PROPOSALS else self._decided(connection, corpus, owner, proposed)
            self._keep(corpus, PROPOSALS, proposed, most_unsaved=0)
            index = proposed.index
            if decided is not None:
                self._keep(corpus, owner, decided, _MOST_UNSAVED)
                limits = reach if source in OWN_SOURCES else Reach()
                beneath = index if source is Source.CURRENT else None
                index = self._combined(beneath, decided.index, limits, to_count and limits.is_blind)
        return View(Queue(self._store, corpus, annotator), source, index, reach)

    def _decided(self, connection: Connection, corpus: Corpus, owner: str, proposed: Kept) -> Kept:
        kept, moment = self._take(connection, corpus, owner), (proposed.revision, _moment(connection, corpus, owner))
        if kept.moment == moment:
            return kept
        chosen = _decisions_of(connection, corpus, owner)
        return replace(indexing.with_decisions(connection, corpus, kept, chosen, proposed.index), moment=moment)

    def _take(self, connection: Connection, corpus: Corpus, owner: str) -> Kept:
        kept = self._kept.pop((corpus.uid, owner), None)
        if kept is None or (owner == PROPOSALS and indexing.saved_revision(connection, corpus) > kept.revision):
            return indexing.load(connection, corpus, owner)
        return kept

    def _keep(self, corpus: Corpus, owner: str, kept: Kept, most_unsaved: int) -> None:
        is_due = kept.unsaved > most_unsaved
        self._kept[corpus.uid, owner] = indexing.save(self._store, corpus, owner, kept) if is_due else kept
        if len(self._kept) > _MOST_KEPT:
            del self._kept[next(iter(self._kept))]


def _reach(connection: Connection, corpus: Corpus, annotator: str, *, is_lead: bool) -> Reach:
    assigned = select(assignments.c.item_id).filter_by(corpus_id=corpus.id, annotator=annotator)
    share = frozenset(connection.scalars(assigned).all())
    if is_lead and not share:
        return Reach()
    return Reach(share, bool(connection.scalar(select(campaigns.c.hides_proposals).filter_by(corpus_id=corpus.id))))


def _moment(connection: Connection, corpus: Corpus, owner: str) -> object:
    """Return what changes whenever `_decisions_of` may: the newest decision, and for team gold the shares too."""
    newest = select(func.max(decisions.c.id)).filter_by(corpus_id=corpus.id)
    if owner != FINAL:
        return connection.scalar(newest.filter_by(annotator=owner))
    shares = select(assignments.c.item_id, assignments.c.annotator).filter_by(corpus_id=corpus.id)
    return connection.scalar(newest), hash(frozenset(connection.execute(shares)))


def _decisions_of(connection: Connection, corpus: Corpus, owner: str) -> dict[int, int]:
    if owner == FINAL:
        return {item: v.decision_id for item, v in verdicts(connection, corpus).items() if v.decision_id is not None}
    query = select(states.c.item_id, states.c.decision_id).filter_by(corpus_id=corpus.id, annotator=owner)
    return dict(connection.execute(query).all())


def _combine(proposed: Index | None, decided: Index, reach: Reach, only_decided: bool) -> Index:
    """Lay the decisions that have links over the proposals; without those, keep the gold."""
    if proposed is None:
        index = decided.only(decided.sentences["is_gold"])
    elif only_decided:
        index = decided.only(decided.sentences["is_decided"])
    else:
        beneath = proposed.without_links() if reach.is_blind else proposed
        index = beneath.updated(decided.only(decided.sentences["is_decided"]))
    return index if reach.share is None else index.only(np.isin(index.sentences["item"], list(reach.share)))
