"""What an imported row makes of its stored item.

Only SemAlign's own proposals are overwritten. A repair stays, and so do an earlier file's links unless the new file
brings its own. Whatever else the row replaces is kept as a version.
"""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any, NamedTuple

from sqlalchemy import Connection, select

from semalign_core.alignment import Layer
from semalign_core.formats import jsonl
from semalign_core.parallel import batched
from semalign_core.record import AnyRecord, BadRecord, Labels, Record
from semalign_core.repair.following import follow
from semalign_core.repair.revising import graph_text, revise
from semalign_core.spool import Spool
from semalign_core.store.database import streamed
from semalign_core.store.items import FROM_FILE, links_from_text, links_to_text
from semalign_core.store.kinship import find_kin
from semalign_core.store.names import rows as name_rows
from semalign_core.store.remapping import fits_alike
from semalign_core.store.replacing import Row
from semalign_core.store.schema import items
from semalign_core.store.versions import BY_HAND, read_versions, stored_from_row

__all__ = ["Change", "Merged", "Row", "find_changes", "merge", "taken_back", "with_proposal"]
_Part = Callable[[AnyRecord], object]
_Repairs = list[tuple[AnyRecord, AnyRecord]]  # the versions before and after each change made by hand
_STEP = 500


class Change(NamedTuple):
    """Columns for an item that was found at this version, or for a new one."""

    item_id: int | None
    version: int | None
    columns: Row


class Merged(NamedTuple):
    """An item's new columns, what the report counts it as, and whether its old record is kept as a version."""

    columns: Row
    fates: Sequence[str]
    is_version: bool = False


def find_changes(connection: Connection, corpus_id: int, rows: Sequence[Row]) -> Sequence[Change]:
    """Match rows with items, and return those that differ or are new."""
    query = select(items.c.id, items.c.label, items.c.position, items.c.fingerprint, items.c.version)
    stored = list(streamed(connection, query.filter_by(corpus_id=corpus_id).order_by(items.c.position)))
    kin, taken = find_kin(connection, corpus_id, stored, rows), {item.label for item in stored}
    other_ids = {
        item.id: row["label"]
        for row, item in zip(rows, kin, strict=True)
        if item and row["label"] not in ("", item.label, re.sub(r"~\d+$", "", item.label))
    }
    # Where ids have only shifted, an item keeps the one under which people know it.
    renamed = other_ids if taken.isdisjoint(other_ids.values()) else {}
    labels, changes = Labels(taken), Spool[Change]()
    for step in batched(zip(rows, kin, strict=True), _STEP):
        matched = select(items).where(items.c.id.in_([item.id for _, item in step if item]))
        whole = {item.id: item._asdict() for item in connection.execute(matched)}
        for row, item in step:
            row = row | {"label": labels.take(row["label"]) if not item or item.id in renamed else item.label}
            if not item:
                changes.append(Change(None, None, row))
            elif not row.items() <= whole[item.id].items():
                changes.append(Change(item.id, item.version, row))
    return changes


def merge(connection: Connection, item: Any, row: Row) -> Merged:
    """Return what a row makes of its item."""
    if row["record"] == item.record:
        row = row | {"problems": item.problems and row["problems"]}  # those that were dismissed stay so
        return Merged(row, ["unchanged", *with_proposal(item, row).fates])
    stored, given = stored_from_row(item), jsonl.read_record(row["record"])
    old, new, label = stored.record, given, {"label": row["label"]}
    steps = pairwise(read_versions(connection, stored))
    repairs = [(before.record, after.record) for before, after in steps if after.cause in BY_HAND]
    if _whole(new) != _whole(old) and _is_outdated(_whole, new, repairs):
        return Merged(label, ["kept"])
    if isinstance(new, BadRecord) and isinstance(old, Record):
        note = f"A later file's version was not taken, since it cannot be read: {new.problems[0].message}"
        problems = [(0, message) for message in stored.problems if message != note] + [(0, note)]
        return Merged(label | {"problems": json.dumps(problems)}, ["kept"])
    fates = ["renamed"] if old.id and new.id != old.id else []
    if not (isinstance(old, Record) and isinstance(new, Record)):
        if isinstance(old, BadRecord) and old.notation == name_rows.NOTATION:
            new = name_rows.with_earlier(old, new)
            row = row | {"record": jsonl.write_record(new)}
        is_version = _differ(old, new)
        return Merged(row, [*fates, "replaced" if is_version else "unchanged"], is_version)
    if not name_rows.is_row(new):
        new, row = _with_repairs(old, new, row, repairs)
    keeps_repair = new is not given
    new, row, link_fates = _with_earlier_links(item, old, new, row)
    fates += link_fates
    if any(p(before) != p(after) == p(old) != p(new) for p in _PARTS for before, after in repairs):
        note = f"A later file has changed what was repaired here; version {item.version + 1} has the repair"
        row = row | {"problems": json.dumps([*json.loads(row["problems"] or "[]"), (0, note)])}
        fates.append("overruled")
    is_alike = fits_alike(old, new) and _english(old) == _english(new)
    if is_alike:
        fates += ["relinked"] if _given_links(old) != _given_links(new) else with_proposal(item, row).fates
    is_version = _differ(old, new)
    is_only_renamed = is_alike and "renamed" in fates and "relinked" not in fates
    fate = "replaced" if is_version and not is_only_renamed else "kept" if keeps_repair else "unchanged"
    return Merged(row, [fate, *fates], is_version)


def with_proposal(item: Any, columns: Row) -> Merged:
    """Return a change that leaves the record as it is. Only other links make a new proposal, not other confidences."""

    def links(text: str) -> list[object]:
        return [[link.get(key) for key in ("kind", "tokens", "elements", "spelling")] for link in json.loads(text)]

    new = columns.get("proposal", item.proposal)
    return Merged(columns, ["proposed"] if new != item.proposal and links(new) != links(item.proposal) else [])


def taken_back(connection: Connection, item: Any, earlier: Row) -> Merged:
    """Return the change that gives an item its earlier columns again."""
    if "label" in earlier:
        holder = select(items.c.id).filter_by(corpus_id=item.corpus_id, label=earlier["label"])
        earlier = earlier | {"label": item.label} if connection.scalar(holder) else earlier
    is_version = "record" in earlier and _differ(jsonl.read_record(earlier["record"]), jsonl.read_record(item.record))
    return Merged(earlier, ["restored"], is_version)


def _differ(old: AnyRecord, new: AnyRecord) -> bool:
    """Return whether more than spacing and SemAlign's own proposals has changed."""
    if isinstance(old, BadRecord) or isinstance(new, BadRecord):
        return _whole(old) != _whole(new)
    if replace(old, layers=_people(old)) != replace(new, layers=_people(new)):
        return True
    if not (old.origin and new.origin):
        return False
    # Comments may be in the file's text alone. Where the proposals differ, a record's own lines do so anyway.
    has_other_lines = old.layers == new.layers and old.origin.text.split() != new.origin.text.split()
    return has_other_lines or _around(old) != _around(new)


def _around(record: Record) -> list[str]:
    """Return the words that stood above and below the record in its file."""
    return f"{record.origin.before} {record.origin.after}".replace("\ufeff", "").split() if record.origin else []


def _people(record: Record) -> tuple[Layer, ...]:
    return tuple(layer for layer in record.layers if layer.is_peoples_work)


def _given_links(record: Record) -> object:
    if name_rows.is_row(record):
        return name_rows.has_given(record) and name_rows.pair_of(record).sbn_zh
    return _people(record)


def _with_earlier_links(item: Any, old: Record, new: Record, row: Row) -> tuple[Record, Row, list[str]]:
    """Keep an earlier file's gold unless the new one brings gold, and its other links unless the new one brings any."""
    is_alike, fates = fits_alike(old, new), list[str]()
    if name_rows.is_row(new):
        merged = name_rows.with_earlier(old, new)
        keeps_links = name_rows.has_given(merged) and not name_rows.has_given(new)
    else:
        brought, gold, others = _people(new), list[Layer](), list[Layer]()
        for layer in _people(old):
            if not (any(other.gold for other in brought) if layer.gold else brought):
                links, doubts = (
                    (layer.alignments, ()) if is_alike else follow(layer.alignments, old, new, is_gold=layer.gold)
                )
                fates += ["not_gold"] * bool(layer.gold and doubts and not fates)
                layer = replace(layer, alignments=links, gold=layer.gold and not doubts)
                (gold if layer.gold else others).append(layer)
        keeps_links = bool(gold or others)
        merged = replace(new, layers=(*gold, *new.layers, *others)) if keeps_links else new
    if merged is new:
        return new, row, []
    if (merged, merged.graph.text, _around(merged)) == (old, old.graph.text, _around(old)):
        merged = old  # it says the same, and has the links as they were written
    row = row | {"record": jsonl.write_record(merged)}
    if keeps_links and item.method == FROM_FILE:
        row |= {"method": FROM_FILE, "sureness": item.sureness}
        if is_alike:
            row |= {"proposal": item.proposal, "method_tags": item.method_tags}
        else:
            row |= {"proposal": links_to_text(follow(links_from_text(item.proposal, old), old, merged).links)}
    return merged, row, [*fates, *["links_kept"] * keeps_links]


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
