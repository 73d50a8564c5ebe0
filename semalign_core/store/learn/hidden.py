"""The sentences whose proposals a lead has hidden from someone, and whose links Learn must not show them either."""

import json
from functools import lru_cache

from sqlalchemy import Select, func, select

from semalign_core.learn.lesson import letters
from semalign_core.store.database import Store
from semalign_core.store.schema import assignments, campaigns, corpora, items


def hidden_sentences(store: Store, annotator: str) -> frozenset[str]:
    """Return the `letters` of each sentence that is assigned to someone with hidden proposals, in any corpus."""
    share = _share(annotator).subquery()
    summary = select(share.c.uid, share.c.revision, func.count(), func.sum(share.c.item_id))
    with store.reading() as connection:
        shares = frozenset(map(tuple, connection.execute(summary.group_by(share.c.uid, share.c.revision))))
    return _read(store, annotator, shares) if shares else frozenset()


@lru_cache(maxsize=32)
def _read(store: Store, annotator: str, _shares: object) -> frozenset[str]:
    """Read the sentences. Every request of a lesson asks, so they are kept until a share or its corpus changes."""
    share = _share(annotator).subquery()
    with store.reading() as connection:
        records = connection.scalars(select(items.c.record).join(share, share.c.item_id == items.c.id))
        return frozenset(letters(json.loads(record).get("text", "")) for record in records)


def _share(annotator: str) -> Select[int, str, int]:
    return (
        select(assignments.c.item_id, corpora.c.uid, corpora.c.revision)
        .select_from(corpora.join(campaigns).join(assignments, assignments.c.corpus_id == corpora.c.id))
        .where(assignments.c.annotator == annotator, campaigns.c.hides_proposals, corpora.c.live_name.is_not(None))
    )
