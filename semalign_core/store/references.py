"""Stored records with the alignments that methods can be judged against."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

from sqlalchemy import select

from semalign_core.alignment import Layer
from semalign_core.formats import jsonl
from semalign_core.record import AnyRecord, Record
from semalign_core.score.gold import Standing, reference_layers
from semalign_core.store import team_gold
from semalign_core.store.corpora import Corpus
from semalign_core.store.database import Store, streamed
from semalign_core.store.exporting import What, decided_items, is_team_work
from semalign_core.store.items import FINAL, links_from_text, record_from_text
from semalign_core.store.progress import progress_of
from semalign_core.store.schema import items

MOST_RECORDS = 2000


@dataclass(frozen=True)
class References:
    """Parallel lists. The `layers` are the `gold` that is named, if there is any; others came `from_file`."""

    labels: list[str]
    records: list[Record]
    layers: list[Layer | None]
    gold: str
    from_file: list[Layer | None]


def best_gold(store: Store, corpus: Corpus, annotator: str) -> tuple[str, str]:
    """Say whose gold should judge a method, and what to call it; both are empty where there is none."""
    if is_team_work(store, corpus):
        has_gold = team_gold.gold_count(team_gold.count_standings(store, corpus))
        return (FINAL, "the team's gold") if has_gold else ("", "")
    return (annotator, "your gold") if progress_of(store, corpus, annotator).gold_count else ("", "")


def find_references(store: Store, corpus: Corpus, annotator: str) -> References:
    """Take the gold first, and fill up with the start of the corpus."""
    owner, title = best_gold(store, corpus, annotator)
    start = select(items.c.label, items.c.record).filter_by(corpus_id=corpus.id, readable=True)
    with store.reading() as connection:
        gold = list(islice(decided_items(connection, corpus, owner, What.GOLD), MOST_RECORDS))
        others = connection.execute(start.order_by(items.c.position).limit(MOST_RECORDS)).all()
    texts = {row.label: row.record for row in (*(decided.item for decided in gold), *others)}
    records = {label: record_from_text(text) for label, text in islice(texts.items(), MOST_RECORDS)}
    decided = {item.label: Layer(links_from_text(decision.links, records[item.label])) for item, decision, _, _ in gold}
    from_file = reference_layers(list(records.values()), least=Standing.UNMARKED)
    return References(list(records), list(records.values()), list(map(decided.get, records)), title, from_file)


def has_file_links(store: Store, corpus: Corpus) -> bool:
    """Return whether one of the first records came with alignments that are not SemAlign's own."""
    return any(reference_layers(list(records_as_imported(store, corpus, MOST_RECORDS)), least=Standing.UNMARKED))


def records_as_imported(store: Store, corpus: Corpus, limit: int | None = None) -> Iterator[AnyRecord]:
    """Yield the records with their file's alignments, and without anyone's decisions."""
    query = select(items.c.label, items.c.record).filter_by(corpus_id=corpus.id).order_by(items.c.position)
    with store.reading() as connection:
        for row in streamed(connection, query.limit(limit)):
            record = jsonl.read_record(row.record)
            yield replace(record, id=record.id or row.label)
