"""How far each annotator has come, and how the proposals score against their gold."""

from collections import Counter
from dataclasses import dataclass, field

from sqlalchemy import select

from semalign_core.score.counts import Counts
from semalign_core.store.corpora import Corpus
from semalign_core.store.database import Store
from semalign_core.store.items import GOLD, Status
from semalign_core.store.schema import tallies


@dataclass
class Progress:
    statuses: Counter[Status] = field(default_factory=Counter)  # without the items still to do
    span: Counts = field(default_factory=Counts)
    link: Counts = field(default_factory=Counts)

    @property
    def gold_count(self) -> int:
        return sum(self.statuses[status] for status in GOLD)


def progress_by_annotator(store: Store, corpus: Corpus) -> dict[str, Progress]:
    query = select(tallies).where(
        tallies.c.corpus_id == corpus.id, tallies.c.item_count > 0, tallies.c.status != Status.TODO
    )
    found: dict[str, Progress] = {}
    with store.reading() as connection:
        for row in connection.execute(query):
            progress = found.setdefault(row.annotator, Progress())
            progress.statuses[Status(row.status)] = row.item_count
            progress.span += Counts(row.span_matched, row.span_pred, row.span_gold)
            progress.link += Counts(row.link_matched, row.link_pred, row.link_gold)
    return found
