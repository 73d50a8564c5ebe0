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
from semalign_core.store.items import FINAL, Links, Status, links_from_text
from semalign_core.store.names import rows

Table = list[list[str]]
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
    """Write a tab-separated table. `what` concerns the corpus; the other two hold all that a person has decided."""
    if part is Part.DICTIONARY:
        return write_dictionary(_dictionary(_read(store, corpus, annotator, What.CURRENT)))
    return "".join(map(write_row, names_table(store, corpus, annotator, part, what)))


def names_table(store: Store, corpus: Corpus, annotator: str, part: Part, what: What = What.CURRENT) -> Table:
    if part is Part.DICTIONARY:
        return [line.split("\t") for line in export_names(store, corpus, annotator, part).split("\n")[:-1]]
    if part is Part.CORRECTIONS:
        return _corrections(_read(store, corpus, annotator, What.CURRENT))
    return _corpus(_read(store, corpus, annotator, what), is_team=annotator == FINAL)


def _read(store: Store, corpus: Corpus, annotator: str, what: What) -> Iterator[_Row]:
    with store.reading() as connection:
        for decided in decided_items(connection, corpus, annotator, what):
            item, decision, _, verdict = decided
            record = jsonl.read_record(item.record)
            links = proposal = links_from_text(item.proposal, record) if isinstance(record, Record) else ()
            if decision and decision.links is not None and isinstance(record, Record):
                links, shown = (links_from_text(text, record) for text in (decision.links, decision.shown))
                if not verdict or (
                    shown and not verdict.adjudicator
                ):  # a hidden proposal stays hidden from its annotator
                    proposal = shown
            yield _Row(decided, record, rows.pair_of(record), links, proposal)


def _corpus(found: Iterator[_Row], *, is_team: bool) -> Table:
    columns: dict[str, None] = {}
    written = []
    for row in found:
        decided, record, pair, links, _ = row
        cells = dict(pair.cells or (("id", pair.id), ("en", pair.en), ("zh", pair.zh), ("sbn_en", pair.sbn_en)))
        columns |= dict.fromkeys(name for name in cells if name.lower() not in (*_ADDED, _STANDING, *_OUTDATED))
        drs = rows.chinese_drs(record, links, mend=decided.is_gold) if isinstance(record, Record) else pair.sbn_zh
        standing = [str(decided.verdict.standing) if decided.verdict else ""] * is_team
        written.append((cells, [drs, _status(row), decided.by if decided.is_gold or _chosen(row) else "", *standing]))
    kept = list(columns) or ["id", "en", "zh", "sbn_en"]
    headings = [*kept, *_ADDED, *[_STANDING] * is_team]
    return [headings, *([*(cells.get(name, "") for name in kept), *added] for cells, added in written)]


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


def _dictionary(found: Iterator[_Row]) -> dict[str, Counter[str]]:
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for row in found:
        english = dict(rows.names_of(row.record)) if isinstance(row.record, Record) else {}
        for element, link in rows.by_element(_chosen(row)).items():
            counts[english[element]][link.spelling] += 1
    return counts


def _corrections(found: Iterator[_Row]) -> Table:
    table = [["id", "english", "proposed", "corrected", "error", "decided_by", "status", "en", "zh"]]
    for row in found:
        decided, record, pair, links, proposal = row
        for _, *correction in rows.corrections(record, links, proposal) if isinstance(record, Record) else ():
            table.append([pair.id, *correction, decided.by, _status(row), pair.en, pair.zh])
    return table
