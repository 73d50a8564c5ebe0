"""Search indexes, saved in the database so that the first search after a restart is as quick as any.

An index is never trusted to be current. Each sentence has a stamp, and those whose stamps differ are indexed again.
"""

import json
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from functools import partial
from typing import Any
from zipfile import BadZipFile

import numpy as np
from sqlalchemy import Connection, Select, func, select

from semalign_core.alignment import Alignment, Kind
from semalign_core.explore.columns import Ints, Table
from semalign_core.explore.index import FORMAT, Entry, Index
from semalign_core.formats.penman import read_graph
from semalign_core.parallel import batched, mapped
from semalign_core.store import history
from semalign_core.store.corpora import Corpus, last_position
from semalign_core.store.database import Store, StoreUnavailable, put, streamed
from semalign_core.store.items import GOLD, links_to_text, record_from_text
from semalign_core.store.schema import corpora, decisions, indexes, items
from semalign_core.text.language import load_language
from semalign_core.version import VERSION

PROPOSALS = ""  # the owner of the index that holds every sentence; no annotator has this name
_FORMAT = f"{VERSION}/{FORMAT}"  # another release may find other lemmas
_BATCH_SIZE, _TASK_SIZE = 500, 2000
_PART = 70_000  # positions; so many are built at a time, and saved without keeping others waiting
_ITEM = (items.c.id.label("item"), items.c.position, items.c.label, items.c.record, items.c.proposal)


@dataclass(frozen=True)
class Kept:
    """An index, the corpus's revision when it was checked, and how many of its sentences have yet to be saved.

    An index of decisions need not be checked again while its `moment` lasts.
    """

    index: Index
    revision: int = -1
    unsaved: int = 0
    moment: object = None


def index_corpus(store: Store, corpus: Corpus, processes: int = 1) -> None:
    """Bring the saved index up to date now, so that no search has to."""
    parts = range(0) if corpus.is_names else _parts(store, corpus)
    with suppress(StoreUnavailable), store.writing() as connection:  # undoing an import can shorten a corpus
        connection.execute(indexes.delete().filter_by(corpus_id=corpus.id).where(indexes.c.part >= len(parts)))
    for part in parts:
        with store.reading() as connection:
            kept = with_proposals(connection, corpus, load(connection, corpus, PROPOSALS, part), part, processes)
        _save_part(store, corpus, PROPOSALS, part, kept.index, kept.revision)


def load(connection: Connection, corpus: Corpus, owner: str, part: int | None = None) -> Kept:
    """Load one part, or all of them as one index."""
    query = select(indexes.c.content, indexes.c.revision).filter_by(corpus_id=corpus.id, owner=owner, format=_FORMAT)
    found = []
    for row in connection.execute(query.order_by(indexes.c.part) if part is None else query.filter_by(part=part)):
        with suppress(BadZipFile):  # a damaged part is built again
            found.append(Kept(Index.from_bytes(row.content), row.revision))
    if not found:
        return Kept(Index.of_entries([], load_language(corpus.language)))
    is_whole = part is not None or len(found) > last_position(connection, corpus.id) // _PART
    index = Index.join([kept.index for kept in found]) if len(found) > 1 else found[0].index
    return Kept(index, min(kept.revision for kept in found)) if is_whole else Kept(index)


def saved_revision(connection: Connection, corpus: Corpus) -> int:
    query = select(func.min(indexes.c.revision)).filter_by(corpus_id=corpus.id, owner=PROPOSALS, format=_FORMAT)
    return connection.scalar(query) or 0


def save(store: Store, corpus: Corpus, owner: str, kept: Kept) -> Kept:
    for part in _parts(store, corpus):
        index = kept.index.only(kept.index.sentences["position"] // _PART == part)
        _save_part(store, corpus, owner, part, index if index is kept.index else _compact(index), kept.revision)
    return replace(kept, unsaved=0)


def with_proposals(
    connection: Connection, corpus: Corpus, kept: Kept, part: int | None = None, processes: int = 1
) -> Kept:
    """Update an index of every readable record, or of those in one part, with its stored proposal."""
    revision = connection.execute(select(corpora.c.revision).filter_by(id=corpus.id)).scalar_one()
    if revision == kept.revision:
        return kept
    query = select(*_ITEM).where(items.c.corpus_id == corpus.id, items.c.readable)
    query = query if part is None else query.where(items.c.position.between(part * _PART, (part + 1) * _PART - 1))
    stamps = {row[0]: zlib.crc32(" ".join(map(str, row)).encode()) for row in streamed(connection, query)}
    index, stale = _without_stale(kept.index, np.array(list(stamps), int), np.array(list(stamps.values()), int))
    found = ((row, stamps[row.item]) for row in rows_among(connection, select(*_ITEM), items.c.id, stale.tolist()))
    newer = list(mapped(partial(_indexed, corpus.language), batched(found, _TASK_SIZE), processes, least=8))
    index = index.updated(Index.join(newer)) if newer else index
    return Kept(index, revision, max(len(stale), 1))  # the new revision is worth saving by itself


def with_decisions(connection: Connection, corpus: Corpus, kept: Kept, chosen: dict[int, int], proposed: Index) -> Kept:
    """Update an index of the items to which `chosen` gives a decision."""
    item_ids, decision_ids = np.array(list(chosen), int), np.array(list(chosen.values()), int)
    order = np.argsort(proposed.sentences["item"])
    is_readable = np.isin(item_ids, proposed.sentences["item"])
    item_ids, decision_ids = item_ids[is_readable], decision_ids[is_readable]
    rows = order[np.searchsorted(proposed.sentences["item"], item_ids, sorter=order)]
    stamps = decision_ids << 32 | proposed.sentences["stamp"][rows]
    index, stale = _without_stale(kept.index, item_ids, stamps)
    if not len(stale) and index is kept.index:
        return kept
    is_stale = np.isin(item_ids, stale)
    stamp_of = dict(zip(item_ids[is_stale].tolist(), stamps[is_stale].tolist(), strict=True))
    query = select(*_ITEM, items.c.version.label("latest"), decisions).join(decisions)
    found = rows_among(connection, query, decisions.c.id, decision_ids[is_stale].tolist())
    entries = (_decided(connection, row, stamp_of[row.item]) for row in found)
    newer = Index.of_entries(entries, load_language(corpus.language))
    return Kept(index.updated(newer), kept.revision, kept.unsaved + len(stale))


def decision_of(index: Index, sentence: int) -> int | None:
    """Return the id of the decision that gave a sentence its links."""
    return int(index.sentences["stamp"][sentence] >> 32) if index.sentences["is_decided"][sentence] else None


def _parts(store: Store, corpus: Corpus) -> range:
    with store.reading() as connection:
        return range(last_position(connection, corpus.id) // _PART + 1)


def _save_part(store: Store, corpus: Corpus, owner: str, part: int, index: Index, revision: int) -> None:
    values = {"format": _FORMAT, "revision": revision, "content": index.to_bytes()}
    with suppress(StoreUnavailable), store.writing() as connection:  # all that is lost is time
        put(connection, indexes, {"corpus_id": corpus.id, "owner": owner, "part": part}, values)


def _compact(index: Index) -> Index:
    """Drop the texts that only other parts use."""

    def compact(table: Table) -> Table:
        columns, texts = dict(table.columns), {}
        for name, listed in table.texts.items():
            used, codes = np.unique(table[name], return_inverse=True)
            columns[name], texts[name] = codes.astype(np.int32), [listed[code] for code in used.tolist()]
        return Table(table.sizes, columns, texts)

    return Index(*(compact(getattr(index, table.name)) for table in fields(index)))


def _indexed(language: str, rows: list[tuple[Any, int]]) -> Index:
    return Index.of_entries((_entry(row, row.proposal, stamp) for row, stamp in rows), load_language(language))


def _without_stale(index: Index, item_ids: Ints, stamps: Ints) -> tuple[Index, Ints]:
    """Drop the sentences that are gone, and list the items that are new or have another stamp."""
    held = index.sentences
    _, ours, theirs = np.intersect1d(held["item"], item_ids, assume_unique=True, return_indices=True)
    return index.only(held.marking(ours)), np.delete(item_ids, theirs[held["stamp"][ours] == stamps[theirs]])


def rows_among(connection: Connection, query: Select[Any], key: Any, wanted: list[int]) -> Iterator[Any]:
    for start in range(0, len(wanted), _BATCH_SIZE):
        yield from connection.execute(query.where(key.in_(wanted[start : start + _BATCH_SIZE]))).all()


def _entry(row: Any, written_links: str, stamp: int) -> Entry:
    """Read without the checks that the record passed on import, which would take as long as all the rest."""
    data = json.loads(row.record)
    words = [data["text"][start:end] for start, end in data["tokens"]]
    links = [Alignment(one["tokens"], one["elements"], Kind(one["kind"])) for one in json.loads(written_links)]
    return Entry(row.item, row.position, row.label, words, read_graph(data["graph"]), links, stamp=stamp)


def _decided(connection: Connection, row: Any, stamp: int) -> Entry:
    links, status = row.links, row.status
    if links is not None and row.version != row.latest:
        carried = history.read_decision(connection, row, record_from_text(row.record), row.latest)
        links, status = links_to_text(carried.links or ()), carried.status
    return _entry(row, links or "[]", stamp)._replace(is_gold=status in GOLD, is_decided=links is not None)
