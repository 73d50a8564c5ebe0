"""Agreement among annotators, and a lead's rulings where they disagree, stored as the decisions of `FINAL`."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

from sqlalchemy import ColumnElement, Connection, func, select

from semalign_core.errors import SemAlignError
from semalign_core.model.alignment import Alignment, in_reading_order
from semalign_core.model.decision import FINAL, GOLD, Action, Decision, Item, Links, Status
from semalign_core.model.record import Record
from semalign_core.project import versions
from semalign_core.project.corpora import Corpus
from semalign_core.project.names import rows as name_rows
from semalign_core.project.queue import DISPUTED, REOPENED, Scope, is_opinion
from semalign_core.project.review import Progress, Review
from semalign_core.score.agreement import Agreement, Judgement, agreement, judge_links, judge_names
from semalign_core.score.disputes import Reopening, reopen, split
from semalign_core.store.database import Store, streamed
from semalign_core.store.rows import record_from_text
from semalign_core.store.schema import assignments, decisions, items, states


@dataclass(frozen=True, kw_only=True)
class Ruling(Decision):
    """An adjudicator's decision as it stands against the annotators' present versions, and `as_made`."""

    as_made: Decision
    reopening: Reopening | None = None


class Adjudication(Review):
    def __init__(self, store: Store, corpus: Corpus, adjudicator: str) -> None:
        super().__init__(store, corpus, adjudicator)
        self._adjudicator, self.annotator, self.scope = self.annotator, FINAL, Scope.DISPUTED

    @property
    def author(self) -> str:
        return self._adjudicator

    def decide(self, decision: Decision) -> Decision:
        """Commit a ruling. One that was made without sight of every version is refused, and kept as a draft."""
        stored = super().decide(decision)
        if stored.uid != decision.uid:
            with self.store.reading() as connection:
                label = connection.scalar(select(items.c.label).filter_by(id=decision.item_id))
            raise SemAlignError(f"The annotators' versions of {label} have just changed. Rule on what is new")
        return stored

    def progress(self) -> Progress:
        """Count an item that has been reopened as still to do, and a skipped one only while it is disputed."""
        progress = super().progress()
        query = select(states.c.status, func.count()).join(items).where(states.c.corpus_id == self.corpus.id)
        query = query.where(states.c.annotator == FINAL, REOPENED | ((states.c.status == Status.SKIPPED) & ~DISPUTED))
        with self.store.reading() as connection:
            progress.tally.subtract(dict(connection.execute(query.group_by(states.c.status)).all()))
        return progress

    def _watched_decisions(self) -> list[ColumnElement[bool]]:
        return [decisions.c.corpus_id == self.corpus.id]  # any annotator's changes what there is to rule on

    def _item(self, connection: Connection, row: Any, *, is_blind: bool) -> Item:
        item = super()._item(connection, row, is_blind=is_blind)
        current = _current_decisions(connection, item.id, item.record, item.version)
        opinions = _versions(current)
        flags = {name: decision.note for name, decision in current.items() if decision.status is Status.FLAGGED}
        assigned = connection.scalars(select(assignments.c.annotator).filter_by(item_id=item.id))
        done = {name for name, decision in current.items() if decision.status not in (Status.TODO, Status.DRAFT)}
        proposal = _overlay(opinions) if opinions else tuple(replace(link, confidence=None) for link in item.proposal)
        is_reopened = bool(connection.execute(select(items.c.id).filter_by(id=item.id).where(REOPENED)).first())
        awaited = tuple(sorted(set(assigned) - done))
        standing = item.current if item.current and item.current.status in GOLD and not is_reopened else None
        past = [_as_it_stands(made, proposal, opinions, is_final=made is standing) for made in item.history]
        team: dict[str, Any] = {"opinions": opinions, "awaited": awaited, "flags": flags, "is_reopened": is_reopened}
        return replace(item, proposal=proposal, history=past, **team)

    def _signed(self, connection: Connection, decision: Decision) -> Decision:
        """Note on each link who decided it. A ruling that is behind the annotators becomes a draft with its own id."""
        decision = super()._signed(connection, decision)
        is_stored = connection.scalar(select(decisions.c.id).filter_by(uid=decision.uid))
        if decision.status not in GOLD or decision.links is None or is_stored:
            return decision
        if any(link.confidence is not None for link in decision.links):
            raise SemAlignError("Some links are still in dispute")
        row = connection.execute(select(items).filter_by(id=decision.item_id)).one()
        opinions = _versions(_current_decisions(connection, row.id, record_from_text(row.record), row.version))
        if reopen(decision.links, decision.shown or (), opinions).new:
            uid = f"{decision.uid}-draft"
            return replace(decision, uid=uid, action=Action.EDIT, status=Status.DRAFT, reverses=None)
        links = tuple(replace(link, reason=_source(link, opinions, self.author)) for link in decision.links)
        return replace(decision, links=links)


def _as_it_stands(made: Decision, overlay: Links, opinions: dict[str, Links], *, is_final: bool) -> Decision:
    """Open a decision where the annotators have since moved, so that no edit, undo or restore passes that over."""
    if made.links is None:
        return made
    ruling = replace(Ruling(**vars(made), as_made=made), shown=overlay)
    if is_final:
        return ruling
    reopening = reopen(made.links, made.shown or (), opinions)
    status = Status.DRAFT if reopening.new and made.status in GOLD else made.status
    return replace(ruling, links=reopening.links, status=status, reopening=reopening if reopening.new else None)


def _current_decisions(connection: Connection, item_id: int, record: Record, version: int) -> dict[str, Decision]:
    query = select(decisions).join(states, states.c.decision_id == decisions.c.id)
    rows = connection.execute(query.where(states.c.item_id == item_id, is_opinion(states))).all()
    found = {row.annotator: versions.read_decision(connection, row, record, version) for row in rows}
    return dict(sorted(found.items()))


def _versions(current: dict[str, Decision]) -> dict[str, Links]:
    """Give each annotator's gold, or the links that they had when the item was flagged."""
    finished = (*GOLD, Status.FLAGGED)
    return {name: made.links for name, made in current.items() if made.status in finished and made.links is not None}


def _overlay(opinions: dict[str, Links]) -> Links:
    """Give every annotator's links; those in dispute have their share of the votes as confidence."""
    agreed, disputes = split(opinions)
    links = [replace(link, confidence=None, reason=_source(link, opinions, "")) for link in agreed]
    for link in (link for options in disputes for option in options for link in option.links):
        backers = _backers(link, opinions)
        links.append(replace(link, confidence=len(backers) / len(opinions), reason=", ".join(backers)))
    return in_reading_order(links)


def _backers(link: Alignment, opinions: dict[str, Links]) -> list[str]:
    return [name for name, links in opinions.items() if link in links]


def _source(link: Alignment, opinions: dict[str, Links], adjudicator: str) -> str:
    backers = _backers(link, opinions)
    if not backers:
        return f"Made by {adjudicator}"
    names = ", ".join(backers)
    return f"Agreed by {names}" if len(backers) == len(opinions) else f"Chosen by {adjudicator}, as {names} had it"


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
        links = {row.annotator: versions.read_decision(connection, row, record, row.latest).links or () for row in rows}
        if not corpus.is_names:
            yield judge_links(label, record.graph, links)
            continue
        names, chosen = name_rows.names_of(record), {name: name_rows.by_element(own) for name, own in links.items()}
        spellings = {annotator: [own[name.element].spelling for name in names] for annotator, own in chosen.items()}
        yield judge_names(label, record.sentence.text, [name.english for name in names], spellings)
