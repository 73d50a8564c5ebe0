"""What a lead sees of the annotators' work: their progress, and the items they have flagged."""

from typing import NamedTuple

from sqlalchemy import exists, select

from semalign_core.store.accounts import list_accounts
from semalign_core.store.assignments import share_sizes
from semalign_core.store.corpora import Corpus
from semalign_core.store.database import Store
from semalign_core.store.disputed import is_opinion
from semalign_core.store.items import FINAL, GOLD, Status
from semalign_core.store.progress import Progress, progress_by_annotator
from semalign_core.store.schema import decisions, items, states

_HEADINGS = ["Annotator", "Assigned", "Gold", "Left", "Edited", "Skipped", "Flagged", "Seconds a record"]


class Flag(NamedTuple):
    label: str
    annotator: str
    note: str


def progress_table(store: Store, corpus: Corpus) -> list[list[str]]:
    """Give the headings, and a row for everyone with a share or with decisions."""
    shares, progress = share_sizes(store, corpus), progress_by_annotator(store, corpus)
    revoked = {account.name for account in list_accounts(store) if account.is_revoked}
    table = [_HEADINGS]
    for name in sorted({*shares, *progress}, key=str.casefold):
        own = progress.get(name, Progress())
        size = shares.get(name, corpus.reviewable_count)
        others = [own.statuses[status] for status in (Status.DRAFT, Status.SKIPPED, Status.FLAGGED)]
        left = max(size - own.gold_count - sum(others[1:]), 0)
        assigned = [f"{size:,}", f"{left:,}"] if name in shares or not shares else ["not counted", "–"]
        seconds = f"{own.seconds_per_item:.1f}" if own.seconds_per_item else "–"
        title = f"{name} (revoked)" if name in revoked else name
        table.append([title, assigned[0], f"{own.gold_count:,}", assigned[1], *(f"{n:,}" for n in others), seconds])
    return table


def open_flags(store: Store, corpus: Corpus) -> list[Flag]:
    """List the flags that no adjudication has answered."""
    final = states.alias()
    is_answered = exists().where(
        final.c.item_id == items.c.id,
        final.c.annotator == FINAL,
        final.c.status.in_(GOLD),
        final.c.decision_id > states.c.decision_id,
    )
    query = (
        select(items.c.label, states.c.annotator, decisions.c.author, decisions.c.note)
        .select_from(states.join(items).join(decisions, decisions.c.id == states.c.decision_id))
        .where(states.c.corpus_id == corpus.id, states.c.status == Status.FLAGGED, ~is_answered)
        .where(is_opinion(states) | (states.c.annotator == FINAL))
    )
    with store.reading() as connection:
        rows = connection.execute(query.order_by(items.c.position, states.c.annotator))
        return [Flag(label, author if name == FINAL else name, note) for label, name, author, note in rows]
