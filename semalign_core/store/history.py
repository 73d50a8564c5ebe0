"""Read decisions in terms of a record's latest version, although they were made on an earlier one."""

from dataclasses import replace
from typing import Any

from sqlalchemy import Connection, select

from semalign_core.errors import SemAlignError
from semalign_core.record import Record
from semalign_core.repair.following import Change
from semalign_core.store.items import Decision, decision_from_row, record_from_text
from semalign_core.store.remapping import remap
from semalign_core.store.schema import decisions, versions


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
