"""Answer the exercise bench. It speaks the workbench's protocol: a decision is a draft, and checks are questions."""

import json
from typing import Any

from semalign_core.errors import SemAlignError
from semalign_core.learn.lesson import Answer, Lesson, Step
from semalign_core.learn.marking import mark
from semalign_core.learn.work import Work
from semalign_core.store.database import StoreUnavailable
from semalign_core.store.learn.studying import Study, read_answer
from semalign_ui.learn.payload import help_data, marking_data, progress_data, step_data
from semalign_ui.workbench.payload import Json

UNAVAILABLE = "The database cannot be used just now"  # the error itself says where the database is
_GARBLED = (KeyError, TypeError, ValueError, AttributeError)


class ExerciseServer:
    """`destination` is set once the learner asks to leave: to a lesson's key, or to nothing for the list."""

    def __init__(self, study: Study, following: Lesson | None = None) -> None:
        self.study, self.following = study, following
        self.scope = f"learn:{study.lesson.key}::{study.learner}:"  # no name holds "::"
        self.destination: str | None = None
        self._reply: Json = {}

    def data(self, request: Json | None) -> Json:
        is_new = request and (request["id"] != self._reply.get("id") or "failure" in self._reply)
        if request and is_new and request["scope"] == self.scope:
            try:
                self._reply = self._answer(request)
            except StoreUnavailable:
                self._reply = {"id": request["id"], "failure": UNAVAILABLE}
        lesson, following = self.study.lesson, self.following
        return {
            "scope": self.scope,
            "annotator": self.study.learner,
            "corpus": {"name": lesson.key, "title": lesson.title, "language": "", "isSet": lesson.is_set},
            "following": following and {"key": following.key, "title": following.title},
            "isExercise": True,
            "reply": self._reply,
        }

    def _answer(self, request: Json) -> Json:
        results = [self._politely(self._save, data) for data in request["decisions"]]
        answers = [self._politely(self._look_up, question) for question in request["questions"]]
        result = self.study.result()
        wanted = {key for answer in answers for key in answer.get("items", ())} - set(dict(request["held"]))
        works = {work.step.key: work for work in result.works}
        items = [
            step_data(works.get(step.key) or Work(step), position)
            for position, step in enumerate(result.lesson.steps, 1)
            if step.key in wanted
        ]
        reply = {"id": request["id"], "results": results, "answers": answers, "items": items}
        return reply | {"progress": progress_data(result), "cursor": None}

    def _politely(self, action: Any, data: Json) -> Json:
        try:
            return dict(action(**data))
        except StoreUnavailable:
            raise
        except SemAlignError as error:
            return {"refused": error.message}
        except _GARBLED:  # it would otherwise hold up the outbox for ever
            return {"refused": "The request could not be read"}

    def _save(self, item: str, links: list[Json] | None, note: str, **_: object) -> Json:
        step = self._exercise(item)
        self.study.save_draft(step, _answer(step, links, note))
        return {"saved": {"item": item}}

    def _look_up(self, kind: str, **details: Any) -> Json:
        keys = [step.key for step in self.study.lesson.steps]
        if kind == "start":
            return {"items": [self._first(details["label"])], "order": "file", "filter": "all", "undo": [], "redo": []}
        if kind == "following":
            keys = keys[::-1] if details["backwards"] else keys
            after = keys.index(details["item"]) + 1 if details["item"] in keys else len(keys)
            return {"items": keys[after:][: details["limit"]]}
        if kind == "load":
            return {"items": [details["item"]]}
        if kind == "leave":
            self.destination = str(details["to"])
            return {}
        return self._help(kind, self._exercise(details.pop("item")), **details)

    def _help(self, kind: str, step: Step, **details: Any) -> Json:
        found: Json = {}
        if kind == "check":
            answer = _answer(step, details["links"], details["note"])
            self.study.check(step, answer)
            found["marking"] = marking_data(mark(step, answer))
        elif kind == "hint":
            self.study.take_hint(step, int(details["number"]))
        elif kind == "solution":
            self.study.take_solution(step)
        return found | {"help": help_data(self.study.work(step))}

    def _first(self, label: str) -> str:
        """Open the step that the URL names, or else the first unfinished exercise, with the examples before it."""
        steps, works = self.study.lesson.steps, self.study.result().works
        if label in (numbers := [str(number) for number in range(1, len(steps) + 1)]):
            return steps[numbers.index(label)].key
        work = next((work for work in works if not work.is_finished), None)
        at = steps.index(work.step) if work else 0
        while work and work.draft is None and at and steps[at - 1].is_example:
            at -= 1
        return steps[at].key

    def _exercise(self, key: str) -> Step:
        for step in self.study.lesson.exercises:
            if step.key == key:
                return step
        raise SemAlignError("Your teacher has changed this exercise. Reload the page.")


def _answer(step: Step, links: list[Json] | None, note: str) -> Answer:
    answer = read_answer(step, links or (), json.loads(note or "[]"))
    return Answer(step.start, answer.replies) if links is None else answer
