"""Write a names corpus back out: the corrected rows, the dictionary, or the list of corrections."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

from semalign_core.formats import jsonl
from semalign_core.formats.name_dictionary import write_dictionary
from semalign_core.formats.table import write_row
from semalign_core.pair import Pair
from semalign_core.record import BadRecord, Record
from semalign_core.store.corpora import Corpus
from semalign_core.store.database import Store
from semalign_core.store.exporting import Decided, What, decided_items
from semalign_core.store.items import Links, Status, links_from_text
from semalign_core.store.names import rows

Table = list[list[str]]
_ADDED = ("sbn_zh", "status", "decided_by")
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
    """Write a tab-separated table. Only accepted rows differ from the proposals."""
    if part is Part.DICTIONARY:
        return write_dictionary(_dictionary(_read(store, corpus, annotator, what)))
    return "".join(map(write_row, names_table(store, corpus, annotator, part, what)))


def names_table(store: Store, corpus: Corpus, annotator: str, part: Part, what: What = What.CURRENT) -> Table:
    if part is Part.DICTIONARY:
        return [line.split("\t") for line in export_names(store, corpus, annotator, part, what).split("\n")[:-1]]
    if part is Part.CORRECTIONS:
        return _corrections(_read(store, corpus, annotator, What.GOLD))
    return _corpus(_read(store, corpus, annotator, what))


def _read(store: Store, corpus: Corpus, annotator: str, what: What) -> Iterator[_Row]:
    with store.reading() as connection:
        for decided in decided_items(connection, corpus, annotator, what):
            record = jsonl.read_record(decided.item.record)
            links = proposal = links_from_text(decided.item.proposal, record) if isinstance(record, Record) else ()
            if decided.is_gold and isinstance(record, Record):
                links, shown = (
                    links_from_text(text, record) for text in (decided.decision.links, decided.decision.shown)
                )
                proposal = shown if shown and not (decided.verdict and decided.verdict.adjudicator) else proposal
            yield _Row(decided, record, rows.pair_of(record), links, proposal)


def _corpus(found: Iterator[_Row]) -> Table:
    columns: dict[str, None] = {}
    written = []
    for decided, record, pair, links, proposal in found:
        cells = dict(pair.cells or (("id", pair.id), ("en", pair.en), ("zh", pair.zh), ("sbn_en", pair.sbn_en)))
        columns |= dict.fromkeys(name for name in cells if name.lower() not in (*_ADDED, *_OUTDATED))
        if isinstance(record, BadRecord):
            added = [pair.sbn_zh, "unreadable", ""]
        elif decided.is_gold:
            is_unseen = decided.decision.status == Status.UNSEEN
            was_blind = not decided.verdict and decided.decision.shown == "[]"
            status = "accepted unseen" if is_unseen else "accepted" if links == proposal or was_blind else "corrected"
            added = [rows.chinese_drs(record, links, mend=True), status, decided.by]
        else:
            added = [rows.chinese_drs(record, links), "proposed" if links else "no names", ""]
        written.append((cells, added))
    kept = list(columns) or ["id", "en", "zh", "sbn_en"]
    return [[*kept, *_ADDED], *([*(cells.get(name, "") for name in kept), *added] for cells, added in written)]


def _dictionary(found: Iterator[_Row]) -> dict[str, Counter[str]]:
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for row in found:
        english = dict(rows.names_of(row.record)) if isinstance(row.record, Record) else {}
        for element, link in rows.by_element(row.links).items():
            if link.spelling.strip():
                counts[english[element]][link.spelling] += 1
    return counts


def _corrections(found: Iterator[_Row]) -> Table:
    table = [["id", "english", "proposed", "corrected", "error", "decided_by", "en", "zh"]]
    for decided, record, pair, links, proposal in found:
        for _, *correction in rows.corrections(record, links, proposal) if isinstance(record, Record) else ():
            table.append([pair.id, *correction, decided.by, pair.en, pair.zh])
    return table
