"""The order in which an annotator meets the items, and where they stopped."""

from dataclasses import dataclass
from enum import StrEnum

from sqlalchemy import ColumnElement, exists, select, tuple_

from semalign_core.errors import SemAlignError
from semalign_core.store.corpora import Corpus
from semalign_core.store.database import Store, now, put
from semalign_core.store.items import Status
from semalign_core.store.schema import bookmarks, corpora, items, states


class Order(StrEnum):
    FILE = "file"
    LEAST_SURE = "least-sure"


class Filter(StrEnum):
    ALL = "all"
    TODO = "todo"  # drafts too
    ACCEPTED = "accepted"
    CHANGED = "changed"
    SKIPPED = "skipped"
    FLAGGED = "flagged"


@dataclass(frozen=True)
class Queue:
    store: Store
    corpus: Corpus
    annotator: str
    order: Order = Order.FILE
    filter: Filter = Filter.ALL

    def following(self, item_id: int | None, limit: int, *, backwards: bool = False) -> list[int]:
        """List the items after this one, or from the start, nearest first; the cost does not grow with the corpus."""
        key = [items.c.position] if self.order is Order.FILE else [items.c.sureness, items.c.position]
        query = select(items.c.id).where(items.c.corpus_id == self.corpus.id, items.c.readable, *self._wanted())
        with self.store.reading() as connection:
            if start := connection.execute(select(*key).where(items.c.id == item_id)).first():
                query = query.where(tuple_(*key) < tuple_(*start) if backwards else tuple_(*key) > tuple_(*start))
            query = query.order_by(*(column.desc() if backwards else column for column in key))
            return list(connection.scalars(query.limit(limit)))

    def find(self, name: str) -> int:
        """Find an item by its id, by one of several ids joined with `;`, or by `#position`."""
        name = name.strip()
        label = items.c.label
        ways: list[ColumnElement[bool]] = [
            label == name,
            label.startswith(f"{name} ", autoescape=True) | (";" + label + ";").contains(f";{name};", autoescape=True),
        ]
        if (digits := name.removeprefix("#")).isdecimal() and len(digits) < 10:
            ways.append(items.c.position == int(digits))
        query = select(items.c.id, items.c.readable).where(items.c.corpus_id == self.corpus.id)
        with self.store.reading() as connection:
            row = next(filter(None, (connection.execute(query.where(way).limit(1)).first() for way in ways)), None)
        if row is None:
            raise SemAlignError(f"This corpus has no id {name}")
        if not row.readable:
            raise SemAlignError(f"Record {name} could not be read; the home page says why")
        return int(row.id)

    def bookmark(self, label: str) -> None:
        values = {"label": label, "queue_order": self.order, "queue_filter": self.filter, "saved_at": now()}
        with self.store.writing() as connection:
            put(connection, bookmarks, {"corpus_id": self.corpus.id, "annotator": self.annotator}, values)

    def _wanted(self) -> list[ColumnElement[bool]]:
        own = (states.c.item_id == items.c.id, states.c.annotator == self.annotator)
        if self.filter is Filter.TODO:
            return [~exists().where(*own, states.c.status.not_in((Status.TODO, Status.DRAFT)))]
        return [] if self.filter is Filter.ALL else [exists().where(*own, states.c.status == self.filter)]


def resume(store: Store, corpus: Corpus, annotator: str) -> tuple[Queue, str]:
    """Return the queue as the annotator left it, and the id they were at."""
    with store.reading() as connection:
        row = connection.execute(select(bookmarks).filter_by(corpus_id=corpus.id, annotator=annotator)).first()
    if row is None:
        return Queue(store, corpus, annotator), ""
    return Queue(store, corpus, annotator, Order(row.queue_order), Filter(row.queue_filter)), row.label


def last_corpus_name(store: Store, annotator: str) -> str | None:
    query = (
        select(corpora.c.live_name)
        .join(bookmarks)
        .where(bookmarks.c.annotator == annotator, corpora.c.live_name.is_not(None))
    )
    with store.reading() as connection:
        name: str | None = connection.scalar(query.order_by(bookmarks.c.saved_at.desc()).limit(1))
    return name
