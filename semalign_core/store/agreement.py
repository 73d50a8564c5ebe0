"""Agreement among a stored corpus's annotators, before adjudication."""

from collections.abc import Iterator
from itertools import groupby

from sqlalchemy import Connection, func, select

from semalign_core.score.agreement import Agreement, Judgement, agreement, judge_links, judge_names
from semalign_core.store import history
from semalign_core.store.corpora import Corpus
from semalign_core.store.database import Store, streamed
from semalign_core.store.disputed import is_opinion
from semalign_core.store.items import Status, record_from_text
from semalign_core.store.names import rows as name_rows
from semalign_core.store.schema import decisions, items, states


def agreement_on(store: Store, corpus: Corpus) -> Agreement:
    """What was accepted unseen is nobody's opinion, and does not count."""
    with store.reading() as connection:
        return agreement(_judgements(connection, corpus))


def newest_decision(store: Store, corpus: Corpus) -> int:
    """Give a number that rises with every decision on the corpus."""
    with store.reading() as connection:
        return connection.scalar(select(func.max(states.c.decision_id)).filter_by(corpus_id=corpus.id)) or 0


def _judgements(connection: Connection, corpus: Corpus) -> Iterator[Judgement]:
    is_read = states.c.status.in_((Status.ACCEPTED, Status.CHANGED))
    opinions = select(states.c.item_id).where(states.c.corpus_id == corpus.id, is_opinion(states), is_read)
    shared = opinions.group_by(states.c.item_id).having(func.count() > 1).correlate(None)
    query = (
        opinions.with_only_columns(items.c.label, items.c.record, items.c.version.label("latest"), decisions)
        .select_from(states.join(items).join(decisions, decisions.c.id == states.c.decision_id))
        .where(states.c.item_id.in_(shared), items.c.readable)
        .order_by(items.c.position, items.c.id)
    )
    for label, group in groupby(streamed(connection, query), lambda row: row.label):
        rows = sorted(group, key=lambda row: row.annotator)
        record = record_from_text(rows[0].record)
        links = {row.annotator: history.read_decision(connection, row, record, row.latest).links or () for row in rows}
        if not corpus.is_names:
            yield judge_links(label, record.graph, links)
            continue
        names, chosen = name_rows.names_of(record), {name: name_rows.by_element(own) for name, own in links.items()}
        spellings = {annotator: [own[name.element].spelling for name in names] for annotator, own in chosen.items()}
        yield judge_names(label, record.sentence.text, [name.english for name in names], spellings)
