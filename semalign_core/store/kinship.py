"""Find the stored item of which each imported row is a version."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from enum import IntEnum
from itertools import chain, islice
from typing import Any

from rapidfuzz import fuzz
from sqlalchemy import Connection, select

from semalign_core.formats import jsonl
from semalign_core.record import AnyRecord, BadRecord, Record
from semalign_core.store.database import streamed
from semalign_core.store.names import rows as name_rows
from semalign_core.store.replacing import Row
from semalign_core.store.schema import items
from semalign_core.store.versions import read_stored, read_versions
from semalign_core.text.morphology import plain

_MOST_NAMESAKES = 5  # stored items with one id that are checked for being an earlier version
_ALIKE = 75  # of 100


class _Kin(IntEnum):
    NONE = 0
    LOOSE = 1  # believed only of a file that has shown itself to be a new release
    CLOSE = 2


def find_kin(connection: Connection, corpus_id: int, stored: Sequence[Any], rows: Sequence[Row]) -> list[Any]:
    """Give each row its item, or None.

    Unrelated files share ids such as 1, 2, 3, and may well share a "Chapter 1". So a changed record is recognised
    only if the file as a whole agrees with the corpus more often than it clashes with it.
    """
    by_content: dict[str, list[Any]] = defaultdict(list)
    for item in reversed(stored):
        by_content[item.fingerprint].append(item)
    found = [same.pop() if (same := by_content.get(row["fingerprint"])) else None for row in rows]
    free = {item.id: item for item in sorted(chain(*by_content.values()), key=lambda item: item.position)}
    if not free or all(found):
        return found
    by_id: dict[str, list[Any]] = defaultdict(list)
    for item in free.values():
        by_id[re.sub(r"~\d+$", "", item.label)].append(item)
    ids = {at: rows[at]["label"] or str(at + 1) for at, item in enumerate(found) if not item}
    clashing = {at for at, name in ids.items() if name in by_id}
    close: dict[int, Any] = {}
    loose: dict[int, Any] = {}
    for at in sorted(clashing):
        kin, item = _nearest(connection, jsonl.read_record(rows[at]["record"]), by_id[ids[at]])
        if kin is _Kin.CLOSE:
            close[at] = free.pop(item.id)
            by_id[ids[at]].remove(item)
        elif kin:
            loose[at] = item
    moved = [at for at in ids if at not in close and (at in clashing or ids[at].isdecimal())]
    renumbered = _by_sentence(connection, corpus_id, free, ((at, rows[at]) for at in moved)) if moved else {}
    if 2 * (len(rows) - len(ids) + len(close) + len(renumbered)) < len(rows):
        renumbered = {}
    agreeing = len(rows) - len(ids) + len(close) + len(renumbered)
    disagreeing = len(clashing - close.keys() - renumbered.keys())
    if agreeing < disagreeing:
        return found
    taken = {item.id for item in renumbered.values()}
    for at, item in loose.items() if agreeing > disagreeing else ():
        if at not in renumbered and item.id in free and item.id not in taken:
            close[at] = free.pop(item.id)
    return [item or close.get(at) or renumbered.get(at) for at, item in enumerate(found)]


def _nearest(connection: Connection, new: AnyRecord, namesakes: list[Any]) -> tuple[_Kin, Any]:
    best = _Kin.NONE, None
    for item in islice(namesakes, _MOST_NAMESAKES):
        kin = max(_kin(old.record, new) for old in read_versions(connection, read_stored(connection, item.id)))
        if kin is _Kin.CLOSE:
            return kin, item
        best = (kin, item) if kin > best[0] else best
    return best


def _by_sentence(
    connection: Connection, corpus_id: int, free: dict[int, Any], rows: Iterable[tuple[int, Row]]
) -> dict[int, Any]:
    """Pair rows and items whose ids have shifted, by their sentence, where both sides have it equally often."""
    places: dict[str, list[int]] = defaultdict(list)
    for at, row in rows:
        if row["readable"]:
            places[plain(json.loads(row["record"])["text"])].append(at)
    holders: dict[str, list[Any]] = defaultdict(list)
    query = select(items.c.id, items.c.record).filter_by(corpus_id=corpus_id).where(items.c.readable)
    for item in streamed(connection, query.order_by(items.c.position)):
        if item.id in free and (text := plain(json.loads(item.record)["text"])) in places:
            holders[text].append(free[item.id])
    even = (text for text in holders if text and len(holders[text]) == len(places[text]))
    return {at: item for text in even for at, item in zip(places[text], holders[text], strict=True)}


def _kin(old: AnyRecord, new: AnyRecord) -> _Kin:
    if isinstance(old, Record) and isinstance(new, Record):
        one, other = plain(old.sentence.text) or old.sentence.text, plain(new.sentence.text) or new.sentence.text
        is_alike, is_same_graph = fuzz.ratio(one, other) >= _ALIKE, old.graph == new.graph
        if one == other or (is_alike and is_same_graph):
            return _Kin.CLOSE
        return _Kin.LOOSE if is_alike or is_same_graph else _Kin.NONE
    if isinstance(old, BadRecord) and isinstance(new, BadRecord):
        likeness = fuzz.ratio(_source(old), _source(new))
        return _Kin.CLOSE if likeness >= 95 else _Kin.LOOSE if likeness >= _ALIKE else _Kin.NONE
    bad = next(record for record in (old, new) if isinstance(record, BadRecord))
    good = next(record for record in (old, new) if isinstance(record, Record))
    parts = [good.sentence.text, dict(good.blocks).get("sbn", good.graph.text)]
    return _Kin.CLOSE if any(plain(part) in _source(bad) for part in parts if plain(part)) else _Kin.NONE


def _source(record: BadRecord) -> str:
    """A row of a names corpus is kept under its table's header, which every row shares."""
    return plain(record.source.partition("\n")[2] if record.notation == name_rows.NOTATION else record.source)
