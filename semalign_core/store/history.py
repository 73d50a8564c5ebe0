"""Read decisions in terms of a record's latest version, although they were made on an earlier one."""

from dataclasses import replace
from typing import Any

from sqlalchemy import Connection, select

from semalign_core.errors import SemAlignError
from semalign_core.record import Record
from semalign_core.repair.following import follow
from semalign_core.store.items import GOLD, Decision, Status, decision_from_row, record_from_text
from semalign_core.store.schema import decisions, versions


def history_of(connection: Connection, item_id: int, annotator: str, record: Record, version: int) -> list[Decision]:
    query = select(decisions).filter_by(item_id=item_id, annotator=annotator).order_by(decisions.c.id)
    return [read_decision(connection, row, record, version) for row in connection.execute(query).all()]


def read_decision(connection: Connection, row: Any, record: Record, version: int) -> Decision:
    if row.version == version or row.links is None:
        return replace(decision_from_row(row, record), version=version)
    decision = decision_from_row(row, earlier_record(connection, row.item_id, row.version))
    return carried(connection, decision, record, version)


def earlier_record(connection: Connection, item_id: int, version: int | None) -> Record:
    text = connection.scalar(select(versions.c.record).filter_by(item_id=item_id, number=version))
    if text is None:
        raise SemAlignError("This record has no such version; reload the page")
    return record_from_text(text)


def carried(connection: Connection, decision: Decision, record: Record, version: int) -> Decision:
    """Move a decision to the latest version. Gold that cannot follow whole is flagged."""
    if decision.links is None or decision.shown is None:
        return replace(decision, version=version)
    old = earlier_record(connection, decision.item_id, decision.version)
    links, doubts = follow(decision.links, old, record, is_gold=decision.status in GOLD)
    decision = replace(decision, links=links, shown=follow(decision.shown, old, record).links, version=version)
    if doubts and decision.status in GOLD:
        return replace(
            decision, status=Status.FLAGGED, note=" ".join(["The record has changed.", *(f"{d}." for d in doubts)])
        )
    return decision
