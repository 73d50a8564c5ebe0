"""Answer the workbench's requests about a corpus."""

from typing import Any

import msgspec

from semalign_core.errors import SemAlignError
from semalign_core.model.decision import Action, Decision, Item, Status
from semalign_core.model.record import Record
from semalign_core.project import decisions
from semalign_core.project.corpora import require_live
from semalign_core.project.queue import Filter, Queue, Scope
from semalign_core.project.review import Progress, Review
from semalign_ui.workbench import protocol
from semalign_ui.workbench.exchange import Exchange, or_refusal
from semalign_ui.workbench.payload import decision_data, item_data
from semalign_ui.workbench.protocol import Json, Number, Reply, Request, Result

_MOST_ITEMS = 100


class Server(Exchange):
    """Serves a corpus of alignments."""

    request_type = Request[Number]

    def __init__(self, review: Review, *, may_repair: bool = False) -> None:
        self.review, self._may_repair = review, may_repair
        super().__init__(":".join(filter(None, [review.corpus.uid, review.annotator, review.author])))

    def _setting(self) -> Json:
        review, corpus = self.review, self.review.corpus
        return {
            "annotator": review.author or review.annotator,
            "corpus": {"name": corpus.name, "language": corpus.language, "size": corpus.item_count},
            "isNames": corpus.is_names,
            "isAdjudicating": review.scope is Scope.DISPUTED,
            "mayRepair": self._may_repair,
        }

    def _answer(self, request: Request[int]) -> Reply:
        review = self.review
        results = []
        for data in request.decisions:
            results.append(or_refusal(self._decide, data))
            if results[-1].get("left"):  # the rest waits until this batch is done
                break
        if request.bookmark:
            review.queue(request.order, request.filter).bookmark(request.bookmark)
        with review.store.one_snapshot(), review.store.reading() as connection:
            require_live(connection, review.corpus.id)  # a page turn finds out too, before any work is done in vain
            return self._reply_to(request, results)

    def _reply_to(self, request: Request[int], results: list[Result]) -> Reply:
        review = self.review
        answers = [
            or_refusal(lambda data: self._answer_to(protocol.read_corpus_question(data)), question)
            for question in request.questions
        ]

        versions = dict(request.held[:_MOST_ITEMS])
        held = set(versions)
        decided, cursor = review.decided_since(request.cursor, held)
        saved = [result["saved"] for result in results if "saved" in result]
        wanted = {item for answer in answers for item in answer.get("items", ())} - held
        wanted |= decided - {decision["item"] for decision in saved}  # in another tab, or by a batch
        wanted |= {decision["item"] for decision in saved if decision["stale"]}
        if any("refused" in result for result in results):
            wanted |= held
        wanted |= {item for item, version in review.versions(held).items() if version != versions[item]}
        if any(d["status"] == Status.CHANGED or d["action"] in (Action.UNDO, Action.RESTORE) for d in saved):
            wanted |= held  # a correction may have changed their proposals
        return {
            "results": results,
            "answers": answers,
            "items": self._items_data(review.items(wanted)) if wanted else [],
            "progress": self._progress_data(),
            "cursor": cursor,
        }

    def _items_data(self, items: list[Item]) -> list[Json]:
        return [item_data(item) for item in items]

    def _saved_data(self, decision: Decision, record: Record) -> Json:
        return decision_data(decision)

    def _scores_data(self, progress: Progress) -> Json:
        return {metric: progress.counts(metric).to_data() for metric in ("span", "link")}

    def _progress_data(self) -> Json:
        review = self.review
        with review.store.reading() as connection:
            is_blind, is_outside = review.is_blind(connection), review.is_outside_team(connection)
        progress, queue = review.progress(), review.queue()
        counts: Json = {"all": queue.size(), "picked": queue.picked_count()}
        counts |= {str(status): count for status, count in progress.statuses.items()}
        scores = None if is_blind else self._scores_data(progress)
        standing = {"isBlind": is_blind, "isShare": review.scope is Scope.ASSIGNED, "isOutsideTeam": is_outside}
        return {"counts": counts, "scores": scores, **standing}

    def _decide(self, data: object) -> Result:
        message = protocol.read_decision(data)
        if not isinstance(message, protocol.Decided):
            changed, left = self.review.decide_many(self._batch_of(message))
            return {"changed": changed, "left": left}
        return {"saved": self._receipt(self.review.decide(message.to_decision()))}

    def _receipt(self, decision: Decision) -> Json:
        return self._saved_data(decision, self.review.record(decision.item_id))

    def _batch_of(self, message: protocol.BatchMessage) -> decisions.Batch:
        if not isinstance(message, protocol.UndoBatch | protocol.RedoBatch):
            return self._batch(msgspec.to_builtins(message))
        review, action = self.review, Action.UNDO if isinstance(message, protocol.UndoBatch) else Action.REDO
        return decisions.reversal(review.store, review.annotator, message.uid, message.reverses, action)

    def _answer_to(self, question: protocol.CorpusQuestion) -> Json:
        match question:
            case protocol.Start(label):
                return self._start(label)
            case protocol.Find(label):
                return {"items": [self.review.queue().find(label)]}
            case protocol.Load(item_id):
                return {"items": [item_id]}
            case protocol.Following(item_id, limit, backwards, order, wanted):
                queue = self.review.queue(order, wanted)
                return {"items": queue.following(item_id, min(limit, _MOST_ITEMS), backwards=backwards)}
        return self._look_up(**msgspec.to_builtins(question))

    def _batch(self, data: Json) -> decisions.Batch:
        raise SemAlignError("That cannot be done on this page")

    def _look_up(self, kind: str, **details: Any) -> Json:
        raise SemAlignError("That cannot be asked on this page")

    def _start(self, label: str) -> Json:
        """Open the item that the URL names, or else the one where the annotator stopped."""
        resumed, stopped_at = self.review.queue().resumed()
        queue = self.review.queue(resumed.order, resumed.filter)
        undo, redo = self.review.undo_and_redo()
        answer: Json = {"order": queue.order, "filter": queue.filter, "undo": undo, "redo": redo}
        if queue.scope is Scope.DISPUTED and not label and (first := self._first(queue, Filter.TODO)):
            return answer | {"items": first, "filter": Filter.TODO}
        for wanted in filter(None, (label, stopped_at)):
            try:
                return answer | {"items": [queue.find(wanted)]}
            except SemAlignError as error:
                answer.setdefault("notice", error.message)
        if first := self._first(queue, queue.filter):
            return answer | {"items": first}
        return answer | {"items": self._first(queue, Filter.ALL), "filter": Filter.ALL}

    def _first(self, queue: Queue, wanted: Filter) -> list[int]:
        return self.review.queue(queue.order, wanted).following(None, 1)
