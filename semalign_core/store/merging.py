"""Fit imported rows in among a corpus's stored items. Only an item without decisions is ever replaced."""

import re
from collections import Counter, defaultdict, deque
from itertools import islice
from typing import Any

from sqlalchemy import Connection, bindparam, select

from semalign_core.formats import jsonl
from semalign_core.record import AnyRecord, BadRecord, Labels
from semalign_core.store.schema import decisions, items
from semalign_core.text.morphology import plain

Row = dict[str, Any]
_MOST_NAMESAKES = 5  # stored items with one id that are checked for being an earlier version


def merge(connection: Connection, corpus_id: int, rows: list[Row]) -> Counter[str]:
    """Store the rows, and count those `added`, `unchanged`, `replaced`, or added `beside` a reviewed version."""
    query = select(items.c.id, items.c.label, items.c.position, items.c.fingerprint).filter_by(corpus_id=corpus_id)
    stored = connection.execute(query.order_by(items.c.position)).all()
    decided = set(connection.scalars(select(decisions.c.item_id).filter_by(corpus_id=corpus_id)))
    by_content: dict[str, deque[Any]] = defaultdict(deque)
    for item in stored:
        by_content[item.fingerprint].append(item)
    matches = [same.popleft() if (same := by_content.get(row["fingerprint"])) else None for row in rows]
    by_id: dict[str, list[Any]] = defaultdict(list)
    for item in (item for unmatched in by_content.values() for item in unmatched):
        by_id[re.sub(r"~\d+$", "", item.label)].append(item)

    labels, position = Labels(item.label for item in stored), stored[-1].position if stored else 0
    updates, inserts, replaced, counts = [], [], [], Counter[str]()
    for number, (row, match) in enumerate(zip(rows, matches, strict=True), 1):
        old = None if match else _take_earlier_version(connection, row, by_id[row["label"] or str(number)])
        if match:
            counts["unchanged"] += 1
            updates.append({name: value for name, value in row.items() if name != "label"} | {"item": match.id})
        elif old and old.id not in decided:
            counts["replaced"] += 1
            replaced.append({"item": old.id})
            inserts.append(row | {"corpus_id": corpus_id, "label": old.label, "position": old.position})
        else:
            counts["beside" if old else "added"] += 1
            position += 1
            inserts.append(row | {"corpus_id": corpus_id, "label": labels.take(row["label"]), "position": position})
    if replaced:
        connection.execute(items.delete().where(items.c.id == bindparam("item")), replaced)
    if inserts:
        connection.execute(items.insert(), inserts)
    update_items(connection, updates)
    return counts


def update_items(connection: Connection, rows: list[Row]) -> None:
    """Set columns of the items that each row names as `item`."""
    if rows:
        connection.execute(items.update().where(items.c.id == bindparam("item")), rows)


def _take_earlier_version(connection: Connection, row: Row, namesakes: list[Any]) -> Any:
    for item in islice(namesakes, _MOST_NAMESAKES):
        old = jsonl.read_record(connection.execute(select(items.c.record).filter_by(id=item.id)).scalar_one())
        if _is_same_record(old, jsonl.read_record(row["record"])):
            namesakes.remove(item)
            return item
    return None


def _is_same_record(old: AnyRecord, new: AnyRecord) -> bool:
    """Unrelated files share ids such as 1, 2, 3, so a new version must also keep the sentence or the graph."""
    if isinstance(old, BadRecord):
        if isinstance(new, BadRecord):
            return old.source.split("\n")[:2] == new.source.split("\n")[:2]
        return any(plain(part) in plain(old.source) for part in (new.sentence.text, new.graph.text) if plain(part))
    if isinstance(new, BadRecord):
        return False  # a broken record never takes a good one's place
    return plain(old.sentence.text) == plain(new.sentence.text) or old.graph == new.graph
