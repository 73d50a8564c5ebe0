"""Answer the exercise bench in the workbench's protocol. The browser learns of a solution only what has been earned."""

import json
from typing import Any

from semalign_core.errors import SemAlignError
from semalign_core.formats import jsonl
from semalign_core.formats.amr.addresses import isi_addresses, jamr_addresses
from semalign_core.lessons import report
from semalign_core.lessons.lesson import Answer, Lesson, Step
from semalign_core.lessons.marks import LinkMark, Marking, ReplyMark, Verdict, Work, mark
from semalign_core.lessons.report import Result
from semalign_core.lessons.rules import RULES
from semalign_core.model.decision import Item, Status
from semalign_core.project.lessons.work import Study, read_answer
from semalign_core.store.database import StoreUnavailable
from semalign_ui.workbench.exchange import Exchange, or_refusal
from semalign_ui.workbench.payload import Json, item_data

UNAVAILABLE = "The database cannot be used just now"  # the error itself says where the database is


def step_data(work: Work, position: int) -> Json:
    step, graph = work.step, work.step.record.graph
    addresses = {"jamr": jamr_addresses(graph), "isi": isi_addresses(graph)}
    return item_data(Item(0, position, str(position), step.record, "", step.start, [], [])) | {
        "id": step.key,
        "history": _history(work),
        "title": step.title,
        "text": report.paragraphs(step.text),
        "language": step.language,
        "translation": step.translation,
        "isExample": step.is_example,
        "kinds": sorted(step.kinds),
        "notation": step.shows_addresses,
        "addresses": addresses if step.shows_addresses else None,
        "questions": [{"ask": report.line(question.ask), "choices": question.choices} for question in step.questions],
        "help": help_data(work),
        "marking": marking_data(work.markings[-1]) if work.checks else None,
    }


def help_data(work: Work) -> Json:
    """Give the hints and the solution as far as they have been earned."""
    step = work.step
    return {
        "hints": [report.line(hint) for hint in step.hints[: work.hints]],
        "hintCount": len(step.hints),
        "hintRefusal": work.hint_refusal,
        "solutionRefusal": work.solution_refusal,
        "solution": _solution_data(step) if step.is_example or work.is_finished else None,
    }


def marking_data(marking: Marking) -> Json:
    return {"links": list(map(_link_mark_data, marking.links)), "replies": list(map(_reply_mark_data, marking.replies))}


def progress_data(result: Result) -> Json:
    states = {work.step.key: _state(work) for work in result.works}
    steps = [{"id": s.key, "title": s.title, "state": states.get(s.key, "example")} for s in result.lesson.steps]
    return {"steps": steps, "firstScore": result.first_score}


def _state(work: Work) -> str:
    return "solved" if work.is_solved else "shown" if work.saw_solution else "tried" if work.checks else "open"


def _history(work: Work) -> list[Json]:
    """The workbench keeps a draft as a decision, with the replies in its note."""
    if work.draft is None:
        return []
    links, shown = map(jsonl.write_alignments, (work.draft.links, work.step.start))
    return [
        {"uid": "draft", "status": Status.DRAFT, "links": links, "shown": shown, "note": json.dumps(work.draft.replies)}
    ]


def _solution_data(step: Step) -> Json:
    links = [
        data
        | {"reason": "", "why": report.line(link.reason) or (_rule(link.detail) if link.detail != "concept" else "")}
        for link, data in zip(step.solution, jsonl.write_alignments(step.solution), strict=True)
    ]
    return {"links": links, "replies": [{"reply": q.answers[0], "why": report.line(q.why)} for q in step.questions]}


def _link_mark_data(mark: LinkMark) -> Json:
    """A missing link shows its nodes and never its words; a wrong one shows nothing of the right one."""
    if mark.verdict is Verdict.RIGHT and mark.wanted:
        title = RULES[mark.rule].title
        why = report.line(f"**{title}.** {mark.wanted.reason}")
    else:
        why = f"{mark.fault} {_rule(mark.rule)}"
    data: Json = {"verdict": mark.verdict, "why": why}
    if mark.link:
        return data | jsonl.write_alignments([mark.link])[0]
    return data | {"kind": "subgraph", "tokens": [], "elements": sorted(mark.wanted.elements if mark.wanted else ())}


def _reply_mark_data(mark: ReplyMark) -> Json:
    why = report.line(mark.question.why) if mark.verdict is Verdict.RIGHT else _rule(mark.question.rule)
    return {"verdict": mark.verdict, "reply": mark.reply, "why": why}


def _rule(name: str) -> str:
    return report.line(f"**{RULES[name].title}:** {RULES[name].text}")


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
