"""Append decisions, and keep the current states and the tallies in step."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, NamedTuple

from sqlalchemy import Connection, select

from semalign_core.errors import SemAlignError
from semalign_core.formats import jsonl
from semalign_core.record import Record
from semalign_core.store import history
from semalign_core.store.corpora import require_live
from semalign_core.store.counting import Judged, count_all
from semalign_core.store.database import now, put
from semalign_core.store.items import (
    FINAL,
    GOLD,
    PLAIN_FIELDS,
    Action,
    Decision,
    Links,
    Status,
    links_from_text,
    links_to_text,
    record_from_text,
)
from semalign_core.store.names import rows as name_rows
from semalign_core.store.schema import campaigns, decisions, items, states, tallies

REPLACED = "This record is no longer in the corpus, since an import was undone; reload the page"
_LONGEST_UID = 200  # an index holds it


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
        return history.read_decision(connection, repeated, held.record, held.version)
    require_live(connection, corpus_id)
    if decision.version not in (None, held.version):
        decision = history.on_latest(connection, decision, held.record, held.version)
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
    current = history.read_decision(connection, row, record, row.latest) if row.uid else None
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
