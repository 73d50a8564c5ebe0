"""Stored records with the alignments that methods can be judged against."""

from dataclasses import dataclass

from sqlalchemy import select

from semalign_core.alignment import Layer
from semalign_core.record import Record
from semalign_core.store.corpora import Corpus
from semalign_core.store.database import Store
from semalign_core.store.items import GOLD, links_from_text, record_from_text
from semalign_core.store.schema import decisions, items, states

MOST_RECORDS = 2000


@dataclass(frozen=True)
class References:
    """Parallel lists. The layers are the annotator's gold if there is any, else those that came with the file."""

    labels: list[str]
    records: list[Record]
    layers: list[Layer | None]
    is_own_gold: bool


def find_references(store: Store, corpus: Corpus, annotator: str) -> References:
    """Take the gold first, and fill up with the start of the corpus."""
    is_gold = (states.c.item_id == items.c.id) & (states.c.annotator == annotator) & states.c.status.in_(GOLD)
    query = (
        select(items.c.label, items.c.record, decisions.c.links)
        .outerjoin(states, is_gold)
        .outerjoin(decisions, decisions.c.id == states.c.decision_id)
        .where(items.c.corpus_id == corpus.id, items.c.readable)
        .order_by(states.c.item_id.is_(None), items.c.position)
    )
    with store.reading() as connection:
        rows = connection.execute(query.limit(MOST_RECORDS)).all()
    records = [record_from_text(row.record) for row in rows]
    gold = [row.links and Layer(links_from_text(row.links, record)) for row, record in zip(rows, records, strict=True)]
    layers = gold if any(gold) else [record.layer() for record in records]
    return References([row.label for row in rows], records, layers, any(gold))
