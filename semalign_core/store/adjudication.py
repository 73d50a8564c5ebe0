"""A lead's work on the items that annotators disagree on. It is stored as the decisions of `FINAL`."""

from dataclasses import replace
from typing import Any

from sqlalchemy import Connection, func, select

from semalign_core.alignment import Alignment, in_reading_order
from semalign_core.errors import SemAlignError
from semalign_core.record import Record
from semalign_core.score.disputes import split
from semalign_core.store import history
from semalign_core.store.corpora import Corpus
from semalign_core.store.database import Store
from semalign_core.store.disputed import REOPENED
from semalign_core.store.items import FINAL, GOLD, Action, Decision, Item, Links, Status, record_from_text
from semalign_core.store.progress import Progress
from semalign_core.store.queue import Scope
from semalign_core.store.review import Review
from semalign_core.store.schema import assignments, decisions, items, states


class Adjudication(Review):
    def __init__(self, store: Store, corpus: Corpus, adjudicator: str) -> None:
        super().__init__(store, corpus, adjudicator)
        self._adjudicator, self.annotator, self.scope = self.annotator, FINAL, Scope.DISPUTED

    @property
    def author(self) -> str:
        return self._adjudicator

    def progress(self) -> Progress:
        """Count an item that has been reopened as still to do."""
        progress = super().progress()
        query = select(states.c.status, func.count()).join(items).where(states.c.corpus_id == self.corpus.id)
        with self.store.reading() as connection:
            reopened = connection.execute(query.where(states.c.annotator == FINAL, REOPENED).group_by(states.c.status))
            progress.tally.subtract(dict(reopened.all()))
        return progress

    def _item(self, connection: Connection, row: Any, *, is_blind: bool) -> Item:
        """The proposal is every annotator's links; those in dispute have their share of the votes as confidence."""
        item = super()._item(connection, row, is_blind=is_blind)
        current = _current_decisions(connection, item.id, item.record, item.version)
        opinions = _gold_of(current)
        flags = {name: decision.note for name, decision in current.items() if decision.status is Status.FLAGGED}
        assigned = connection.scalars(select(assignments.c.annotator).filter_by(item_id=item.id))
        done = {name for name, decision in current.items() if decision.status not in (Status.TODO, Status.DRAFT)}
        agreed, disputes = split(opinions)
        disputed = (link for options in disputes for option in options for link in option.links)
        links = [replace(link, confidence=None, reason=_source(link, opinions, "")) for link in agreed]
        for link in disputed:
            backers = _backers(link, opinions)
            links.append(replace(link, confidence=len(backers) / len(opinions), reason=", ".join(backers)))
        proposal = in_reading_order(links) if opinions else tuple(replace(p, confidence=None) for p in item.proposal)
        is_reopened = bool(connection.execute(select(items.c.id).filter_by(id=item.id).where(REOPENED)).first())
        awaited = tuple(sorted(set(assigned) - done))
        return replace(
            item, proposal=proposal, opinions=opinions, awaited=awaited, flags=flags, is_reopened=is_reopened
        )

    def _signed(self, connection: Connection, decision: Decision) -> Decision:
        """Note on each link of gold who decided it."""
        decision = super()._signed(connection, decision)
        if decision.status not in GOLD or decision.links is None:
            return decision
        if any(link.confidence is not None for link in decision.links):
            raise SemAlignError("Some links are still in dispute")
        if decision.action in (Action.UNDO, Action.REDO):
            return decision
        row = connection.execute(select(items.c.record, items.c.version).filter_by(id=decision.item_id)).one()
        opinions = _gold_of(_current_decisions(connection, decision.item_id, record_from_text(row.record), row.version))
        links = tuple(replace(link, reason=_source(link, opinions, self.author)) for link in decision.links)
        return replace(decision, links=links)


def _current_decisions(connection: Connection, item_id: int, record: Record, version: int) -> dict[str, Decision]:
    query = select(decisions).join(states, states.c.decision_id == decisions.c.id)
    rows = connection.execute(query.where(states.c.item_id == item_id, states.c.annotator != FINAL)).all()
    found = {row.annotator: history.read_decision(connection, row, record, version) for row in rows}
    return dict(sorted(found.items()))


def _gold_of(current: dict[str, Decision]) -> dict[str, Links]:
    return {name: decision.links or () for name, decision in current.items() if decision.status in GOLD}


def _backers(link: Alignment, opinions: dict[str, Links]) -> list[str]:
    return [name for name, links in opinions.items() if link in links]


def _source(link: Alignment, opinions: dict[str, Links], adjudicator: str) -> str:
    backers = _backers(link, opinions)
    if not backers:
        return f"Made by {adjudicator}"
    names = ", ".join(backers)
    return f"Agreed by {names}" if len(backers) == len(opinions) else f"Chosen by {adjudicator}, as {names} had it"
