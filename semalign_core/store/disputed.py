"""Conditions on items, for those that an adjudicator has to look at."""

from sqlalchemy import ColumnElement, exists

from semalign_core.store.items import FINAL, GOLD, Action, Status
from semalign_core.store.schema import decisions, items, states

_one, _other, _final = (states.alias(name) for name in ("one", "other", "final"))
_ANNOTATORS = (_one.c.item_id == items.c.id) & (_one.c.annotator != FINAL)
_FINAL = (_final.c.item_id == items.c.id) & (_final.c.annotator == FINAL)

# Two annotators' gold differs, or one has flagged the item, or an adjudicator has been at it.
DISPUTED: ColumnElement[bool] = (
    exists().where(
        _ANNOTATORS, _other.c.item_id == _one.c.item_id, _other.c.annotator != FINAL, _one.c.digest != _other.c.digest
    )
    | exists().where(_ANNOTATORS, _one.c.status == Status.FLAGGED)
    | exists().where(_FINAL, _final.c.status != Status.TODO)
)
# Since the adjudication, someone has given a version that differs from it.
REOPENED: ColumnElement[bool] = exists().where(
    _ANNOTATORS,
    _FINAL,
    _one.c.decision_id > _final.c.decision_id,
    _one.c.digest != _final.c.digest,
    decisions.c.id == _one.c.decision_id,
    decisions.c.action != Action.REPAIR,
)
UNSETTLED: ColumnElement[bool] = DISPUTED & (REOPENED | ~exists().where(_FINAL, _final.c.status.in_(GOLD)))
