"""Put prepared rows into a corpus. A new corpus stays hidden until it is whole; others change through the journal."""

import uuid
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import Connection, select

from semalign_core.errors import SemAlignError
from semalign_core.parallel import batched
from semalign_core.record import Labels
from semalign_core.store import journal, merging
from semalign_core.store.corpora import SELECT_CORPUS, Corpus, changing, last_position
from semalign_core.store.database import Store, insert, now
from semalign_core.store.merging import Change, Row
from semalign_core.store.reports import Imported, Tally
from semalign_core.store.schema import corpora, items
from semalign_core.store.slices import Slices

_STEP, _ERASED_AT_ONCE = 1000, 500


class Shape(NamedTuple):
    """What all records of a corpus have in common."""

    language: str
    is_drs: bool
    is_names: bool = False


def load(store: Store, name: str, shape: Shape, rows: Sequence[Row], unreadable: int, learnt: str | None) -> Imported:
    """Store all the rows or none, with what the aligner has `learnt` from them."""

    def plan(connection: Connection) -> tuple[Sequence[Change], Tally]:
        assert corpus
        changes = merging.find_changes(connection, corpus.id, rows)
        return changes, Tally(Counter(unchanged=len(rows) - len(changes), unreadable=unreadable))

    _erase_abandoned(store)
    tally = Tally(Counter(first=1, added=len(rows), unreadable=unreadable))
    while True:
        with store.reading() as connection:
            corpus = find_fitting(connection, name, shape)
        if corpus:
            learnt = learnt if 2 * len(rows) >= corpus.item_count else None  # a few mended records teach too little
            tally = journal.change_corpus(store, corpus.id, journal.Kind.RELEASE, plan, learnt)
        if corpus_id := corpus.id if corpus else _create(store, name, shape, rows, tally, learnt):
            with store.reading() as connection:
                return Imported(Corpus(*connection.execute(SELECT_CORPUS.filter_by(id=corpus_id)).one()), tally)


def find_fitting(connection: Connection, name: str, shape: Shape) -> Corpus | None:
    """Return the corpus of this name, and refuse one that holds something else."""
    row = connection.execute(SELECT_CORPUS.where(corpora.c.live_name == name)).first()
    if row and (row.is_drs, row.is_names) != shape[1:]:
        kind = "names" if row.is_names else "DRS" if row.is_drs else "AMR"
        raise SemAlignError(f"The corpus {name} holds {kind}; choose another name")
    if row and row.language != shape.language:
        raise SemAlignError(f"The corpus {name} is in another language ({row.language}); choose another name")
    return Corpus(*row) if row else None


def _create(store: Store, name: str, shape: Shape, rows: Sequence[Row], tally: Tally, learnt: str | None) -> int | None:
    """Return the new corpus's id, or None if another import has taken its name or erased it meanwhile."""
    values = {"uid": uuid.uuid4().hex, "name": name, "created_at": now(), "loading_at": now(), **shape._asdict()}
    counts, labels = dict.fromkeys(("item_count", "bad_count", "problem_count", "revision"), 0), Labels()
    with Slices(store) as slices:
        corpus_id = insert(connection := slices.turn(), corpora, values | counts)
        own = corpora.update().filter_by(id=corpus_id, uid=values["uid"])
        for step in batched(enumerate(rows, 1), _STEP):
            is_there = (connection := slices.turn()).execute(own.values(loading_at=now())).rowcount
            if not is_there or last_position(connection, corpus_id) != step[0][0] - 1:
                return None
            with changing(connection, corpus_id, []):
                placed = [row | {"position": at, "label": labels.take(row["label"])} for at, row in step]
                connection.execute(items.insert().values(corpus_id=corpus_id), placed)
        if find_fitting(connection, name, shape):
            return None
        connection.execute(own.values(live_name=name, loading_at=None))
        journal.note_first_import(connection, corpus_id, tally, learnt)
    return corpus_id


def _erase_abandoned(store: Store) -> None:
    """Free the room of new corpora that never became whole. The last items go first, so that a sleeper notices."""
    abandoned = select(corpora.c.id).where(corpora.c.loading_at < now() - journal.ABANDONED_AFTER).limit(1)
    with Slices(store) as slices:
        while corpus_id := (connection := slices.turn()).scalar(abandoned):
            last = select(items.c.id).filter_by(corpus_id=corpus_id).order_by(items.c.position.desc())
            if not connection.execute(items.delete().where(items.c.id.in_(last.limit(_ERASED_AT_ONCE)))).rowcount:
                connection.execute(corpora.delete().filter_by(id=corpus_id))
