"""How far each annotator has come, and how the proposals score against their gold."""

import json
from collections import Counter
from dataclasses import dataclass, field

from sqlalchemy import exists, func, select

from semalign_core.score.counts import Counts
from semalign_core.store.corpora import Corpus
from semalign_core.store.counting import FAULT
from semalign_core.store.database import Store
from semalign_core.store.items import FINAL, GOLD, Status
from semalign_core.store.schema import assignments, states, tallies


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


def progress_in_share(store: Store, corpus: Corpus, annotator: str) -> Progress:
    """Return someone's progress without the records that they began and that have since gone to others.

    Those are only ever edited or skipped ones, since a finished record stays in its annotator's share.
    """
    is_own = exists().where(assignments.c.item_id == states.c.item_id, assignments.c.annotator == annotator)
    query = select(states.c.status, func.count()).filter_by(corpus_id=corpus.id, annotator=annotator)
    query = query.where(states.c.status.in_((Status.DRAFT, Status.SKIPPED)), ~is_own).group_by(states.c.status)
    with store.one_snapshot(), store.reading() as connection:
        progress = progress_of(store, corpus, annotator)
        progress.tally.subtract(dict(connection.execute(query).all()))
    return progress


def progress_by_annotator(store: Store, corpus: Corpus) -> dict[str, Progress]:
    """List the people who have decisions in a corpus."""
    query = select(tallies).where(tallies.c.corpus_id == corpus.id, tallies.c.annotator != FINAL)
    with store.reading() as connection:
        found = {row.annotator: Progress(Counter(json.loads(row.counts))) for row in connection.execute(query)}
    return {name: found[name] for name in sorted(found) if found[name].statuses}
