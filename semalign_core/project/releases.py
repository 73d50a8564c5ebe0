"""Match the records of a new release with the stored items, and work out what becomes of each.

Only SemAlign's own proposals are overwritten. A repair stays, and so do an earlier file's links unless the new file
brings its own. Whatever else the row replaces is kept as a version.
"""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from enum import IntEnum
from itertools import chain, islice, pairwise
from typing import Any, NamedTuple, Self

from rapidfuzz import fuzz
from sqlalchemy import Connection, select

from semalign_core.formats import jsonl
from semalign_core.model.alignment import Layer
from semalign_core.model.decision import FROM_FILE
from semalign_core.model.record import AnyRecord, BadRecord, Labels, Record
from semalign_core.parallel import batched
from semalign_core.project.decisions import Row
from semalign_core.project.names import rows as name_rows
from semalign_core.project.versions import BY_HAND, fits_alike, read_stored, read_versions, stored_from_row
from semalign_core.repair.edit import graph_text, revise
from semalign_core.repair.remap import follow
from semalign_core.spool import Spool
from semalign_core.store.database import streamed
from semalign_core.store.rows import links_from_text, links_to_text
from semalign_core.store.schema import items, versions
from semalign_core.text.morphology import plain

_MOST_NAMESAKES = 5  # stored items with one id that are checked for being an earlier version
_ALIKE = 75  # of 100
__all__ = ["Change", "Merged", "Row", "find_changes", "merge", "taken_back", "with_proposal"]
_Part = Callable[[AnyRecord], object]
_Repairs = list[tuple[AnyRecord, AnyRecord]]  # the versions before and after each change made by hand
_STEP = 500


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
