"""Change a stored corpus wholly or not at all, and take the change back.

One transaction would keep annotators waiting for as long as a large import takes. So its changes are first written to
a journal, where they affect nothing, and one small commit then makes them binding. From there on any process can store
them, a slice at a time, and one does if the importer dies. Each stored change leaves the item's old columns in the
journal, which is all that undoing needs.
"""

import hashlib
import json
import logging
import threading
import time
from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from enum import StrEnum
from typing import Any, NamedTuple

from sqlalchemy import Connection, Select, bindparam, exists, select

from semalign_core.errors import SemAlignError
from semalign_core.formats import jsonl
from semalign_core.model.decision import Action
from semalign_core.model.record import Record
from semalign_core.parallel import batched
from semalign_core.project import releases
from semalign_core.project.corpora import IS_UNDER_WAY, Corpus, Stage, changing, last_position, require_live
from semalign_core.project.decisions import Row, replace_record
from semalign_core.project.releases import Change, Merged
from semalign_core.project.reports import Imported, Tally, describe_proposed, describe_undone
from semalign_core.project.versions import BY_HAND, Cause, fits_alike, stored_from_row
from semalign_core.store.database import Slices, Store, StoreUnavailable, insert, now, put
from semalign_core.store.schema import (
    assignments,
    bookmarks,
    corpora,
    decisions,
    import_changes,
    imports,
    items,
    knowledge,
    picks,
    versions,
)

ABANDONED_AFTER = timedelta(minutes=10)
_STALLED_SECONDS = 2.0  # an import that has not moved for so long is taken over
_STEP = 100
_NEVER_BINDING = (Stage.WAITING, Stage.DROPPED)
Planner = Callable[[Connection], tuple[Sequence[Change], Tally]]


class Kind(StrEnum):
    FIRST = "first"  # it made the corpus, and has no changes in the journal
    RELEASE = "release"
    PROPOSALS = "proposals"


class LastImport(NamedTuple):
    id: int
    made_at: datetime
    report: str
    made_corpus: bool


def change_corpus(store: Store, corpus_id: int, kind: Kind, plan: Planner, learnt: str | None) -> Tally:
    """Store the changes that `plan` finds on a snapshot, and return its tally with theirs added."""
    import_id = None
    while import_id is None:
        finish_imports(store)
        with store.reading() as connection:
            history, (changes, tally) = _history(connection, corpus_id), plan(connection)
        if not changes:
            return tally
        entry = {"corpus_id": corpus_id, "kind": kind, "report": tally.to_text(), "learnt": learnt}
        import_id = _write_down(store, entry, changes, history)
    return _see_through(store, import_id, "import")


def note_first_import(connection: Connection, corpus_id: int, tally: Tally, learnt: str | None) -> None:
    entry = {"corpus_id": corpus_id, "kind": Kind.FIRST, "stage": Stage.STORED, "done": 0, "made_at": now()}
    connection.execute(imports.insert(), entry | {"report": tally.to_text()})
    if learnt:
        connection.execute(knowledge.insert(), {"corpus_id": corpus_id, "learnt": learnt})


def last_import(store: Store, corpus: Corpus) -> LastImport | None:
    """Return the import that `undo_import` would take back."""
    with store.reading() as connection:
        entry = connection.execute(_latest(corpus)).first()
    if entry is None:
        return None
    tally = Tally.from_text(entry.report)
    report = describe_proposed(corpus, tally) if entry.kind == Kind.PROPOSALS else Imported(corpus, tally).describe()
    return LastImport(entry.id, entry.made_at, report, entry.kind == Kind.FIRST)


def undo_import(store: Store, corpus: Corpus, expected: int | None = None) -> str:
    """Take back the latest import, if that is the `expected` one, and say what this changed.

    A record that someone has decided on or repaired since stays as it is.
    """
    finish_imports(store)
    with store.writing() as connection:
        require_live(connection, corpus.id)
        entry = connection.execute(_latest(corpus)).first()
        is_busy = connection.scalar(select(imports.c.id).filter_by(corpus_id=corpus.id).where(IS_UNDER_WAY).limit(1))
        if is_busy or expected not in (None, entry and entry.id):
            raise SemAlignError(f"Someone has imported into {corpus.name} or undone an import meanwhile; look again")
        if entry is None:
            raise SemAlignError(f"{corpus.name} has no import that can be undone")
        if entry.kind == Kind.FIRST:
            _undo_first(connection, corpus)
            return describe_undone(corpus, Tally.from_text(entry.report))
        _swap_knowledge(connection, entry)
        _update(connection, entry.id, stage=Stage.UNDOING, report=Tally().to_text())
    return describe_undone(corpus, _see_through(store, entry.id, "undoing"))


def finish_imports(store: Store) -> None:
    """Wait for each import or undoing that is under way, and finish it if its process has stopped."""
    query = select(imports.c.id, imports.c.stage, imports.c.done).where(IS_UNDER_WAY).order_by(imports.c.id).limit(1)
    seen, deadline = None, 0.0
    while True:
        with store.reading() as connection:
            entry = connection.execute(query).first()
        if entry is None:
            return
        if entry != seen:
            seen, deadline = entry, time.monotonic() + _STALLED_SECONDS
        if time.monotonic() < deadline:
            time.sleep(0.1)
        else:
            _finish(store, entry.id)


def keep_finishing(store: Store) -> None:
    """Start a thread that finishes stopped imports for as long as the app runs."""

    def watch() -> None:
        while True:
            try:
                finish_imports(store)
            except StoreUnavailable:
                pass
            except Exception:
                logging.getLogger(__name__).exception("A stopped import could not be finished")
            time.sleep(_STALLED_SECONDS)

    threading.Thread(target=watch, name="imports", daemon=True).start()


def _latest(corpus: Corpus) -> Select[Any]:
    return select(imports).filter_by(corpus_id=corpus.id, stage=Stage.STORED).order_by(imports.c.id.desc()).limit(1)


def _history(connection: Connection, corpus_id: int) -> list[tuple[int, str]]:
    query = select(imports.c.id, imports.c.stage).filter_by(corpus_id=corpus_id).order_by(imports.c.id)
    return [(row.id, row.stage) for row in connection.execute(query) if row.stage not in _NEVER_BINDING]


def _update(connection: Connection, import_id: int, **values: object) -> None:
    connection.execute(imports.update().filter_by(id=import_id).values(values))


def _write_down(store: Store, entry: Row, changes: Sequence[Change], history: list[tuple[int, str]]) -> int | None:
    """Put changes in the journal, and make them binding unless another import has come between. Return its id."""
    _erase_spent(store)
    with Slices(store) as slices:
        connection = slices.turn()
        import_id = insert(connection, imports, entry | {"stage": Stage.WAITING, "done": 0, "made_at": now()})
        for step in batched(enumerate(changes, 1), _STEP):
            rows = [
                {"number": number, "item_id": item_id, "version": version, "content": _to_text(columns)}
                for number, (item_id, version, columns) in step
            ]
            (connection := slices.turn()).execute(import_changes.insert().values(import_id=import_id), rows)
            _update(connection, import_id, made_at=now())
        require_live(connection, entry["corpus_id"])
        is_current = (
            _history(connection, entry["corpus_id"]) == history
            and all(stage in (Stage.STORED, Stage.UNDONE) for _, stage in history)
            and connection.scalar(select(imports.c.stage).filter_by(id=import_id)) == Stage.WAITING
        )
        _update(connection, import_id, stage=Stage.STORING if is_current else Stage.DROPPED)
    return import_id if is_current else None


def _see_through(store: Store, import_id: int, what: str) -> Tally:
    try:
        return _finish(store, import_id)
    except (KeyboardInterrupt, StoreUnavailable) as error:
        cause = error.message if isinstance(error, StoreUnavailable) else "Stopped"
        raise SemAlignError(f"{cause}. The {what} finishes by itself when the project is next used") from None


def _finish(store: Store, import_id: int) -> Tally:
    """Work until the import is stored or undone. One that cannot be stored is undone."""
    try:
        return _work(store, import_id)
    except StoreUnavailable:
        raise
    except Exception:
        with store.writing() as connection:
            failed = imports.update().filter_by(id=import_id, stage=Stage.STORING)
            connection.execute(failed.values(stage=Stage.UNDOING, report=Tally().to_text()))
        _work(store, import_id)
        raise


def _work(store: Store, import_id: int) -> Tally:
    with Slices(store) as slices:
        while True:
            connection = slices.turn()
            entry = connection.execute(select(imports).filter_by(id=import_id)).one()
            tally = Tally.from_text(entry.report)
            if entry.stage not in (Stage.STORING, Stage.UNDOING):
                break
            step = _store_step if entry.stage == Stage.STORING else _undo_step
            _update(connection, import_id, **step(connection, entry, tally), report=tally.to_text())
    if entry.stage != Stage.STORED:
        _erase_spent(store)
    return tally


def _store_step(connection: Connection, entry: Any, tally: Tally) -> Row:
    """Store the next changes, and return the entry's new columns."""
    query = select(import_changes).filter_by(import_id=entry.id).where(import_changes.c.number > entry.done)
    if not (changes := connection.execute(query.order_by(import_changes.c.number).limit(_STEP)).all()):
        if not tally.counts["changed"]:
            return {"stage": Stage.DROPPED}  # it has changed nothing, so there is nothing to undo
        _swap_knowledge(connection, entry)
        return {"stage": Stage.STORED}
    stored, made = _items(connection, changes), []
    with changing(connection, entry.corpus_id, stored):
        made += _add(connection, entry.corpus_id, [change for change in changes if change.item_id is None], tally)
        writer = _Writer(connection, entry.corpus_id, Cause.IMPORT, tally)
        for change in changes:
            if (item := stored.get(change.item_id)) is not None:
                columns = json.loads(change.content)
                if entry.kind == Kind.RELEASE:
                    merged = releases.merge(connection, item, columns)
                else:  # a record that has been repaired meanwhile keeps its own proposal
                    merged = releases.with_proposal(item, columns if item.version == change.version else {})
                made.append({"at": change.number, "item_id": item.id} | writer.write(item, merged))
        writer.flush()
    if made:
        tally.counts["changed"] += sum(row["digest"] is not None for row in made)
        connection.execute(import_changes.update().filter_by(import_id=entry.id, number=bindparam("at")), made)
    return {"done": changes[-1].number}


def _add(connection: Connection, corpus_id: int, changes: list[Any], tally: Tally) -> list[Row]:
    """Insert new records, and return what the journal keeps of each."""
    if not changes:
        return []
    last, rows = last_position(connection, corpus_id), [json.loads(change.content) for change in changes]
    connection.execute(
        items.insert(), [row | {"corpus_id": corpus_id, "position": at} for at, row in enumerate(rows, last + 1)]
    )
    added = select(items.c.id).filter_by(corpus_id=corpus_id).where(items.c.position > last).order_by(items.c.position)
    tally.counts["added"] += len(rows)
    return [
        {"at": change.number, "item_id": item_id, "version": 0, "digest": _digest(row["record"]), "content": None}
        for change, row, item_id in zip(changes, rows, connection.scalars(added).all(), strict=True)
    ]


def _undo_step(connection: Connection, entry: Any, tally: Tally) -> Row:
    """Take back the last changes that still stand, and return the entry's new columns."""
    query = select(import_changes).filter_by(import_id=entry.id).where(import_changes.c.number <= entry.done)
    if not (changes := connection.execute(query.order_by(import_changes.c.number.desc()).limit(_STEP)).all()):
        _close_gaps(connection, entry.corpus_id)
        return {"stage": Stage.UNDONE}
    stored, added = _items(connection, changes), []
    with changing(connection, entry.corpus_id, stored):
        writer = _Writer(connection, entry.corpus_id, Cause.UNDO, tally)
        for change in changes:
            if change.digest is None:
                continue
            item, earlier = stored[change.item_id], json.loads(change.content or "null")
            if _has_later_work(connection, item, change, earlier):
                tally.add(["left"], item.label)
            elif earlier is None:
                added.append(item.id)
            else:
                writer.write(item, releases.taken_back(connection, item, earlier))
        writer.flush()
        unreadable = select(items.c.id).where(items.c.id.in_(stored), ~items.c.readable)
        for table in (assignments, picks):
            connection.execute(table.delete().where(table.c.item_id.in_([*added, *connection.scalars(unreadable)])))
        connection.execute(versions.delete().where(versions.c.item_id.in_(added)))
        connection.execute(items.delete().where(items.c.id.in_(added)))
    tally.counts["removed"] += len(added)
    return {"done": changes[-1].number - 1}


def _has_later_work(connection: Connection, item: Any, change: Any, earlier: Row | None) -> bool:
    """Return whether taking a change back would undo a repair, or remove a record as someone has decided on it."""
    if _digest(item.record) != change.digest:
        return True
    if earlier is not None:
        if "record" not in earlier:
            return False
        old, new = jsonl.read_record(earlier["record"]), jsonl.read_record(item.record)
        if isinstance(old, Record) and isinstance(new, Record) and fits_alike(old, new):
            return False
    d, v = decisions.c, versions.c
    is_decided = exists().where(d.item_id == item.id, d.version >= change.version, d.action != Action.REPAIR)
    is_repaired = exists().where(v.item_id == item.id, v.number >= change.version, v.cause.in_(BY_HAND))
    return bool(connection.scalar(select(is_decided | is_repaired)))


def _undo_first(connection: Connection, corpus: Corpus) -> None:
    if connection.scalar(select(decisions.c.id).filter_by(corpus_id=corpus.id).limit(1)):
        raise SemAlignError(
            f"That import made {corpus.name}, and decisions have been made in it since. "
            "More → Remove on the home page hides it, and keeps them"
        )
    connection.execute(corpora.update().filter_by(id=corpus.id).values(live_name=None))


class _Writer:
    """Sets items' columns. Those that need no new version are written together by `flush`."""

    def __init__(self, connection: Connection, corpus_id: int, cause: Cause, tally: Tally) -> None:
        self._connection, self._corpus_id, self._cause, self._tally = connection, corpus_id, cause, tally
        self._updates: dict[tuple[str, ...], list[Row]] = {}

    def write(self, item: Any, merged: Merged) -> Row:
        """Return what the journal keeps of the change."""
        connection, old, fates = self._connection, item._asdict(), list(merged.fates)
        new = {name: value for name, value in merged.columns.items() if value != old[name]}
        if merged.is_version:
            columns = {"proposal": item.proposal} | merged.columns
            outcomes = replace_record(connection, self._corpus_id, stored_from_row(item), columns, "", self._cause)
            fates += ["flagged"] * any(outcome.doubts for outcome in outcomes)
        if "label" in new:
            marks = bookmarks.update().filter_by(corpus_id=self._corpus_id, label=item.label)
            connection.execute(marks.values(label=new["label"]))
        self._tally.add(fates, new.get("label", item.label))
        if not new:
            return {"version": None, "digest": None, "content": None}
        self._updates.setdefault(tuple(sorted(new)), []).append(new | {"item": item.id})
        earlier = {name: old[name] for name in {*new, *["proposal"] * ("record" in new)}}
        digest = _digest(new.get("record", item.record))
        return {"version": item.version + merged.is_version, "digest": digest, "content": _to_text(earlier)}

    def flush(self) -> None:
        for rows in self._updates.values():
            self._connection.execute(items.update().where(items.c.id == bindparam("item")), rows)


def _items(connection: Connection, changes: Sequence[Any]) -> dict[int, Any]:
    query = select(items).where(items.c.id.in_([change.item_id for change in changes if change.item_id]))
    return {item.id: item for item in connection.execute(query)}


def _close_gaps(connection: Connection, corpus_id: int) -> None:
    query = select(items.c.id, items.c.position).filter_by(corpus_id=corpus_id).order_by(items.c.position)
    rows = enumerate(connection.execute(query).all(), 1)
    if moved := [{"item": item.id, "position": at} for at, item in rows if item.position != at]:
        with changing(connection, corpus_id, []):
            connection.execute(items.update().where(items.c.id == bindparam("item")), moved)


def _swap_knowledge(connection: Connection, entry: Any) -> None:
    if entry.learnt is not None:
        owner = {"corpus_id": entry.corpus_id}
        _update(connection, entry.id, learnt=connection.scalar(select(knowledge.c.learnt).filter_by(**owner)) or "")
        put(connection, knowledge, owner, {"learnt": entry.learnt})


def _erase_spent(store: Store) -> None:
    """Free the room of the changes that nobody will need again."""
    abandoned = imports.update().filter_by(stage=Stage.WAITING).where(imports.c.made_at < now() - ABANDONED_AFTER)
    has_changes = exists().where(import_changes.c.import_id == imports.c.id)
    spent = select(imports.c.id).where(imports.c.stage.in_((Stage.DROPPED, Stage.UNDONE)), has_changes).limit(1)
    with Slices(store) as slices:
        slices.turn().execute(abandoned.values(stage=Stage.DROPPED))
        while import_id := (connection := slices.turn()).scalar(spent):
            some = select(import_changes.c.number).filter_by(import_id=import_id).limit(10 * _STEP)
            own = import_changes.delete().filter_by(import_id=import_id)
            connection.execute(own.where(import_changes.c.number.in_(some)))


def _to_text(columns: Row) -> str:
    return json.dumps(columns, ensure_ascii=False)


def _digest(record: str) -> str:
    return hashlib.sha256(record.encode()).hexdigest()[:32]
