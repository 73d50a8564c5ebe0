"""One annotator's work on a names corpus: what it adds to the review of single items."""

import json
import math
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from sqlalchemy import Connection, exists, select

from semalign_core.errors import SemAlignError
from semalign_core.store.batches import Batch
from semalign_core.store.deciding import Held
from semalign_core.store.items import Action, Decision, Links, Status
from semalign_core.store.names import rows
from semalign_core.store.names.dictionary import Dictionary, Entry, Occurrence, count_spellings
from semalign_core.store.queue import Scope
from semalign_core.store.review import Review
from semalign_core.store.schema import decisions, items, states

_LATEST_CORRECTIONS = 500
_IDS_A_QUERY = 5000
_ROUNDING = 1e-9  # a risk that shows as 10% is not below 10%, whatever the floats say; name_panels.js has the same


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
