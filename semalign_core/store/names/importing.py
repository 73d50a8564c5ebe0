"""Store sentence pairs with proposed or given Chinese names."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from sqlalchemy import select

from semalign_core.formats import jsonl
from semalign_core.names.projecting import Settings, check, project
from semalign_core.pair import Pair, Projection
from semalign_core.record import AnyRecord, Record
from semalign_core.store.corpora import Corpus, recount
from semalign_core.store.database import Store
from semalign_core.store.importing import Imported, Shape, check_fit, item_columns, proposal_columns, store_rows
from semalign_core.store.items import FROM_FILE
from semalign_core.store.merging import Row, update_items
from semalign_core.store.names import rows
from semalign_core.store.schema import items

OnProgress = Callable[[int, int], None]
_SHAPE = Shape("zh", is_drs=True, is_names=True)


def import_names(
    store: Store,
    name: str,
    pairs: Sequence[Pair],
    settings: Settings,
    on_progress: OnProgress | None = None,
    *,
    keep_given: bool = False,
) -> Imported:
    """Store the pairs, all of them or none. With `keep_given`, the file's own `sbn_zh` is what gets reviewed."""
    check_fit(store, name, _SHAPE)
    projections = (check if keep_given else project)(pairs, replace(settings, word_links=True), on_progress)
    method = FROM_FILE if keep_given else str(settings.method)
    return store_rows(store, name, _SHAPE, [stored_row(projection, method) for projection in projections])


def propose_names_again(
    store: Store, corpus: Corpus, settings: Settings, on_progress: OnProgress | None = None
) -> None:
    """Replace the proposals, the file's included. Each decision keeps the proposal it was made on."""
    query = select(items.c.id, items.c.version, items.c.record).filter_by(corpus_id=corpus.id)
    with store.reading() as connection:
        stored = connection.execute(query.order_by(items.c.position)).all()
    records = [jsonl.read_record(item.record) for item in stored]
    projections = project(list(map(rows.pair_of, records)), replace(settings, word_links=True), on_progress)
    with store.writing() as connection:
        unchanged = set(connection.execute(query.with_only_columns(items.c.id, items.c.version)).all())
        changes = [
            {"item": item.id, **_proposal(projection, record, str(settings.method))}
            for item, record, projection in zip(stored, records, projections, strict=True)
            if isinstance(record, Record) and (item.id, item.version) in unchanged
        ]
        update_items(connection, changes)
        recount(connection, corpus.id)


def stored_row(projection: Projection, method: str) -> Row:
    record, pair = rows.record_of(projection, is_given=method == FROM_FILE), projection.pair
    return item_columns(record, (pair.en, pair.zh, pair.sbn_en)) | _proposal(projection, record, method)


def _proposal(projection: Projection, record: AnyRecord, method: str) -> Row:
    links, tags = rows.proposal_of(projection, record) if isinstance(record, Record) else ((), {})
    return proposal_columns(links, method, tags, 1 - projection.risk) | {"has_work": bool(links)}
