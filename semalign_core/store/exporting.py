"""Read a corpus back out, with one annotator's gold or the team's."""

import json
from collections.abc import Callable, Iterator
from dataclasses import replace
from enum import StrEnum
from functools import partial
from itertools import chain
from typing import Any, NamedTuple, TypeVar

from sqlalchemy import Connection, select

from semalign_core.alignment import Layer
from semalign_core.errors import SemAlignError
from semalign_core.formats import jsonl, metadata
from semalign_core.parallel import batched, mapped
from semalign_core.record import AnyRecord, Record
from semalign_core.store.corpora import Corpus, clean_name
from semalign_core.store.database import Store, streamed
from semalign_core.store.items import FINAL, FROM_FILE, GOLD, Status, links_from_text
from semalign_core.store.learning import Learner
from semalign_core.store.progress import progress_by_annotator, progress_of
from semalign_core.store.schema import campaigns, decisions, items, states
from semalign_core.store.team_gold import Standing, Verdict, count_standings, verdicts
from semalign_core.wording import counted

BATCH_SIZE, LEAST_BATCHES = 1000, 6
_Made = TypeVar("_Made")
_ITEM = (items.c.id, items.c.label, items.c.record, items.c.method, items.c.method_tags, items.c.proposal)
_DECISION = (decisions.c.status, decisions.c.links, decisions.c.shown, decisions.c.note)


class What(StrEnum):
    GOLD = "gold"  # accepted items only
    CURRENT = "current"  # every record: its decision, else its proposal


class Decided(NamedTuple):
    """An item's row, and its decision's if it has one. Gold of the team has a `verdict`."""

    item: Any
    decision: Any
    by: str
    verdict: Verdict | None = None

    @property
    def is_gold(self) -> bool:
        return self.decision is not None and self.decision.status in GOLD


def is_team_work(store: Store, corpus: Corpus) -> bool:
    with store.reading() as connection:
        is_shared = connection.execute(select(campaigns.c.corpus_id).filter_by(corpus_id=corpus.id)).first()
    is_adjudicated = bool(progress_of(store, corpus, FINAL).statuses)
    return bool(is_shared) or is_adjudicated or len(progress_by_annotator(store, corpus)) > 1


def choose_annotator(store: Store, corpus: Corpus, name: str = "", *, settled_only: bool = False) -> str:
    """Check a name, or find whose gold there is: the only annotator's, or `FINAL` for the team's.

    One of several is never picked silently, and neither are disputed items left out.
    """
    known = list(progress_by_annotator(store, corpus))
    if name:
        if known and clean_name(name, "annotator") not in known:
            raise SemAlignError(f"{name} has no decisions in {corpus.name}. Annotators: {', '.join(known)}")
        return clean_name(name, "annotator")
    if not is_team_work(store, corpus):
        return next(iter(known), "")
    if not settled_only and (disputed := count_standings(store, corpus)[Standing.DISPUTED]):
        raise SemAlignError(
            f"{corpus.name} has {counted(disputed, 'record')} that its annotators ({', '.join(known)}) dispute or "
            "have flagged. Adjudicate on the Agreement page, leave them out with --settled-only, "
            "or choose one with --annotator"
        )
    return FINAL


def export_records(store: Store, corpus: Corpus, annotator: str, what: What) -> Iterator[AnyRecord]:
    """Yield records in file order, from one snapshot."""
    return chain.from_iterable(export_in_batches(store, corpus, annotator, what, list))


def export_in_batches(
    store: Store,
    corpus: Corpus,
    annotator: str,
    what: What,
    finish: Callable[[Iterator[AnyRecord]], _Made],
    processes: int = 1,
) -> Iterator[_Made]:
    """Yield what `finish` makes of each batch of those records."""
    with store.reading() as connection:
        learner = Learner(connection, corpus, annotator) if what is What.CURRENT and annotator != FINAL else None
        if learner:
            learner.catch_up(connection)
        batches = batched(decided_items(connection, corpus, annotator, what), BATCH_SIZE)
        yield from mapped(partial(_exported, learner, finish), batches, processes, least=LEAST_BATCHES)


def decided_items(connection: Connection, corpus: Corpus, annotator: str, what: What) -> Iterator[Decided]:
    query = select(*_ITEM).where(items.c.corpus_id == corpus.id).order_by(items.c.position)
    if annotator == FINAL:
        found = _team_decisions(connection, corpus, query)
    else:
        own = (states.c.item_id == items.c.id) & (states.c.annotator == annotator)
        query = query.outerjoin(states, own).outerjoin(decisions, decisions.c.id == states.c.decision_id)
        query = query.where(states.c.status.in_(GOLD)) if what is What.GOLD else query
        rows = streamed(connection, query.add_columns(*_DECISION))
        found = (Decided(row, row if row.status else None, annotator) for row in rows)
    return (decided for decided in found if what is What.CURRENT or decided.is_gold)


def _team_decisions(connection: Connection, corpus: Corpus, item_query: Any) -> Iterator[Decided]:
    judged = verdicts(connection, corpus)
    for batch in batched(streamed(connection, item_query), BATCH_SIZE):
        found = [(item, judged.get(item.id)) for item in batch]
        wanted = [verdict.decision_id for _, verdict in found if verdict and verdict.decision_id]
        rows = connection.execute(select(decisions.c.id, *_DECISION).where(decisions.c.id.in_(wanted)))
        gold = {row.id: row for row in rows}
        for item, verdict in found:
            if verdict and verdict.decision_id:
                by = verdict.adjudicator or ", ".join(verdict.annotators)
                yield Decided(item, gold[verdict.decision_id], by, verdict)
            else:
                yield Decided(item, None, "", verdict)


def _exported(learner: Learner | None, finish: Callable[[Iterator[AnyRecord]], _Made], batch: list[Decided]) -> _Made:
    found = ((jsonl.read_record(decided.item.record), decided) for decided in batch)
    return finish(_current(r, decided, learner) if isinstance(r, Record) else r for r, decided in found)


def _current(record: Record, decided: Decided, learner: Learner | None) -> Record:
    item, decision, by, verdict = decided
    layers = record.layers
    if decision and decision.links is not None:
        links = links_from_text(decision.links, record)
        tags: tuple[tuple[str, str], ...] = ()
        if verdict:
            tags = (("decided", verdict.standing), ("annotated-by", ", ".join(verdict.annotators) or by))
        if verdict and not verdict.adjudicator:
            reason = f"Agreed by {by}" if verdict.standing is Standing.UNANIMOUS else f"Accepted by {by}"
            links = tuple(replace(link, confidence=None, reason=reason) for link in links)
        layers = (Layer(links, by, decided.is_gold, tags),)
    elif item.method != FROM_FILE:
        tags = tuple(json.loads(item.method_tags).items())
        stored = item.proposal
        links = learner.proposal(record, item.method, stored) if learner else links_from_text(stored, record)
        layers = (*(layer for layer in layers if layer.gold), Layer(links, item.method, tags=tags))
    header = record.header
    if decision and decision.status != Status.TODO:  # the annotator's word stands in place of the file's
        header = tuple(line for line in header if not line.startswith("# ::note "))
        header += (metadata.comment([("note", decision.note)]),) if decision.note else ()
        layers = tuple(replace(layer, gold=decided.is_gold) for layer in layers)
    return replace(record, id=record.id or item.label, layers=layers, header=header)
