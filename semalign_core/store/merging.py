"""Fit imported rows in among a corpus's stored items. A changed record takes its item's place; a repair stays."""

import json
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise, repeat
from typing import Any

from sqlalchemy import Connection, bindparam, select

from semalign_core.formats import jsonl
from semalign_core.parallel import batched
from semalign_core.record import AnyRecord, BadRecord, Labels, Record
from semalign_core.repair.following import follow
from semalign_core.repair.revising import graph_text, revise
from semalign_core.store.carrying import fits_alike
from semalign_core.store.corpora import changing, last_position
from semalign_core.store.database import streamed
from semalign_core.store.items import links_from_text, links_to_text
from semalign_core.store.kinship import find_kin
from semalign_core.store.names import rows as name_rows
from semalign_core.store.replacing import Row, replace_record
from semalign_core.store.schema import items
from semalign_core.store.versions import Cause, Stored, read_stored, read_versions

__all__ = ["Merge", "Raced", "Row", "update_items"]
_Part = Callable[[AnyRecord], object]
_Repairs = list[tuple[AnyRecord, AnyRecord]]  # the versions before and after each change made by hand
_Step = list[tuple[Row, Any]]  # each row with its stored item, or None
_STEP, _WEIGHT_OF_A_CHANGE = 1000, 50


class Raced(Exception):
    """Another import has added to the corpus, so the rows must be matched again."""


class Merge:
    """Matches rows with items on a snapshot, which keeps nobody waiting. They are then stored step by step."""

    def __init__(self, connection: Connection, corpus_id: int | None, rows: Sequence[Row]) -> None:
        query = select(items.c.id, items.c.label, items.c.position, items.c.fingerprint, items.c.version)
        stored = list(streamed(connection, query.filter_by(corpus_id=corpus_id).order_by(items.c.position)))
        self._rows = rows
        self._kin = find_kin(connection, corpus_id, stored, rows) if corpus_id else repeat(None)
        self._labels, self._position = Labels(item.label for item in stored), stored[-1].position if stored else 0
        self.counts = Counter[str]()

    def steps(self) -> Iterator[_Step]:
        def weigh(pair: tuple[Row, Any]) -> int:
            return 1 if pair[1] is None or _is_unchanged(*pair) else _WEIGHT_OF_A_CHANGE

        return batched(zip(self._rows, self._kin, strict=False), _STEP, weigh)

    def take(self, connection: Connection, corpus_id: int, step: _Step) -> None:
        if last_position(connection, corpus_id) != self._position:
            raise Raced
        matched = [item.id for _, item in step if item]
        query = select(items.c.id, items.c.fingerprint, items.c.version).where(items.c.id.in_(matched))
        latest = {item.id: item for item in connection.execute(query)}  # one may have been repaired meanwhile
        updates, inserts = [], []
        with changing(connection, corpus_id, matched):
            for row, item in step:
                if item is None:
                    self._position += 1
                    label = self._labels.take(row["label"])
                    inserts.append(row | {"corpus_id": corpus_id, "label": label, "position": self._position})
                elif _is_unchanged(row, latest[item.id]):
                    updates.append(_update(item.id, row))
                else:
                    self.counts.update(_take_in(connection, corpus_id, read_stored(connection, item.id), row))
            if inserts:
                connection.execute(items.insert(), inserts)
            update_items(connection, updates)
        self.counts.update(added=len(inserts), unchanged=len(updates))


def update_items(connection: Connection, rows: list[Row]) -> None:
    """Set columns of the items that each row names as `item`."""
    if rows:
        connection.execute(items.update().where(items.c.id == bindparam("item")), rows)


def _is_unchanged(row: Row, item: Any) -> bool:
    return bool(item.fingerprint == row["fingerprint"] and not item.version)


def _update(item_id: int, row: Row) -> Row:
    return {name: value for name, value in row.items() if name != "label"} | {"item": item_id}


def _take_in(connection: Connection, corpus_id: int, item: Stored, row: Row) -> list[str]:
    """Deal with a row whose record has changed, in the file or here, and name what it counts as."""
    old, new = item.record, jsonl.read_record(row["record"])
    steps = pairwise(read_versions(connection, item))
    repairs = [(before.record, after.record) for before, after in steps if after.cause is not Cause.IMPORT]
    if _whole(new) != _whole(old) and _is_outdated(_whole, new, repairs):
        return ["kept"]
    if isinstance(new, BadRecord) and isinstance(old, Record):
        note = f"A later file's version was not taken, since it cannot be read: {new.problems[0].message}"
        problems = [(0, message) for message in item.problems if message != note] + [(0, note)]
        update_items(connection, [{"item": item.id, "problems": json.dumps(problems)}])
        return ["kept"]
    given = new
    if isinstance(old, Record) and isinstance(new, Record) and not name_rows.is_row(new):
        new, row = _with_repairs(old, new, row, repairs)
    is_lost = any(p(before) != p(after) == p(old) != p(new) for p in _PARTS for before, after in repairs)
    if not is_lost and _is_as_good(old, new):
        update_items(connection, [_update(item.id, row)])
        return ["unchanged" if new is given else "kept"]
    if is_lost:
        note = f"A later file has changed what was repaired here; version {item.version + 1} has the repair"
        row = row | {"problems": json.dumps([*json.loads(row["problems"] or "[]"), (0, note)])}
    carried = replace_record(connection, corpus_id, item, row, "", Cause.IMPORT)
    return ["replaced", *["overruled"] * is_lost, *["flagged"] * any(outcome.doubts for outcome in carried)]


def _is_as_good(old: AnyRecord, new: AnyRecord) -> bool:
    if isinstance(old, Record) and isinstance(new, Record):
        return fits_alike(old, new) and _english(old) == _english(new)
    return _whole(old) == _whole(new)


def _with_repairs(old: Record, new: Record, row: Row, repairs: _Repairs) -> tuple[Record, Row]:
    """Keep the stored tokens, or the stored graph, where the file still has what a repair put right."""
    keeps_words, keeps_graph = (p(old) != p(new) and _is_outdated(p, new, repairs) for p in (_words, _graph))
    if not keeps_words and not keeps_graph:
        return new, row
    merged = revise(new, old.sentence if keeps_words else None, graph_text(old) if keeps_graph else None)
    problems = [(0, problem.message) for problem in merged.problems]
    return merged, row | {
        "record": jsonl.write_record(merged),
        "proposal": links_to_text(follow(links_from_text(row["proposal"], new), new, merged).links),
        "problems": json.dumps(problems) if problems else None,
    }


def _is_outdated(part: _Part, record: AnyRecord, repairs: _Repairs) -> bool:
    return any(part(record) == part(before) != part(after) for before, after in repairs)


def _whole(record: AnyRecord) -> object:
    if isinstance(record, BadRecord):
        return record.source
    return [part(record) for part in _PARTS] if name_rows.is_row(record) else (record, record.graph.text)


def _words(record: AnyRecord) -> object:
    return isinstance(record, Record) and (record.sentence.words or record.sentence.text)


def _graph(record: AnyRecord) -> object:
    return isinstance(record, Record) and "".join(graph_text(record).split())


def _english(record: AnyRecord) -> object:
    return isinstance(record, Record) and name_rows.is_row(record) and name_rows.pair_of(record).en


_PARTS = (_words, _graph, _english)
