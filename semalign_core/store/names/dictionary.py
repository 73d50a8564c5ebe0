"""A corpus's names, grouped, with their spellings as one annotator has them."""

import json
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, exists, select

from semalign_core.store.corpora import Corpus
from semalign_core.store.database import Store
from semalign_core.store.items import FINAL, Status
from semalign_core.store.names.rows import UNFINISHED
from semalign_core.store.schema import campaigns, corpora, decisions, items, states

_REVIEWED = (Status.ACCEPTED, Status.CHANGED)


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
