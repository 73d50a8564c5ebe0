"""Write a names corpus back out: the corrected rows, the dictionary, or the list of corrections."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from enum import StrEnum
from itertools import chain
from typing import Any, NamedTuple

from semalign_core.formats import jsonl
from semalign_core.formats.name_dictionary import write_dictionary
from semalign_core.formats.pair_rows import DEFAULT_COLUMNS, named_cells
from semalign_core.formats.table import write_row
from semalign_core.pair import Pair
from semalign_core.parallel import batched, mapped
from semalign_core.record import BadRecord, Record
from semalign_core.spool import Spool
from semalign_core.store.corpora import Corpus
from semalign_core.store.database import Store
from semalign_core.store.exporting import BATCH_SIZE, LEAST_BATCHES, Decided, What, decided_items
from semalign_core.store.items import FINAL, Links, Status, links_from_text
from semalign_core.store.names import rows

Table = list[list[str]]
_Cells = tuple[dict[str, str], list[str]]  # those that a row came with, and those that are added
_ADDED = ("sbn_zh", "status", "decided_by")
_STANDING = "decided"
_OUTDATED = ("risk", "reasons")  # they were about the names before correction


class Part(StrEnum):
    CORPUS = "corpus"
    DICTIONARY = "dictionary"
    CORRECTIONS = "corrections"


class _Row(NamedTuple):
    decided: Decided
    record: Record | BadRecord
    pair: Pair
    links: Links
    proposal: Links


def export_names(store: Store, corpus: Corpus, annotator: str, part: Part, what: What = What.CURRENT) -> str:
    """Write a tab-separated table."""
    return "".join(map(write_row, names_rows(store, corpus, annotator, part, what)))


def names_table(store: Store, corpus: Corpus, annotator: str, part: Part, what: What = What.CURRENT) -> Table:
    return list(names_rows(store, corpus, annotator, part, what))


def names_rows(
    store: Store, corpus: Corpus, annotator: str, part: Part, what: What, processes: int = 1
) -> Iterator[list[str]]:
    """Yield the headings and the rows. `what` concerns the corpus; the other two hold all that a person has decided."""
    with store.reading() as connection:
        found = decided_items(connection, corpus, annotator, what if part is Part.CORPUS else What.CURRENT)
        batches = batched((decided for decided in found if part is Part.CORPUS or decided.decision), BATCH_SIZE)
        work: dict[Part, Any] = {
            Part.CORPUS: _corpus_cells,
            Part.DICTIONARY: _spellings,
            Part.CORRECTIONS: _corrections,
        }
        made = chain.from_iterable(mapped(work[part], batches, processes, least=LEAST_BATCHES))
        if part is Part.CORPUS:
            yield from _corpus(made, is_team=annotator == FINAL)
        elif part is Part.DICTIONARY:
            yield from _dictionary(made)
        else:
            yield ["id", "english", "proposed", "corrected", "error", "decided_by", "status", "en", "zh"]
            yield from made


def _read(decided: Decided) -> _Row:
    item, decision, _, verdict = decided
    record = jsonl.read_record(item.record)
    links = proposal = links_from_text(item.proposal, record) if isinstance(record, Record) else ()
    if decision and decision.links is not None and isinstance(record, Record):
        links, shown = (links_from_text(text, record) for text in (decision.links, decision.shown))
        if not verdict or (shown and not verdict.adjudicator):  # a hidden proposal stays hidden from its annotator
            proposal = shown
    return _Row(decided, record, rows.pair_of(record), links, proposal)


def _corpus_cells(batch: list[Decided]) -> list[_Cells]:
    found = []
    for row in map(_read, batch):
        decided, record, pair, links, _ = row
        cells = dict(named_cells(pair))
        drs = rows.chinese_drs(record, links, mend=decided.is_gold) if isinstance(record, Record) else pair.sbn_zh
        standing = str(decided.verdict.standing) if decided.verdict else ""
        found.append((cells, [drs, _status(row), decided.by if decided.is_gold or _chosen(row) else "", standing]))
    return found


def _corpus(found: Iterator[_Cells], *, is_team: bool) -> Iterator[list[str]]:
    """The rows may have come from tables with different columns, so they wait until all of those are known."""
    columns, added = dict[str, str](), [*_ADDED, *[_STANDING] * is_team]
    with Spool[_Cells]() as waiting:
        for row in found:
            columns |= row[0]
            waiting.append(row)
        kept = [name for name in columns if name.lower() not in (*_ADDED, _STANDING, *_OUTDATED)]
        kept = kept or [*DEFAULT_COLUMNS]
        yield [*kept, *added]
        yield from ([*(cells.get(name, "") for name in kept), *ours[: len(added)]] for cells, ours in waiting)


def _status(row: _Row) -> str:
    if isinstance(row.record, BadRecord):
        return "unreadable"
    if not row.decided.is_gold:
        return "edited" if _chosen(row) else "proposed" if rows.names_of(row.record) else "no names"
    if row.decided.decision.status == Status.UNSEEN:
        return "accepted unseen"
    return "corrected" if row.proposal and row.links != row.proposal else "accepted"


def _chosen(row: _Row) -> Links:
    """Give the spellings that a person has read or chosen."""
    if row.decided.decision is None:
        return ()
    is_read = row.decided.decision.status in (Status.ACCEPTED, Status.CHANGED)
    return tuple(link for link in row.links if is_read or link.confidence is None)


def _spellings(batch: list[Decided]) -> list[tuple[str, str]]:
    found = []
    for row in map(_read, batch):
        english = dict(rows.names_of(row.record)) if isinstance(row.record, Record) else {}
        found += [(english[element], link.spelling) for element, link in rows.by_element(_chosen(row)).items()]
    return found


def _dictionary(spellings: Iterator[tuple[str, str]]) -> Table:
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for english, spelling in spellings:
        counts[english][spelling] += 1
    return [line.split("\t") for line in write_dictionary(counts).split("\n")[:-1]]


def _corrections(batch: list[Decided]) -> Table:
    table = []
    for row in map(_read, batch):
        decided, record, pair, links, proposal = row
        for _, *correction in rows.corrections(record, links, proposal) if isinstance(record, Record) else ():
            table.append([pair.id, *correction, decided.by, _status(row), pair.en, pair.zh])
    return table
