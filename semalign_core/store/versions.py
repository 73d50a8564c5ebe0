"""Stored records as they are now and as they were, readable or not."""

import json
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Any, NamedTuple

from sqlalchemy import Connection, select

from semalign_core.formats import jsonl
from semalign_core.record import AnyRecord
from semalign_core.store.schema import items, versions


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
