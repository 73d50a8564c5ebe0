"""Store sentence pairs with proposed or given Chinese names."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial

from semalign_core.errors import Problem
from semalign_core.names.job import Entry, Job
from semalign_core.names.projecting import Settings, project
from semalign_core.pair import Projection
from semalign_core.record import AnyRecord, Record
from semalign_core.store.corpora import Corpus
from semalign_core.store.database import Store
from semalign_core.store.importing import Imported, import_rows, item_columns, proposal_columns, replace_proposals
from semalign_core.store.items import FROM_FILE
from semalign_core.store.loading import Shape
from semalign_core.store.merging import Row
from semalign_core.store.names import rows

OnProgress = Callable[[int, int], None]
_SHAPE = Shape("zh", is_drs=True, is_names=True)


def import_names(
    store: Store,
    name: str,
    pairs: Iterable[Entry],
    settings: Settings,
    on_progress: OnProgress | None = None,
    *,
    keep_given: bool = False,
    report: Callable[[list[Problem]], None] = lambda _: None,
) -> Imported:
    """Store the pairs once all are read. With `keep_given`, the file's own `sbn_zh` is what gets reviewed."""

    def stored_rows() -> Iterator[Row]:
        job = Job(pairs, replace(settings, word_links=True), on_progress, checks=keep_given)
        job.require_readable()
        for problems, batch in job.finish(partial(_stored_rows, FROM_FILE if keep_given else str(settings.method))):
            report(problems)
            yield from batch

    return import_rows(store, name, _SHAPE, stored_rows())


def propose_names_again(store: Store, corpus: Corpus, settings: Settings, on_progress: OnProgress | None = None) -> str:
    """Replace the proposals, the file's included, and return a report of what changed."""

    def proposals(stored: Iterator[AnyRecord]) -> Iterator[Row | None]:
        records = list(stored)
        projections = project(map(rows.pair_of, records), replace(settings, word_links=True), on_progress)
        for record, projection in zip(records, projections, strict=True):
            yield _proposal(projection, record, str(settings.method)) if isinstance(record, Record) else None

    return replace_proposals(store, corpus, proposals)


def _stored_rows(method: str, projections: list[Projection]) -> tuple[list[Problem], list[Row]]:
    problems = [problem for projection in projections for problem in projection.pair.problems]
    return problems, [_stored_row(projection, method) for projection in projections]


def _stored_row(projection: Projection, method: str) -> Row:
    record, pair = rows.record_of(projection, is_given=method == FROM_FILE), projection.pair
    return item_columns(record, (pair.en, pair.zh, pair.sbn_en)) | _proposal(projection, record, method)


def _proposal(projection: Projection, record: AnyRecord, method: str) -> Row:
    links, tags = rows.proposal_of(projection, record) if isinstance(record, Record) else ((), {})
    return proposal_columns(links, method, tags, 1 - projection.risk) | {"has_work": bool(links)}
