"""One annotator's work on a names corpus: its dictionary, and decisions on many rows at once."""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, exists, select

from semalign_core.errors import SemAlignError
from semalign_core.model.decision import FINAL, Action, Decision, Links, Status
from semalign_core.project.corpora import Corpus
from semalign_core.project.decisions import Batch, Held
from semalign_core.project.names import rows
from semalign_core.project.names.rows import UNFINISHED
from semalign_core.project.queue import Scope
from semalign_core.project.review import Review
from semalign_core.store.database import Store
from semalign_core.store.schema import campaigns, corpora, decisions, items, states

_REVIEWED = (Status.ACCEPTED, Status.CHANGED)
_LATEST_CORRECTIONS = 500
_IDS_A_QUERY = 5000
_ROUNDING = 1e-9  # a risk that shows as 10% is not below 10%, whatever the floats say; name_panels.js has the same


class Occurrence(NamedTuple):
    item_id: int
    english: str
    spelling: str
    risk: float  # 0 once someone has decided
    is_decided: bool
    runner_up: str = ""  # the likeliest other spelling


@dataclass
class Entry:
    english: str
    spellings: Counter[str] = field(default_factory=Counter)
    undecided: int = 0
    risk: float = 0.0  # the highest


class Dictionary:
    """Kept in memory, and brought up to date with the decisions made since it was last read."""

    def __init__(self, corpus: Corpus, annotator: str, within: list[ColumnElement[bool]], *, is_blind: bool) -> None:
        self._corpus, self._annotator, self._within, self._is_blind = corpus, annotator, within, is_blind
        self._proposed: dict[int, dict[str, Occurrence]] = {}
        self._current: dict[int, dict[str, Occurrence]] = {}
        self._revision = self._newest = 0

    def entries(self, connection: Connection) -> list[Entry]:
        """List the names, those with the riskiest undecided occurrence first."""
        entries: dict[str, Entry] = {}
        for occurrence in self.occurrences(connection):
            entry = entries.get(occurrence.english) or entries.setdefault(occurrence.english, Entry(occurrence.english))
            entry.spellings[occurrence.spelling] += 1
            entry.undecided += not occurrence.is_decided
            entry.risk = max(entry.risk, occurrence.risk)
        return sorted(entries.values(), key=lambda entry: (-entry.risk, -entry.undecided, entry.english))

    def occurrences(self, connection: Connection) -> list[Occurrence]:
        self._catch_up(connection)
        return [occurrence for names in self._current.values() for occurrence in names.values()]

    def _catch_up(self, connection: Connection) -> None:
        revision = connection.execute(select(corpora.c.revision).filter_by(id=self._corpus.id)).scalar_one()
        if revision != self._revision:
            query = select(items.c.id, items.c.method_tags, items.c.proposal).where(*self._within)
            self._proposed = {row.id: self._proposal(row) for row in connection.execute(query)}
            self._current, self._revision, self._newest = dict(self._proposed), revision, 0
        decided = (
            select(states.c.item_id, states.c.decision_id, states.c.status, decisions.c.links)
            .join(decisions, decisions.c.id == states.c.decision_id)
            .where(states.c.corpus_id == self._corpus.id, states.c.annotator == self._annotator)
        )
        for row in connection.execute(decided.where(states.c.decision_id > self._newest)):
            self._newest = max(self._newest, row.decision_id)
            if row.item_id in self._proposed:
                self._current[row.item_id] = _overlaid(self._proposed[row.item_id], row.links or "[]", row.status)

    def _proposal(self, row: Any) -> dict[str, Occurrence]:
        names = json.loads(row.method_tags)["names"]
        blank = {name["element"]: Occurrence(row.id, name["english"], "", 0.0, False) for name in names}
        if self._is_blind:
            return blank
        runners_up = {name["element"]: next(iter(name["alternatives"]), "") for name in names}
        hinted = {element: name._replace(runner_up=runners_up[element]) for element, name in blank.items()}
        return _overlaid(hinted, row.proposal, Status.TODO)


def earlier_decisions(store: Store, annotator: str) -> dict[str, Counter[str]]:
    """Count the spellings that someone has reviewed, for new proposals.

    Corpora that are shared, or that others have decisions in, are left out: proposals are seen by everyone.
    """
    other = states.alias()
    query = (
        select(items.c.method_tags, decisions.c.links)
        .select_from(states.join(items).join(decisions, decisions.c.id == states.c.decision_id))
        .join(corpora, corpora.c.id == states.c.corpus_id)
        .where(corpora.c.is_names, corpora.c.live_name.is_not(None))
        .where(states.c.annotator == annotator, states.c.status.in_(_REVIEWED))
        .where(~exists().where(campaigns.c.corpus_id == corpora.c.id))
        .where(~exists().where(other.c.corpus_id == corpora.c.id, other.c.annotator.not_in((annotator, FINAL))))
    )
    with store.reading() as connection:
        return count_spellings(connection.execute(query))


def count_spellings(rows: Any) -> dict[str, Counter[str]]:
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for tags, links in rows:
        english = {name["element"]: name["english"] for name in json.loads(tags).get("names", ())}
        for link in json.loads(links):
            counts[english[link["elements"][0]]][link["spelling"]] += 1
    return dict(counts)


def _overlaid(names: dict[str, Occurrence], links: str, status: str) -> dict[str, Occurrence]:
    names = dict(names)
    for link in json.loads(links):
        is_decided = status in _REVIEWED or "confidence" not in link
        risk = 0.0 if is_decided else 1 - link["confidence"]
        if (name := names.get(link["elements"][0])) and (is_decided or status not in UNFINISHED):
            names[link["elements"][0]] = name._replace(spelling=link["spelling"], risk=risk, is_decided=is_decided)
    return names


class Sighting(NamedTuple):
    """An occurrence of a name, with its row's id and Chinese sentence."""

    occurrence: Occurrence
    label: str
    zh: str

    def is_reached_by(self, spelling: str, *, overrule: bool) -> bool:
        """The English fits anywhere; any other spelling needs a sentence that contains it.

        What has been decided stays, unless `overrule` says otherwise.
        """
        found = self.occurrence
        fits = bool(spelling) and (spelling == found.english or spelling in self.zh)
        return fits and (not found.is_decided or (overrule and found.spelling != spelling))


class NameReview:
    def __init__(self, review: Review) -> None:
        self._review = review
        self._dictionaries: dict[bool, Dictionary] = {}

    def entries(self) -> list[Entry]:
        with self._review.store.reading() as connection:
            return self._dictionary(connection).entries(connection)

    def sightings(self, english: str) -> list[Sighting]:
        """List a name's occurrences, the riskiest first."""
        with self._review.store.reading() as connection:
            found = [one for one in self._dictionary(connection).occurrences(connection) if one.english == english]
            texts = dict(_sentences(connection, [one.item_id for one in found]))
        return [Sighting(one, *texts[one.item_id]) for one in sorted(found, key=lambda one: -one.risk)]

    def corrected_spellings(self) -> dict[str, Counter[str]]:
        """Count the spellings in this annotator's latest corrected rows."""
        review = self._review
        query = (
            select(items.c.method_tags, decisions.c.links)
            .select_from(states.join(items).join(decisions, decisions.c.id == states.c.decision_id))
            .where(states.c.corpus_id == review.corpus.id, states.c.annotator == review.annotator)
            .where(states.c.status == Status.CHANGED)
        )
        with review.store.reading() as connection:
            latest = query.order_by(states.c.decision_id.desc()).limit(_LATEST_CORRECTIONS)
            return count_spellings(connection.execute(latest))

    def spelling_everywhere(self, uid: str, english: str, spelling: str, *, overrule: bool = False) -> Batch:
        """Give a name one spelling. A row becomes gold unless it has other names that nobody has decided."""

        def change(connection: Connection, held: Held) -> Decision | None:
            proposal = () if self._review.is_blind(connection) else held.proposal
            current = _current(held, proposal)
            shown = proposal if current.shown is None else current.shown
            links = rows.by_element(shown if current.links is None else current.links)
            names = rows.names_of(held.record)
            is_reviewed = current.status in (Status.ACCEPTED, Status.CHANGED)
            decided = {element for element, link in links.items() if is_reviewed or link.confidence is None}
            reached = [e for e, name in names if name == english and (overrule or e not in decided)]
            if not reached:
                return None
            links |= {element: rows.spelt(element, spelling) for element in reached}
            is_whole = len(decided | {*reached}) == len(names)
            status = Status.ACCEPTED if is_whole else Status.DRAFT
            note = ""
            if current.status is Status.FLAGGED or (current.status is Status.UNSEEN and not is_whole):
                status, note = current.status, current.note
            return Decision("", held.id, Action.DICTIONARY, status, tuple(links.values()), shown, note)

        rows.check_spelling(spelling, english)
        reached = (one for one in self.sightings(english) if one.is_reached_by(spelling, overrule=overrule))
        return Batch(uid, [sighting.occurrence.item_id for sighting in reached], change)

    def unread_below(self, risk: float) -> list[int]:
        """List the rows that are untouched, or touched by the dictionary alone, and whose open names are this safe."""
        review = self._review
        if review.scope is not Scope.ALL:
            raise SemAlignError("Rows that are assigned to you are for you to read, so they cannot be accepted unseen.")
        own = (states.c.item_id == items.c.id, states.c.annotator == review.annotator)
        rows_within = select(items.c.id).where(*review.queue().within())
        least = 1 - risk + _ROUNDING
        untouched = rows_within.where(items.c.sureness > least, ~exists().where(*own, states.c.status != Status.TODO))
        drafts = rows_within.add_columns(decisions.c.links, items.c.proposal).where(
            *own, decisions.c.id == states.c.decision_id
        )
        drafts = drafts.where(states.c.status == Status.DRAFT, decisions.c.batch.is_not(None))
        with review.store.reading() as connection:
            return [
                *connection.scalars(untouched),
                *(row.id for row in connection.execute(drafts) if _confidence(row.links, row.proposal) > least),
            ]

    def acceptance_below(self, uid: str, risk: float) -> Batch:
        """Accept, as unseen, each unread row whose risk is lower."""
        note = f"Accepted unseen, with all rows below a risk of {100 * risk:g}%"

        def change(_: Connection, held: Held) -> Decision | None:
            current = _current(held, held.proposal)
            if current.status is not Status.TODO and not (current.status is Status.DRAFT and current.batch):
                return None
            links, shown = current.links or held.proposal, current.shown or held.proposal
            try:
                rows.check_links(held.record, links, is_gold=True)
            except SemAlignError:
                return None
            return Decision("", held.id, Action.ACCEPT, Status.UNSEEN, links, shown, note)

        return Batch(uid, self.unread_below(risk), change)

    def _dictionary(self, connection: Connection) -> Dictionary:
        review = self._review
        if (is_blind := review.is_blind(connection)) not in self._dictionaries:
            within = review.queue().within()
            self._dictionaries = {is_blind: Dictionary(review.corpus, review.annotator, within, is_blind=is_blind)}
        return self._dictionaries[is_blind]


def _current(held: Held, proposal: Links) -> Decision:
    return rows.with_proposal(held.current or Decision("", held.id, Action.EDIT, Status.TODO), proposal)


def _confidence(links: str, proposal: str) -> float:
    """Return the chance that the proposal is right about every name that a draft leaves undecided."""
    decided = [link["elements"] for link in json.loads(links) if "confidence" not in link]
    return float(math.prod(link["confidence"] for link in json.loads(proposal) if link["elements"] not in decided))


def _sentences(connection: Connection, item_ids: list[int]) -> Iterable[tuple[int, tuple[str, str]]]:
    for start in range(0, len(item_ids), _IDS_A_QUERY):
        query = select(items.c.id, items.c.label, items.c.record)
        for row in connection.execute(query.where(items.c.id.in_(item_ids[start : start + _IDS_A_QUERY]))):
            yield row.id, (row.label, json.loads(row.record)["text"])
