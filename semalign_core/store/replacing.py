"""Put a new version of a record in its item's place. Repairs and imports both go through here."""

import uuid
from typing import Any

from sqlalchemy import Connection, select

from semalign_core.errors import SemAlignError
from semalign_core.formats import jsonl
from semalign_core.record import Record
from semalign_core.store import deciding
from semalign_core.store.corpora import require_live
from semalign_core.store.database import now
from semalign_core.store.items import Action, Decision, links_from_text
from semalign_core.store.remapping import Outcome, fits_alike, outcomes
from semalign_core.store.schema import items, versions
from semalign_core.store.versions import BY_HAND, Cause, Stored

Row = dict[str, Any]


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
    held = [deciding.hold(connection, corpus_id, outcome.annotator, [item.id])[0] for outcome in carried]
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
        deciding.append_all(connection, corpus_id, annotator, [(earlier._replace(**latest), decision)])
    return carried
