"""Find the stored item of which each imported row is a version."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from enum import IntEnum
from itertools import chain, islice
from typing import Any, NamedTuple, Self

from rapidfuzz import fuzz
from sqlalchemy import Connection, select

from semalign_core.formats import jsonl
from semalign_core.record import AnyRecord, BadRecord, Record
from semalign_core.store.database import streamed
from semalign_core.store.names import rows as name_rows
from semalign_core.store.replacing import Row
from semalign_core.store.schema import items, versions
from semalign_core.store.versions import read_stored, read_versions
from semalign_core.text.morphology import plain

_MOST_NAMESAKES = 5  # stored items with one id that are checked for being an earlier version
_ALIKE = 75  # of 100


class _Kin(IntEnum):
    NONE = 0
    LOOSE = 1  # believed only of a file that has shown itself to be a new release
    CLOSE = 2


class _Content(NamedTuple):
    """Hashes of a readable record's sentence, or of a names row's two, and of its graph. No sentence gives 0."""

    sentence: int
    graph: int

    @classmethod
    def of(cls, text: str) -> Self:
        data = json.loads(text)
        sentence = plain(data["text"]) or data["text"]
        if name_rows.NOTATION in data.get("blocks", ()):
            sentence += plain(name_rows.pair_of(jsonl.read_record(text)).en)
        return cls(hash(sentence), hash("".join(data["graph"].split())))


def find_kin(connection: Connection, corpus_id: int, stored: Sequence[Any], rows: Sequence[Row]) -> list[Any]:
    """Give each row its item, or None.

    Unrelated files share ids such as 1, 2, 3, and may well share a "Chapter 1". So a changed record is recognised
    only if the file as a whole agrees with the corpus more often than it clashes with it, and a record under another id
    only if most of the file is in the corpus, or most of the corpus in the file.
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
    renamed = _by_sentence(connection, corpus_id, free, ((at, rows[at]) for at in ids if at not in close))
    if 2 * (len(rows) - len(ids) + len(close) + len(renamed)) <= min(len(rows), len(stored)):
        renamed = {}
    renamed |= _by_place(connection, stored, free, renamed, (at for at in ids if at not in close), rows)
    agreeing = len(rows) - len(ids) + len(close) + len(renamed)
    disagreeing = len(clashing - close.keys() - renamed.keys())
    if agreeing < disagreeing:
        return found
    taken = {item.id for item in renamed.values()}
    for at, item in loose.items() if agreeing > disagreeing else ():
        if at not in renamed and item.id in free and item.id not in taken:
            close[at] = free.pop(item.id)
    return [item or close.get(at) or renamed.get(at) for at, item in enumerate(found)]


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
    """Pair rows and items that have other ids and the same sentence, which may be that of an earlier version.

    Those that share a sentence pair in order: first where the graphs agree too, then where they are equally many.
    """
    wanted = {at: _Content.of(row["record"]) for at, row in rows if row["readable"]}
    sentences = {content.sentence for content in wanted.values() if content.sentence}
    if not sentences:
        return {}
    own = select(items.c.id).filter_by(corpus_id=corpus_id).order_by(items.c.position)
    latest = streamed(connection, own.add_columns(items.c.record).where(items.c.readable))
    held = [(item.id, _Content.of(item.record)) for item in latest if item.id in free]
    for item in streamed(connection, own.add_columns(versions.c.record).join(versions)):
        if item.id in free and isinstance(jsonl.read_record(item.record), Record):
            held.append((item.id, _Content.of(item.record)))
    found: dict[int, Any] = {}
    taken = set[int]()
    for with_graph in (True, False):
        places, holders = defaultdict[object, list[int]](list), defaultdict[object, dict[int, None]](dict)
        for at, content in wanted.items():
            if at not in found and content.sentence:
                places[content if with_graph else content.sentence].append(at)
        for item_id, content in held:
            if item_id not in taken:
                holders[content if with_graph else content.sentence][item_id] = None
        for key, ats in places.items():
            item_ids = [item_id for item_id in holders.get(key, ()) if item_id not in taken]
            for at, item_id in zip(ats, item_ids, strict=False) if with_graph or len(ats) == len(item_ids) else ():
                found[at] = free[item_id]
                taken.add(item_id)
    return found


def _by_place(
    connection: Connection,
    stored: Sequence[Any],
    free: dict[int, Any],
    renamed: dict[int, Any],
    others: Iterable[int],
    rows: Sequence[Row],
) -> dict[int, Any]:
    """Pair a row that is unreadable, or whose sentence has changed too, with a similar item in its place."""
    if not renamed:
        return {}
    taken = {item.id for item in renamed.values()}
    open_at = {item.position: item for item in stored if item.id in free and item.id not in taken}
    positions, found = {at: item.position for at, item in renamed.items()} | {-1: 0}, {}
    waiting = [at for at in others if at not in renamed]
    for step, order in ((1, waiting), (-1, waiting[::-1])):
        for at in order:
            item = open_at.get(positions[at - step] + step) if at not in positions and at - step in positions else None
            if item and _nearest(connection, jsonl.read_record(rows[at]["record"]), [item])[0]:
                found[at], positions[at] = open_at.pop(item.position), item.position
    return found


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
