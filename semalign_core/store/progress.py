"""How far each annotator has come, and how the proposals score against their gold."""

import json
from collections import Counter
from dataclasses import dataclass, field

from sqlalchemy import select

from semalign_core.score.counts import Counts
from semalign_core.store.corpora import Corpus
from semalign_core.store.counting import FAULT
from semalign_core.store.database import Store
from semalign_core.store.items import FINAL, GOLD, Status
from semalign_core.store.schema import tallies


@dataclass(frozen=True)
class Progress:
    tally: Counter[str] = field(default_factory=Counter)

    @property
    def statuses(self) -> Counter[Status]:
        """Count the items by status, without those still to do."""
        return +Counter[Status]({status: self.tally[status] for status in Status if status is not Status.TODO})

    @property
    def gold_count(self) -> int:
        return sum(self.tally[status] for status in GOLD)

    @property
    def faults(self) -> dict[str, int]:
        """Count the corrected names by their kind of error, the commonest first."""
        return {name.removeprefix(FAULT): n for name, n in self.tally.most_common() if name.startswith(FAULT)}

    @property
    def seconds_per_item(self) -> float:
        looked_at = self.statuses.total() - self.tally[Status.UNSEEN]
        return self.tally["milliseconds"] / 1000 / looked_at if looked_at else 0.0

    def counts(self, metric: str) -> Counts:
        """Score the proposals by `span` or `link`, or in a names corpus by `name` or `smatch2`."""
        return Counts(*(self.tally[f"{metric}_{side}"] for side in Counts._fields))


def progress_of(store: Store, corpus: Corpus, annotator: str) -> Progress:
    with store.reading() as connection:
        counts = connection.scalar(select(tallies.c.counts).filter_by(corpus_id=corpus.id, annotator=annotator))
    return Progress(Counter(json.loads(counts or "{}")))


def progress_by_annotator(store: Store, corpus: Corpus) -> dict[str, Progress]:
    """List the people who have decisions in a corpus."""
    query = select(tallies).where(tallies.c.corpus_id == corpus.id, tallies.c.annotator != FINAL)
    with store.reading() as connection:
        found = {row.annotator: Progress(Counter(json.loads(row.counts))) for row in connection.execute(query)}
    return {name: found[name] for name in sorted(found) if found[name].statuses}
