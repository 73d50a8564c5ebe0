"""Put prepared rows into a corpus, in slices. A new corpus stays hidden until it is whole."""

import uuid
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta
from typing import NamedTuple

from sqlalchemy import Connection, select

from semalign_core.errors import SemAlignError
from semalign_core.store.corpora import SELECT_CORPUS, Corpus
from semalign_core.store.database import Store, StoreUnavailable, now
from semalign_core.store.merging import Merge, Raced, Row
from semalign_core.store.schema import corpora, items
from semalign_core.store.slices import Slices

_ABANDONED_AFTER = timedelta(minutes=10)
_ERASED_AT_ONCE = 500


class Shape(NamedTuple):
    """What all records of a corpus have in common."""

    language: str
    is_drs: bool
    is_names: bool = False


def load(store: Store, name: str, shape: Shape, rows: Sequence[Row]) -> tuple[Corpus, Counter[str]]:
    """Store the rows, and count them under the names of `importing.Imported`."""
    _erase_abandoned(store)
    while True:
        with suppress(Raced):  # what is stored by then counts as already there
            return _load(store, name, shape, rows)


def find_fitting(connection: Connection, name: str, shape: Shape) -> int | None:
    """Give the id of the corpus of this name, and refuse one that holds something else."""
    row = connection.execute(SELECT_CORPUS.where(corpora.c.live_name == name)).first()
    if row and (row.is_drs, row.is_names) != shape[1:]:
        kind = "names" if row.is_names else "DRS" if row.is_drs else "AMR"
        raise SemAlignError(f"The corpus {name} holds {kind}; choose another name")
    if row and row.language != shape.language:
        raise SemAlignError(f"The corpus {name} is in another language ({row.language}); choose another name")
    return row.id if row else None


def _load(store: Store, name: str, shape: Shape, rows: Sequence[Row]) -> tuple[Corpus, Counter[str]]:
    with store.reading() as connection:
        existing = find_fitting(connection, name, shape)
        merge = Merge(connection, existing, rows)
    slices = Slices(store)
    try:
        with slices:
            connection = slices.turn()
            corpus_id = existing or _create(connection, name, shape)
            own = corpora.update().where(corpora.c.id == corpus_id)
            for step in merge.steps():
                merge.take(connection := slices.turn(), corpus_id, step)
                if not existing:
                    connection.execute(own.values(loading_at=now()))
            if not existing:
                if find_fitting(connection, name, shape):
                    raise Raced
                connection.execute(own.values(live_name=name, loading_at=None))
            corpus = Corpus(*connection.execute(SELECT_CORPUS.where(corpora.c.id == corpus_id)).one())
    except (KeyboardInterrupt, StoreUnavailable) as error:
        if existing and slices.is_split:
            cause = error.message if isinstance(error, StoreUnavailable) else "Stopped"
            raise SemAlignError(f"{cause}. Part of the file is in {name}; import it again for the rest") from None
        raise
    return corpus, merge.counts


def _create(connection: Connection, name: str, shape: Shape) -> int:
    values = {"uid": uuid.uuid4().hex, "name": name, "created_at": now(), "loading_at": now(), **shape._asdict()}
    counts = dict.fromkeys(("item_count", "bad_count", "problem_count", "revision"), 0)
    return int(connection.execute(corpora.insert().values(values | counts).returning(corpora.c.id)).scalar_one())


def _erase_abandoned(store: Store) -> None:
    """Free the room of imports that were stopped. The last items go first, so one that only slept finds out."""
    abandoned = select(corpora.c.id).where(corpora.c.loading_at < now() - _ABANDONED_AFTER).limit(1)
    with Slices(store) as slices:
        while corpus_id := (connection := slices.turn()).scalar(abandoned):
            last = select(items.c.id).filter_by(corpus_id=corpus_id).order_by(items.c.position.desc())
            if not connection.execute(items.delete().where(items.c.id.in_(last.limit(_ERASED_AT_ONCE)))).rowcount:
                connection.execute(corpora.delete().filter_by(id=corpus_id))
