"""Answer the workbench's requests.

Streamlit drops triggers that come faster than it reruns. So the browser keeps an outbox and has one numbered
request in flight, which it sends again until a reply with that number arrives. Everything in a request is safe
to do twice, also on a server that has just restarted.
"""

from typing import Any

from semalign_core.errors import SemAlignError
from semalign_core.store.database import StoreUnavailable
from semalign_core.store.items import Action, Status
from semalign_core.store.queue import Filter, Order, Queue, resume
from semalign_core.store.review import Review
from semalign_ui.workbench.payload import Json, decision_data, item_data, progress_data, read_decision


class Server:
    def __init__(self, review: Review) -> None:
        self.review = review
        self.scope = f"{review.corpus.uid}:{review.annotator}"
        self._reply: Json = {}

    def data(self, request: Json | None) -> Json:
        """Return what the component is given: the corpus, and the reply to the latest request."""
        if (
            request
            and request["scope"] == self.scope
            and (request["id"] != self._reply.get("id") or "failure" in self._reply)
        ):
            try:
                self._reply = self._answer(request)
            except StoreUnavailable as error:
                self._reply = {"id": request["id"], "failure": error.message}
        corpus = self.review.corpus
        about = {
            "name": corpus.name,
            "language": corpus.language,
            "size": corpus.item_count,
            "readable": corpus.readable_count,
        }
        return {"scope": self.scope, "annotator": self.review.annotator, "corpus": about, "reply": self._reply}

    def _answer(self, request: Json) -> Json:
        review = self.review
        results = [self._decide(data) for data in request["decisions"]]
        queue = Queue(review.store, review.corpus, review.annotator, Order(request["order"]), Filter(request["filter"]))
        if request["bookmark"]:
            queue.bookmark(request["bookmark"])
        answers = [self._ask(queue, **question) for question in request["questions"]]

        held = set(request["held"])
        decided, cursor = review.decided_since(request["cursor"])
        saved = [result["saved"] for result in results if "saved" in result]
        wanted = {item for answer in answers for item in answer.get("items", ())} - held
        wanted |= (decided & held) - {decision["item"] for decision in saved}  # decided in another tab
        wanted |= {decision["item"] for decision in saved if decision["stale"]}
        if any(d["status"] == Status.CHANGED or d["action"] in (Action.UNDO, Action.RESTORE) for d in saved):
            wanted |= held  # a correction may have changed their proposals
        return {
            "id": request["id"],
            "results": results,
            "answers": answers,
            "items": [item_data(item) for item in review.items(wanted)] if wanted else [],
            "progress": progress_data(review.progress()),
            "cursor": cursor,
        }

    def _decide(self, data: Json) -> Json:
        try:
            decision = read_decision(data, self.review.record(data["item"]))
            return {"saved": decision_data(self.review.decide(decision))}
        except StoreUnavailable:
            raise
        except SemAlignError as error:
            return {"refused": error.message}

    def _ask(self, queue: Queue, kind: str, **details: Any) -> Json:
        try:
            if kind == "start":
                return self._start(details["label"])
            if kind == "find":
                return {"items": [queue.find(details["label"])]}
            if kind == "following":
                asked = Queue(
                    queue.store, queue.corpus, queue.annotator, Order(details["order"]), Filter(details["filter"])
                )
                return {"items": asked.following(details["item"], details["limit"], backwards=details["backwards"])}
            return {"items": [details["item"]]}
        except StoreUnavailable:
            raise
        except SemAlignError as error:
            return {"refused": error.message}

    def _start(self, label: str) -> Json:
        """Open the item that the URL names, or else the one where the annotator stopped."""
        review = self.review
        queue, stopped_at = resume(review.store, review.corpus, review.annotator)
        undo, redo = review.undo_and_redo()
        answer: Json = {"order": queue.order, "filter": queue.filter, "undo": undo, "redo": redo}
        for wanted in filter(None, (label, stopped_at)):
            try:
                return answer | {"items": [queue.find(wanted)]}
            except SemAlignError as error:
                answer.setdefault("notice", error.message)
        return answer | {"items": Queue(review.store, review.corpus, review.annotator).following(None, 1)}
