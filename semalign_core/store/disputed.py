"""Conditions on whose decisions count, and on the items that an adjudicator has to look at."""

from sqlalchemy import ColumnElement, FromClause, exists

from semalign_core.store.items import FINAL, GOLD, Action, Status
from semalign_core.store.schema import assignments, campaigns, decisions, items, states


def is_opinion(state: FromClause) -> ColumnElement[bool]:
    """In a shared corpus only those to whom an item is assigned have a say; a lead may have seen hidden proposals."""
    share, campaign = assignments.alias(), campaigns.alias()
    is_assigned = exists().where(share.c.item_id == state.c.item_id, share.c.annotator == state.c.annotator)
    is_shared = exists().where(campaign.c.corpus_id == state.c.corpus_id)
    return (state.c.annotator != FINAL) & (is_assigned | ~is_shared)


_one, _other, _final = (states.alias(name) for name in ("one", "other", "final"))
_ONE, _OTHER = ((state.c.item_id == items.c.id) & is_opinion(state) for state in (_one, _other))
_FINAL = (_final.c.item_id == items.c.id) & (_final.c.annotator == FINAL)

_ruling = decisions.alias("ruling")
_HAS_LINKS = exists().where(_ruling.c.id == _final.c.decision_id, _ruling.c.links.is_not(None))

# Two annotators' gold differs, or one has flagged the item, or an adjudicator has done more than skip it.
DISPUTED: ColumnElement[bool] = (
    exists().where(_ONE, _OTHER, _one.c.digest != _other.c.digest)
    | exists().where(_ONE, _one.c.status == Status.FLAGGED)
    | exists().where(_FINAL, _final.c.status != Status.TODO, (_final.c.status != Status.SKIPPED) | _HAS_LINKS)
)
# Since the adjudication, someone has flagged the item, or given a version that differs from it.
REOPENED: ColumnElement[bool] = exists().where(
    _ONE,
    _FINAL,
    _final.c.status.in_(GOLD),
    _one.c.decision_id > _final.c.decision_id,
    (_one.c.digest != _final.c.digest) | (_one.c.status == Status.FLAGGED),
    decisions.c.id == _one.c.decision_id,
    decisions.c.action != Action.REPAIR,
)
UNSETTLED: ColumnElement[bool] = DISPUTED & (REOPENED | ~exists().where(_FINAL, _final.c.status.in_(GOLD)))
