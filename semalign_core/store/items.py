"""Stored items and decisions, as values."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Any

from semalign_core.alignment import Alignment
from semalign_core.errors import SemAlignError
from semalign_core.formats import jsonl
from semalign_core.record import Record

FROM_FILE = "file"  # the method of a proposal that came with the imported file
Links = tuple[Alignment, ...]


class Status(StrEnum):
    TODO = "todo"
    DRAFT = "draft"
    ACCEPTED = "accepted"
    CHANGED = "changed"
    SKIPPED = "skipped"
    FLAGGED = "flagged"


GOLD = (Status.ACCEPTED, Status.CHANGED)


class Action(StrEnum):
    ACCEPT = "accept"
    EDIT = "edit"
    SKIP = "skip"
    FLAG = "flag"
    RESTORE = "restore"
    UNDO = "undo"
    REDO = "redo"


@dataclass(frozen=True)
class Decision:
    """What a person did to one item, as the whole state that it left.

    `uid` is chosen by the sender, so a decision sent twice is stored once. `base` is the decision it was made
    on top of; if that is no longer the item's latest, this one is `stale`: kept, but not current. `links` is
    None while the item follows the proposal, and `shown` is the proposal that the links were made from.
    `reverses` names the decision that an undo or a redo concerns.
    """

    uid: str
    item_id: int
    action: Action
    status: Status
    links: Links | None = None
    shown: Links | None = None
    note: str = ""
    base: str | None = None
    reverses: str | None = None
    stale: bool = False
    made_at: datetime | None = None


@dataclass(frozen=True)
class Item:
    """One record as one annotator has it. `history` runs from the oldest decision to the newest."""

    id: int
    position: int
    label: str
    record: Record
    method: str
    proposal: Links
    problems: list[str]
    history: list[Decision]

    @property
    def current(self) -> Decision | None:
        return next((decision for decision in reversed(self.history) if not decision.stale), None)


def links_to_text(links: Iterable[Alignment]) -> str:
    return json.dumps(jsonl.write_alignments(links), ensure_ascii=False)


def links_from_text(text: str, record: Record) -> Links:
    return jsonl.read_alignments(json.loads(text), record.sentence, record.graph)


def record_from_text(text: str) -> Record:
    record = jsonl.read_record(text)
    if not isinstance(record, Record):
        raise SemAlignError(f"Record {record.id} cannot be read: {record.problems[0].message}")
    return record


def decision_from_row(row: Any, record: Record) -> Decision:
    links, shown = (None if text is None else links_from_text(text, record) for text in (row.links, row.shown))
    action, status = Action(row.action), Status(row.status)
    return Decision(
        row.uid, row.item_id, action, status, links, shown, row.note, row.base, row.reverses, row.stale, row.made_at
    )
