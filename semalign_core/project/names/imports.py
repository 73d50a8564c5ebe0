"""Store sentence pairs with proposed or given Chinese names, and propose again for a repaired row."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial

from sqlalchemy import Connection, or_, select

from semalign_core.errors import Problem, SemAlignError
from semalign_core.formats.pairs.reader import with_cells
from semalign_core.formats.sbn.drs import can_be_written, find_names, replace_names
from semalign_core.model.decision import FROM_FILE
from semalign_core.model.pair import Pair, Projection, Replacement
from semalign_core.model.record import AnyRecord, BadRecord, Record
from semalign_core.names.projection import PairOrPiece, Projector, Settings, check, project
from semalign_core.project.corpora import Corpus
from semalign_core.project.decisions import Row
from semalign_core.project.imports import import_rows, item_columns, proposal_columns, replace_proposals
from semalign_core.project.kinds import NAMES
from semalign_core.project.names import rows
from semalign_core.project.reports import Imported
from semalign_core.project.versions import Stored
from semalign_core.repair.edit import read_edited_drs, sbn_lines
from semalign_core.store.database import Store
from semalign_core.store.rows import record_from_text
from semalign_core.store.schema import items

OnProgress = Callable[[int, int], None]
_MOST_OTHERS = 200  # of each kind; enough to learn spellings and word links from, within a second
_OWN_DRS = "The row's Chinese DRS differs from the English in more than its names, so the change was not made in it"


def import_names(
    store: Store,
    name: str,
    pairs: Iterable[PairOrPiece],
    settings: Settings,
    on_progress: OnProgress | None = None,
    *,
    keep_given: bool = False,
    report: Callable[[list[Problem]], None] = lambda _: None,
) -> Imported:
    """Store the pairs once all are read. With `keep_given`, the file's own `sbn_zh` is what gets reviewed."""

    def stored_rows() -> Iterator[Row]:
        job = Projector(pairs, replace(settings, word_links=True), on_progress, checks=keep_given)
        job.require_readable()
        for problems, batch in job.finish(partial(_stored_rows, FROM_FILE if keep_given else str(settings.method))):
            report(problems)
            yield from batch

    return import_rows(store, name, NAMES, "zh", stored_rows())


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


def revise_row(record: AnyRecord, en: str, zh: str, drs: str) -> Record:
    """A Chinese DRS that came with the row follows the English one, and keeps its spellings."""
    old = replace(rows.pair_of(record), id=record.id)
    read, sbn_zh = read_edited_drs(drs), old.sbn_zh
    sbn_en = old.sbn_en if drs == sbn_lines(old.sbn_en) else read.to_sbn()
    notes = list(read.flaws.values())
    if sbn_zh.strip() and sbn_en != old.sbn_en:
        sbn_zh = _chinese_drs(old, sbn_en)
        notes += [] if sbn_zh else [_OWN_DRS]
    cells = {"en": " ".join(en.split()), "zh": " ".join(zh.split())}
    cells |= {f"{side}_tokens": "" for side, text in cells.items() if text.split() != getattr(old, side).split()}
    pair = with_cells(old, cells | {"sbn_en": sbn_en, "sbn_zh": sbn_zh or old.sbn_zh})
    english = find_names(sbn_en)
    given = tuple(map(Replacement, english, [*find_names(pair.sbn_zh), *[""] * len(english)]))
    revised = rows.record_of(Projection(pair, pair.sbn_zh, given), is_given=bool(pair.sbn_zh.strip()))
    if isinstance(revised, BadRecord):
        raise SemAlignError(revised.problems[0].message)
    return replace(revised, problems=tuple(Problem(note, 0, record.id) for note in notes))


def other_rows(connection: Connection, corpus_id: int, item: Stored, record: Record) -> list[tuple[str, str]]:
    """Give sentence pairs to learn from: some with the same names, and some more."""
    query = select(items.c.record).filter_by(corpus_id=corpus_id).where(items.c.readable, items.c.id != item.id)
    query = query.order_by(items.c.position).limit(_MOST_OTHERS)
    named = [items.c.record.contains(name.english, autoescape=True) for name in rows.names_of(record)]
    texts = [*connection.scalars(query.where(or_(*named))), *connection.scalars(query)] if named else []
    return [(pair.en, pair.zh) for pair in (rows.pair_of(record_from_text(text)) for text in dict.fromkeys(texts))]


def proposed(record: Record, method: str, others: list[tuple[str, str]]) -> Row:
    """Give the item's columns. Spellings that came with the file are rated again rather than replaced."""
    pair = rows.pair_of(record)
    is_given = method == FROM_FILE and bool(pair.sbn_zh.strip())
    settings = Settings(parallel=others, word_links=True)
    [projection] = (check if is_given else project)([pair], settings)
    links, tags = rows.proposal_of(projection, record)
    columns = proposal_columns(links, FROM_FILE if is_given else str(settings.method), tags, 1 - projection.risk)
    return item_columns(record, "") | columns | {"has_work": bool(links)}


def _chinese_drs(old: Pair, sbn_en: str) -> str:
    """Return nothing where the old Chinese DRS is more than the English with other names."""
    english, chinese = find_names(old.sbn_en), find_names(old.sbn_zh)
    one, other = (replace_names(drs, ["_"] * len(find_names(drs))).split() for drs in (old.sbn_en, old.sbn_zh))
    if one != other:
        return ""
    unused = [(en, zh) for en, zh in zip(english, chinese, strict=True) if can_be_written(zh)]
    names = []
    for name in find_names(sbn_en):
        at = next((at for at, (en, _) in enumerate(unused) if en == name), None)
        names.append(name if at is None else unused.pop(at)[1])
    return replace_names(sbn_en, names)
