"""What a new version of a record makes of decisions.

`remap` is the one rule, for a decision that is stored when the record changes and for one that arrives afterwards.
"""

from dataclasses import replace
from typing import Any, NamedTuple

from sqlalchemy import Connection, select

from semalign_core.alignment import in_reading_order
from semalign_core.record import Record
from semalign_core.repair.following import Change
from semalign_core.store.items import FINAL, GOLD, Action, Decision, Links, Status, decision_from_row
from semalign_core.store.names import rows as name_rows
from semalign_core.store.schema import decisions, states
from semalign_core.store.versions import Stored, read_versions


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
