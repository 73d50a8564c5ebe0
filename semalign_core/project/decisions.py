"""Append decisions, singly or in batches, and keep the current states and the tallies in step.

A batch is worked off in slices, each a transaction of its own, so that it keeps nobody else waiting. Items are taken in
the order of their ids, so a batch that is sent again goes on where it stopped.
"""

import hashlib
import json
import time
import uuid
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any, NamedTuple

from sqlalchemy import Connection, func, select

from semalign_core.errors import SemAlignError
from semalign_core.formats import jsonl
from semalign_core.formats.sbn.entries import read_entry
from semalign_core.model.decision import FINAL, GOLD, PLAIN_FIELDS, Action, Decision, Links, Status
from semalign_core.model.record import Record
from semalign_core.project.corpora import require_live
from semalign_core.project.names import rows as name_rows
from semalign_core.project.versions import (
    BY_HAND,
    Cause,
    Outcome,
    Stored,
    fits_alike,
    history_of,
    on_latest,
    outcomes,
    read_decision,
)
from semalign_core.score.alignments import count
from semalign_core.score.drs import score_drs
from semalign_core.score.metrics import Counts
from semalign_core.store.database import Store, now, put
from semalign_core.store.rows import links_from_text, links_to_text, record_from_text
from semalign_core.store.schema import campaigns, decisions, items, states, tallies, versions

FAULT = "fault:"
REPLACED = "This record is no longer in the corpus, since an import was undone; reload the page"
_LONGEST_UID = 200  # an index holds it
_SLICE = 200
_SECONDS_AT_A_TIME = 0.7
Row = dict[str, Any]


class Judged(NamedTuple):
    record: Record
    status: Status
    links: Links
    proposal: Links


def count_all(judged: list[Judged]) -> list[Counter[str]]:
    """Count each item's status, and score its proposal if someone has looked at it and made it gold."""
    tallies = [Counter({str(item.status): 1}) for item in judged]
    names = []
    for item, tally in zip(judged, tallies, strict=True):
        if item.status not in (Status.ACCEPTED, Status.CHANGED):
            continue
        if name_rows.is_row(item.record):
            names.append((item, tally))
            _add(tally, "name", Counts.of(set(item.links), set(item.proposal)))
            tally.update(FAULT + name.fault for name in name_rows.corrections(item.record, item.links, item.proposal))
        else:
            for metric in ("span", "link"):
                _add(tally, metric, count(metric, item.links, item.proposal, item.record.graph))
    if names:
        gold = [read_entry(name_rows.chinese_drs(item.record, item.links, mend=True)) for item, _ in names]
        proposed = [read_entry(name_rows.chinese_drs(item.record, item.proposal)) for item, _ in names]
        for (_, tally), counts in zip(names, score_drs(gold, proposed, ["smatch2"]).counts["smatch2"], strict=True):
            _add(tally, "smatch2", counts)
    return tallies


def _add(tally: Counter[str], metric: str, counts: Counts) -> None:
    tally.update({f"{metric}_{side}": number for side, number in counts._asdict().items()})


class Held(NamedTuple):
    """An item as it stands for one annotator, with what its state adds to their tally."""

    id: int
    record: Record
    version: int
    proposal: Links
    current: Decision | None
    counts: dict[str, int]


def hold(connection: Connection, corpus_id: int, annotator: str, item_ids: Iterable[int]) -> list[Held]:
    item = (items.c.id.label("held"), items.c.record, items.c.version.label("latest"), items.c.proposal)
    query = (
        select(*item, states.c.counts, decisions)
        .select_from(items)
        .outerjoin(states, (states.c.item_id == items.c.id) & (states.c.annotator == annotator))
        .outerjoin(decisions, decisions.c.id == states.c.decision_id)
        .where(items.c.id.in_(list(item_ids)))
        .add_columns(items.c.corpus_id.label("owner"))
    )
    rows = connection.execute(query.order_by(items.c.id)).all()
    return [_held(connection, row) for row in rows if row.owner == corpus_id]


def append(connection: Connection, corpus_id: int, annotator: str, decision: Decision) -> Decision:
    """Store a decision unless it is there already, and return it as stored."""
    held = next(iter(hold(connection, corpus_id, annotator, [decision.item_id])), None)
    if held is None:
        raise SemAlignError(REPLACED)
    if repeated := connection.execute(select(decisions).where(decisions.c.uid == decision.uid)).first():
        if (repeated.item_id, repeated.annotator) != (held.id, annotator):
            raise SemAlignError("Another decision has this id")
        return read_decision(connection, repeated, held.record, held.version)
    require_live(connection, corpus_id)
    if decision.version not in (None, held.version):
        decision = on_latest(connection, decision, held.record, held.version)
    return append_all(connection, corpus_id, annotator, [(held, decision)])[0]


def append_all(
    connection: Connection, corpus_id: int, annotator: str, made: list[tuple[Held, Decision]]
) -> list[Decision]:
    """Store new decisions, one an item, each on its record's latest version."""
    if not made:
        return []
    made = [(held, _checked(connection, decision, held)) for held, decision in made]
    owner = {"corpus_id": corpus_id, "annotator": annotator}
    connection.execute(decisions.insert(), [owner | _row(decision) for _, decision in made])
    inserted = select(decisions.c.item_id, decisions.c.id).where(decisions.c.uid.in_([d.uid for _, d in made]))
    decision_ids = dict(connection.execute(inserted).all())  # SQLite has RETURNING only from 3.35
    fresh = [(held, decision) for held, decision in made if not decision.stale]
    tally = Counter(json.loads(connection.scalar(select(tallies.c.counts).filter_by(**owner)) or "{}"))
    tally["milliseconds"] += round(1000 * sum(decision.seconds for _, decision in made))
    new_states = []
    judged = [_judged(connection, corpus_id, annotator, *pair) for pair in fresh]
    for (held, decision), counts in zip(fresh, count_all(judged), strict=True):
        tally.update(counts)
        tally.subtract(held.counts)
        digest = _digest(decision.links or ()) if decision.status in GOLD else None
        state = {"decision_id": decision_ids[held.id], "status": decision.status, "counts": json.dumps(counts)}
        new_states.append(owner | state | {"item_id": held.id, "digest": digest})
    if outdated := [held.id for held, _ in fresh if held.current]:
        connection.execute(states.delete().where(states.c.annotator == annotator, states.c.item_id.in_(outdated)))
    if new_states:
        connection.execute(states.insert(), new_states)
    put(connection, tallies, owner, {"counts": json.dumps(+tally)})
    return [decision for _, decision in made]


def _held(connection: Connection, row: Any) -> Held:
    record = record_from_text(row.record)
    current = read_decision(connection, row, record, row.latest) if row.uid else None
    proposal = links_from_text(row.proposal, record)
    return Held(row.held, record, row.latest, proposal, current, json.loads(row.counts or "{}"))


def _checked(connection: Connection, decision: Decision, held: Held) -> Decision:
    """Refuse links that do not fit the record, tell accepted from changed, and find out a stale tab."""
    if len(decision.uid) > _LONGEST_UID:
        raise SemAlignError(f"A decision's id has at most {_LONGEST_UID} characters")
    record, status = held.record, decision.status
    links, shown = (
        None if given is None else jsonl.read_alignments(jsonl.write_alignments(given), record.sentence, record.graph)
        for given in (decision.links, decision.shown)
    )
    if (links is None) != (shown is None) or (status in GOLD and links is None):
        raise SemAlignError("A decision on links needs both the links and the proposal that was shown")
    name_rows.check_links(record, links or (), is_gold=status in GOLD)
    if status in (Status.ACCEPTED, Status.CHANGED):
        status = Status.ACCEPTED if links == shown else Status.CHANGED
    stale = False
    if current := held.current:
        agrees = (current.status, current.links, current.note) == (status, links, decision.note)
        stale = not agrees and not _builds_on(connection, decision, current)
    return replace(decision, links=links, shown=shown, status=status, stale=stale, made_at=now(), version=held.version)


def _builds_on(connection: Connection, decision: Decision, current: Decision) -> bool:
    """A repair only carries a decision over, so it is in no conflict with a tab that had not heard of it."""
    uid, action, base = current.uid, current.action, current.base
    while uid != decision.base and action == Action.REPAIR and base:
        uid, action, base = connection.execute(
            select(decisions.c.uid, decisions.c.action, decisions.c.base).filter_by(uid=base)
        ).one()
    return uid == decision.base


def _judged(connection: Connection, corpus_id: int, annotator: str, held: Held, decision: Decision) -> Judged:
    """Someone from whom a campaign hid it, or who saw other people's links, judges the stored proposal all the same."""
    proposal, in_campaign = decision.shown or (), select(campaigns.c.corpus_id).filter_by(corpus_id=corpus_id)
    if annotator == FINAL or (decision.shown == () and connection.scalar(in_campaign)):
        proposal = held.proposal
    return Judged(held.record, decision.status, decision.links or (), proposal)


def _row(decision: Decision) -> dict[str, Any]:
    row = {name: getattr(decision, name) for name in (*PLAIN_FIELDS, "action", "status")}
    given = (("links", decision.links), ("shown", decision.shown))
    return row | {name: None if links is None else links_to_text(links) for name, links in given}


def _digest(links: Links) -> str:
    content = [[link.kind, link.tokens, sorted(link.elements), link.spelling] for link in links]
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:32]


Change = Callable[[Connection, Held], Decision | None]


class Batch(NamedTuple):
    """`change` gives an item's new state, or None to leave it alone."""

    uid: str
    item_ids: list[int]
    change: Change


class BatchResult(NamedTuple):
    changed: int
    left: int


def work_off(store: Store, corpus_id: int, annotator: str, batch: Batch) -> BatchResult:
    """Work for a moment; call again until nothing is `left`."""
    own = select(func.count(), func.max(decisions.c.item_id)).filter_by(batch=batch.uid)
    deadline = time.monotonic() + _SECONDS_AT_A_TIME
    waiting = sorted(set(batch.item_ids))
    while True:
        with store.writing() as connection:
            require_live(connection, corpus_id)
            count, last = connection.execute(own).one()
            waiting = [item_id for item_id in waiting if item_id > (last or 0)]
            made: list[tuple[Held, Decision]] = []
            for held in hold(connection, corpus_id, annotator, waiting[:_SLICE]):
                if decision := batch.change(connection, held):
                    uid = f"{batch.uid}:{held.id}" if count or made else batch.uid  # the first stands for them all
                    base = held.current.uid if held.current else None
                    made.append((held, replace(decision, uid=uid, base=base, batch=batch.uid, seconds=0.0)))
            append_all(connection, corpus_id, annotator, made)
        del waiting[:_SLICE]
        if not waiting or (made and time.monotonic() > deadline):
            return BatchResult(count + len(made), len(waiting))


def reversal(store: Store, annotator: str, uid: str, reverses: str, action: Action) -> Batch:
    """Undo or redo a batch, except on items that have been changed since."""
    own = select(decisions).filter_by(annotator=annotator)
    with store.reading() as connection:
        item_ids = list(connection.scalars(own.with_only_columns(decisions.c.item_id).filter_by(batch=reverses)))

    def change(connection: Connection, held: Held) -> Decision | None:
        past = history_of(connection, held.id, annotator, held.record, held.version)
        done = next(decision for decision in past if decision.batch == reverses)
        untouched = Decision("", held.id, action, Status.TODO)
        before = next((decision for decision in past if decision.uid == done.base), untouched)
        expected, wanted = (done, before) if action is Action.UNDO else (before, done)
        current = held.current or untouched
        if (current.status, current.links, current.note) != (expected.status, expected.links, expected.note):
            return None
        return replace(wanted, action=action, reverses=reverses)

    return Batch(uid, item_ids, change)


class Overtaken(SemAlignError):
    """The record has a newer version than the one that was edited."""


def replace_record(
    connection: Connection, corpus_id: int, item: Stored, columns: Row, author: str, cause: Cause
) -> list[Outcome]:
    """Keep the old version, set the item's columns, and remap everyone's decision.

    An import that leaves the tokens and the graph as they are leaves the decisions too.
    """
    if cause in BY_HAND:
        require_live(connection, corpus_id)
    text = connection.scalar(select(items.c.record).filter_by(id=item.id, version=item.version).with_for_update())
    if text is None:
        raise Overtaken("Someone has changed this record meanwhile, so nothing was saved")
    new = jsonl.read_record(columns["record"])
    is_alike = isinstance(item.record, Record) and isinstance(new, Record) and fits_alike(item.record, new)
    carried = outcomes(connection, item, new) if isinstance(new, Record) and (cause in BY_HAND or not is_alike) else []
    held = [hold(connection, corpus_id, outcome.annotator, [item.id])[0] for outcome in carried]
    kept = {"item_id": item.id, "number": item.version, "record": text}
    connection.execute(versions.insert(), kept | {"author": author, "cause": cause, "made_at": now()})
    values = {name: value for name, value in columns.items() if name != "label"} | {"version": item.version + 1}
    connection.execute(items.update().where(items.c.id == item.id).values(values))
    if not isinstance(new, Record):
        return []
    latest: Row = {"record": new, "version": item.version + 1, "proposal": links_from_text(columns["proposal"], new)}
    for earlier, (annotator, before, after, _) in zip(held, carried, strict=True):
        state = (after.status, after.links, after.shown, after.note)
        decision = Decision(uuid.uuid4().hex, item.id, Action.REPAIR, *state, base=before.uid, author=author)
        append_all(connection, corpus_id, annotator, [(earlier._replace(**latest), decision)])
    return carried
