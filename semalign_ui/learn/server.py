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
from semalign_ui.workbench.exchange import Exchange, or_refusal
from semalign_ui.workbench.payload import Json

UNAVAILABLE = "The database cannot be used just now"  # the error itself says where the database is


class ExerciseServer(Exchange):
    """`destination` is set once the learner asks to leave: to a lesson's key, or to nothing for the list."""

    def __init__(self, study: Study, following: Lesson | None = None) -> None:
        self.study, self.following = study, following
        super().__init__(f"learn:{study.lesson.key}::{study.learner}:")  # no name holds "::"
        self.destination: str | None = None

    def describe_outage(self, error: StoreUnavailable) -> str:
        return UNAVAILABLE

    def _setting(self) -> Json:
        lesson, following = self.study.lesson, self.following
        return {
            "annotator": self.study.learner,
            "corpus": {"name": lesson.key, "title": lesson.title, "language": "", "isSet": lesson.is_set},
            "following": following and {"key": following.key, "title": following.title},
            "isExercise": True,
        }

    def _answer(self, request: Json) -> Json:
        results = [or_refusal(self._save, data) for data in request["decisions"]]
        answers = [or_refusal(lambda asked: self._look_up(**asked), question) for question in request["questions"]]
        result = self.study.result()
        wanted = {key for answer in answers for key in answer.get("items", ())} - set(dict(request["held"]))
        works = {work.step.key: work for work in result.works}
        items = [
            step_data(works.get(step.key) or Work(step), position)
            for position, step in enumerate(result.lesson.steps, 1)
            if step.key in wanted
        ]
        reply = {"results": results, "answers": answers, "items": items}
        return reply | {"progress": progress_data(result), "cursor": None}

    def _save(self, data: Json) -> Json:
        step = self._exercise(data["item"])
        self.study.save_draft(step, _answer(step, data["links"], data["note"]))
        return {"saved": {"item": data["item"]}}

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
