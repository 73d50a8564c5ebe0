"""What a lead sees of the annotators' work: their progress, and the items they have flagged."""

from collections import Counter
from typing import NamedTuple

from sqlalchemy import exists, func, select

from semalign_core.store.accounts import list_accounts
from semalign_core.store.corpora import Corpus
from semalign_core.store.database import Store
from semalign_core.store.disputed import is_opinion
from semalign_core.store.items import FINAL, GOLD, Status
from semalign_core.store.progress import Progress, progress_by_annotator
from semalign_core.store.queue import WORKABLE
from semalign_core.store.schema import assignments, decisions, items, states

_HEADINGS = ["Annotator", "Assigned", "Gold", "Left", "Edited", "Skipped", "Flagged", "Seconds a record"]


class Flag(NamedTuple):
    label: str
    annotator: str
    note: str


def progress_table(store: Store, corpus: Corpus) -> list[list[str]]:
    """Give the headings, and a row for everyone with a share or with decisions. A share's counts add up to its size."""
    shares, progress = _shares_by_status(store, corpus), progress_by_annotator(store, corpus)
    revoked = {account.name for account in list_accounts(store) if account.is_revoked}
    table = [_HEADINGS]
    for name in sorted({*shares, *progress}, key=str.casefold):
        own = Progress(shares[name]) if name in shares else progress[name]
        others = [f"{own.statuses[status]:,}" for status in (Status.DRAFT, Status.SKIPPED, Status.FLAGGED)]
        assigned, left = "not counted" if shares else "–", "–"
        if name in shares:
            assigned, left = f"{own.tally.total():,}", f"{own.tally[Status.TODO]:,}"
        seconds = progress.get(name, own).seconds_per_item
        title = f"{name} (revoked)" if name in revoked else name
        table.append([title, assigned, f"{own.gold_count:,}", left, *others, f"{seconds:.1f}" if seconds else "–"])
    return table


def _shares_by_status(store: Store, corpus: Corpus) -> dict[str, Counter[str]]:
    own_state = (states.c.item_id == assignments.c.item_id) & (states.c.annotator == assignments.c.annotator)
    query = (
        select(assignments.c.annotator, states.c.status, func.count())
        .select_from(assignments.join(items).outerjoin(states, own_state))
        .where(assignments.c.corpus_id == corpus.id, *WORKABLE)
        .group_by(assignments.c.annotator, states.c.status)
    )
    shares: dict[str, Counter[str]] = {}
    with store.reading() as connection:
        for name, status, count in connection.execute(query):
            shares.setdefault(name, Counter())[status or Status.TODO] += count
    return shares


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
