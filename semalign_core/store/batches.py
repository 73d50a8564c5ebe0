"""Decisions on many items that count as one step, and are undone as one.

A batch is worked off in slices, each a transaction of its own, so that it keeps nobody else waiting. Items are taken in
the order of their ids, so a batch that is sent again goes on where it stopped.
"""

import time
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from sqlalchemy import Connection, func, select

from semalign_core.store import deciding, history
from semalign_core.store.corpora import require_live
from semalign_core.store.database import Store
from semalign_core.store.deciding import Held
from semalign_core.store.items import Action, Decision, Status
from semalign_core.store.schema import decisions

_SLICE = 200
_SECONDS_AT_A_TIME = 0.7
Change = Callable[[Connection, Held], Decision | None]


class Batch(NamedTuple):
    """`change` gives an item's new state, or None to leave it alone."""

    uid: str
    item_ids: list[int]
    change: Change


class Outcome(NamedTuple):
    changed: int
    left: int


def work_off(store: Store, corpus_id: int, annotator: str, batch: Batch) -> Outcome:
    """Work for a moment; call again until nothing is `left`."""
    own = select(func.count(), func.max(decisions.c.item_id)).filter_by(batch=batch.uid)
    deadline = time.monotonic() + _SECONDS_AT_A_TIME
    waiting = sorted(set(batch.item_ids))
    while True:
        with store.writing() as connection:
            require_live(connection, corpus_id)
            count, last = connection.execute(own).one()
            waiting = [item_id for item_id in waiting if item_id > (last or 0)]
            made: list[tuple[Held, Decision]] = []
            for held in deciding.hold(connection, corpus_id, annotator, waiting[:_SLICE]):
                if decision := batch.change(connection, held):
                    uid = f"{batch.uid}:{held.id}" if count or made else batch.uid  # the first stands for them all
                    base = held.current.uid if held.current else None
                    made.append((held, replace(decision, uid=uid, base=base, batch=batch.uid, seconds=0.0)))
            deciding.append_all(connection, corpus_id, annotator, made)
        del waiting[:_SLICE]
        if not waiting or (made and time.monotonic() > deadline):
            return Outcome(count + len(made), len(waiting))


def reversal(store: Store, annotator: str, uid: str, reverses: str, action: Action) -> Batch:
    """Undo or redo a batch, except on items that have been changed since."""
    own = select(decisions).filter_by(annotator=annotator)
    with store.reading() as connection:
        item_ids = list(connection.scalars(own.with_only_columns(decisions.c.item_id).filter_by(batch=reverses)))

    def change(connection: Connection, held: Held) -> Decision | None:
        past = history.history_of(connection, held.id, annotator, held.record, held.version)
        done = next(decision for decision in past if decision.batch == reverses)
        untouched = Decision("", held.id, action, Status.TODO)
        before = next((decision for decision in past if decision.uid == done.base), untouched)
        expected, wanted = (done, before) if action is Action.UNDO else (before, done)
        current = held.current or untouched
        if (current.status, current.links, current.note) != (expected.status, expected.links, expected.note):
            return None
        return replace(wanted, action=action, reverses=reverses)

    return Batch(uid, item_ids, change)
