"""What the workbench is told about a names corpus, besides what it is told about any."""

from collections import Counter
from dataclasses import replace
from typing import Any

from semalign_core.model.decision import Decision, Item
from semalign_core.model.record import Record
from semalign_core.project.decisions import Batch
from semalign_core.project.names.review import NameReview
from semalign_core.project.names.rows import with_proposal
from semalign_core.project.queue import Scope
from semalign_core.project.review import Progress, Review
from semalign_ui.workbench.name_payload import faults_of, row_data
from semalign_ui.workbench.payload import Json
from semalign_ui.workbench.server import Server

_MOST_ENTRIES, _MOST_SPELLINGS, _MOST_EXAMPLES = 200, 15, 50
_MORE_WRONG_THAN_RIGHT = 0.5


class NameServer(Server):
    def __init__(self, review: Review, *, may_repair: bool = False) -> None:
        super().__init__(review, may_repair=may_repair)
        self._names = NameReview(review)

    def _items_data(self, items: list[Item]) -> list[Json]:
        corrected = self._names.corrected_spellings()
        if self.review.scope is not Scope.DISPUTED:  # an adjudicator's open names are the annotators' spellings
            items = [replace(one, history=[with_proposal(each, one.proposal) for each in one.history]) for one in items]
        return [row_data(item, corrected) for item in items]

    def _saved_data(self, decision: Decision, record: Record) -> Json:
        return super()._saved_data(decision, record) | {"faults": faults_of(decision, record)}

    def _scores_data(self, progress: Progress) -> Json:
        scores = {metric: progress.counts(metric).to_data() for metric in ("name", "smatch2")}
        return scores | {"faults": progress.faults}

    def _batch(self, data: Json) -> Batch:
        if data["batch"] == "spelling" and self.review.scope is not Scope.DISPUTED:
            return self._names.spelling_everywhere(
                data["uid"], data["english"], data["spelling"], overrule=data["overrule"]
            )
        if data["batch"] == "below":
            return self._names.acceptance_below(data["uid"], float(data["risk"]))
        return super()._batch(data)

    def _look_up(self, kind: str, **details: Any) -> Json:
        if kind == "dictionary":
            return self._dictionary(details["search"].strip().casefold())
        if kind == "entry":
            return self._entry(details["english"], details["typed"], overrule=details["overrule"])
        if kind == "below":
            return {"count": len(self._names.unread_below(details["risk"]))}
        return super()._look_up(kind, **details)

    def _dictionary(self, search: str) -> Json:
        found = [
            entry
            for entry in self._names.entries()
            if any(search in text.casefold() for text in (entry.english, *entry.spellings))
        ]
        found.sort(key=lambda entry: entry.english.casefold() != search)
        entries = [vars(entry) | {"spellings": entry.spellings.most_common(4)} for entry in found[:_MOST_ENTRIES]]
        return {"entries": entries, "total": len(found)}

    def _entry(self, english: str, typed: str, *, overrule: bool) -> Json:
        sightings = self._names.sightings(english)
        counts = Counter(sighting.occurrence.spelling for sighting in sightings)
        likely = Counter(found.runner_up for found, _, _ in sightings if found.risk > _MORE_WRONG_THAN_RIGHT)
        common = (spelling for tally in (counts, likely) for spelling, _ in tally.most_common(_MOST_SPELLINGS))
        offered = dict.fromkeys([*common, english, typed])
        spellings = []
        for spelling in filter(None, offered):
            reached = [sighting for sighting in sightings if sighting.is_reached_by(spelling, overrule=overrule)]
            changes = sum(sighting.occurrence.spelling != spelling for sighting in reached)
            spellings.append(
                {"spelling": spelling, "count": counts[spelling], "reached": len(reached), "changes": changes}
            )
        examples = [{"label": label, "zh": zh, **found._asdict()} for found, label, zh in sightings[:_MOST_EXAMPLES]]
        return {"spellings": spellings, "examples": examples, "total": len(sightings)}
