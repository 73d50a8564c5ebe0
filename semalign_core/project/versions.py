"""A record's versions, and the one rule that remaps decisions from one version to another.

`remap` is the one rule, for a decision that is stored when the record changes and for one that arrives afterwards.
"""

import json
from dataclasses import dataclass, replace
from datetime import datetime
from enum import StrEnum
from typing import Any, NamedTuple

from sqlalchemy import Connection, select

from semalign_core.errors import SemAlignError
from semalign_core.formats import jsonl
from semalign_core.model.alignment import in_reading_order
from semalign_core.model.decision import FINAL, GOLD, Action, Decision, Links, Status
from semalign_core.model.record import AnyRecord, Record
from semalign_core.project.names import rows as name_rows
from semalign_core.repair.remap import Change
from semalign_core.store.rows import decision_from_row, record_from_text
from semalign_core.store.schema import decisions, items, states, versions


class Cause(StrEnum):
    REPAIR = "repair"
    RESTORE = "restore"
    IMPORT = "import"
    UNDO = "undo"  # of an import


BY_HAND = (Cause.REPAIR, Cause.RESTORE)


@dataclass(frozen=True)
class Stored:
    id: int
    position: int
    label: str
    version: int
    record: AnyRecord
    method: str
    problems: list[str]


class Version(NamedTuple):
    """A record as it was, and who made it so, why and when. The first came with the corpus, and has no cause."""

    number: int
    record: AnyRecord
    author: str = ""
    cause: Cause | None = None
    made_at: datetime | None = None


def read_stored(connection: Connection, item_id: int) -> Stored:
    return stored_from_row(connection.execute(select(items).filter_by(id=item_id)).one())


def stored_from_row(row: Any) -> Stored:
    problems = [message for _, message in json.loads(row.problems or "[]")]
    return Stored(row.id, row.position, row.label, row.version, jsonl.read_record(row.record), row.method, problems)


def read_versions(connection: Connection, item: Stored) -> list[Version]:
    """List an item's versions from the first to the one given."""
    query = select(versions).filter_by(item_id=item.id).where(versions.c.number < item.version)
    rows = connection.execute(query.order_by(versions.c.number)).all() if item.version else []
    records = [*(jsonl.read_record(row.record) for row in rows), item.record]
    later = (Version(r.number + 1, records[r.number + 1], r.author, Cause(r.cause), r.made_at) for r in rows)
    return [Version(0, records[0]), *later]


class Outcome(NamedTuple):
    """`after` has the links in the new version. It is flagged if there are `doubts`."""

    annotator: str
    before: Decision
    after: Decision
    doubts: tuple[str, ...]


def remap(decision: Decision, change: Change) -> tuple[Decision, tuple[str, ...]]:
    """Return the decision with its links in the new version, and the doubts. Any doubt flags it, and is in its note."""
    if decision.links is None or decision.shown is None or fits_alike(change.old, change.new):
        return decision, ()
    links, doubts = change.follow(decision.links, is_gold=decision.status in GOLD)
    if _has_left_queues(change.new):
        return replace(decision, status=Status.TODO, links=None, shown=None), doubts
    decision = replace(decision, links=links, shown=change.follow(decision.shown).links)
    if doubts:
        note = " ".join(filter(None, [decision.note, "The record has changed.", *(f"{doubt}." for doubt in doubts)]))
        decision = replace(decision, status=Status.FLAGGED, note=note)
    return decision, doubts


def outcomes(connection: Connection, item: Stored, new: Record) -> list[Outcome]:
    """Give one outcome for everyone who has a state on the item."""
    query = select(decisions, states.c.decision_id).where(decisions.c.item_id == item.id, ~decisions.c.stale)
    query = query.join(states, (states.c.item_id == item.id) & (states.c.annotator == decisions.c.annotator))
    histories: dict[str, list[Any]] = {}
    for row in connection.execute(query.where(decisions.c.id <= states.c.decision_id).order_by(decisions.c.id.desc())):
        histories.setdefault(row.annotator, []).append(row)
    if not histories:
        return []
    records = {v.number: v.record for v in read_versions(connection, item) if isinstance(v.record, Record)}
    remapper = _Remapper(records, new)
    carried = [remapper.outcome(name, histories[name]) for name in sorted(histories)]
    decided = {name: history[_own(history)].id for name, history in histories.items()}
    return [_reopened(outcome, carried, decided) if outcome.annotator == FINAL else outcome for outcome in carried]


def fits_alike(one: Record, other: Record) -> bool:
    """Tell whether any link means the same in both."""
    mine, theirs = ((r.sentence.words or r.sentence.text, {*r.graph.nodes}, {*r.graph.edges}) for r in (one, other))
    return mine == theirs


class _Remapper:
    def __init__(self, records: dict[int, Record], new: Record) -> None:
        self._records, self._new = records, new
        self._changes: dict[int, Change] = {}
        self._same = {number for number, record in records.items() if fits_alike(record, new)}

    def outcome(self, annotator: str, history: list[Any]) -> Outcome:
        """`history` runs from the newest decision to the oldest."""
        current, own = self._read(history[0]), _own(history)
        # Someone who has not touched the item since it last stood like this gets back exactly what they had.
        if earlier := next((row for row in history[: own + 1] if row.version in self._same), None):
            return Outcome(annotator, current, self._read(earlier), ())
        if own and current.status is Status.FLAGGED:  # this change may make good what the last one broke
            after, doubts = self._remap(history[own])
            if not doubts:
                return Outcome(annotator, current, after, ())
        after, doubts = self._remap(history[0])
        if _has_left_queues(self._new):
            after = replace(after, status=Status.TODO)
        elif doubts:
            after = replace(after, links=_filled(after.links or (), self._lost(history)))
        return Outcome(annotator, current, after, doubts)

    def _lost(self, history: list[Any]) -> Links:
        """Give the links that someone had when the record last stood like this, and could not have had since."""
        had = next((self._read(row).links for row in history if row.version in self._same), None)
        back = Change(self._new, self._records[history[0].version]) if had else None
        return tuple(link for link in had or () if back and not back.follow([link]).links)

    def _read(self, row: Any) -> Decision:
        return decision_from_row(row, self._records[row.version])

    def _remap(self, row: Any) -> tuple[Decision, tuple[str, ...]]:
        if row.version not in self._changes:
            self._changes[row.version] = Change(self._records[row.version], self._new)
        return remap(self._read(row), self._changes[row.version])


def _has_left_queues(record: Record) -> bool:
    return name_rows.is_row(record) and not name_rows.names_of(record)


def _own(history: list[Any]) -> int:
    """Find the newest decision that a person made."""
    return next((at for at, row in enumerate(history) if row.action != Action.REPAIR), len(history) - 1)


def _reopened(final: Outcome, carried: list[Outcome], decided: dict[str, int]) -> Outcome:
    """Carrying makes every decision new, so an adjudication that someone has since departed from needs a flag."""
    later = (outcome.after for outcome in carried if decided[outcome.annotator] > decided[FINAL])
    if final.after.status not in GOLD or all(d.status not in GOLD or d.links == final.after.links for d in later):
        return final
    doubt = "An annotator has changed their links since this was adjudicated"
    return final._replace(after=replace(final.after, status=Status.FLAGGED, note=f"{doubt}."), doubts=(doubt,))


def _filled(links: Links, earlier: Links) -> Links:
    """Add the earlier links whose tokens and elements are free."""
    taken = {(link.kind, part) for link in links for part in (*link.tokens, *link.elements)}
    free = (link for link in earlier if not any((link.kind, part) in taken for part in (*link.tokens, *link.elements)))
    return in_reading_order([*links, *free])


def history_of(connection: Connection, item_id: int, annotator: str, record: Record, version: int) -> list[Decision]:
    query = select(decisions).filter_by(item_id=item_id, annotator=annotator).order_by(decisions.c.id)
    return [read_decision(connection, row, record, version) for row in connection.execute(query).all()]


def read_decision(connection: Connection, row: Any, record: Record, version: int) -> Decision:
    if row.version == version or row.links is None:
        return replace(decision_from_row(row, record), version=version)
    decision = decision_from_row(row, earlier_record(connection, row.item_id, row.version))
    return on_latest(connection, decision, record, version)


def earlier_record(connection: Connection, item_id: int, version: int | None) -> Record:
    text = connection.scalar(select(versions.c.record).filter_by(item_id=item_id, number=version))
    if text is None:
        raise SemAlignError("This record has no such version; reload the page")
    return record_from_text(text)


def on_latest(connection: Connection, decision: Decision, record: Record, version: int) -> Decision:
    """Return a decision that was made on an earlier version as `remap` leaves it on the latest."""
    if decision.links is not None:
        decision, _ = remap(decision, Change(earlier_record(connection, decision.item_id, decision.version), record))
    return replace(decision, version=version)
