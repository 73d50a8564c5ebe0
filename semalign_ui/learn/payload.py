"""A lesson's steps as the browser has them. All that it learns of a solution passes through here."""

import json

from semalign_core.formats import jsonl
from semalign_core.formats.addresses import isi_addresses, jamr_addresses
from semalign_core.learn import prose
from semalign_core.learn.lesson import Step
from semalign_core.learn.marking import LinkMark, Marking, ReplyMark, Verdict
from semalign_core.learn.report import Result
from semalign_core.learn.rules import RULES
from semalign_core.learn.work import Work
from semalign_core.store.items import Item, Status
from semalign_ui.workbench.payload import Json, item_data


def step_data(work: Work, position: int) -> Json:
    step, graph = work.step, work.step.record.graph
    addresses = {"jamr": jamr_addresses(graph), "isi": isi_addresses(graph)}
    return item_data(Item(0, position, str(position), step.record, "", step.start, [], [])) | {
        "id": step.key,
        "history": _history(work),
        "title": step.title,
        "text": prose.paragraphs(step.text),
        "language": step.language,
        "translation": step.translation,
        "isExample": step.is_example,
        "kinds": sorted(step.kinds),
        "notation": step.shows_addresses,
        "addresses": addresses if step.shows_addresses else None,
        "questions": [{"ask": prose.line(question.ask), "choices": question.choices} for question in step.questions],
        "help": help_data(work),
        "marking": marking_data(work.markings[-1]) if work.checks else None,
    }


def help_data(work: Work) -> Json:
    """Give the hints and the solution as far as they have been earned."""
    step = work.step
    return {
        "hints": [prose.line(hint) for hint in step.hints[: work.hints]],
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
        | {"reason": "", "why": prose.line(link.reason) or (_rule(link.detail) if link.detail != "concept" else "")}
        for link, data in zip(step.solution, jsonl.write_alignments(step.solution), strict=True)
    ]
    return {"links": links, "replies": [{"reply": q.answers[0], "why": prose.line(q.why)} for q in step.questions]}


def _link_mark_data(mark: LinkMark) -> Json:
    """A missing link shows its nodes and never its words; a wrong one shows nothing of the right one."""
    if mark.verdict is Verdict.RIGHT and mark.wanted:
        title = RULES[mark.rule].title
        why = prose.line(f"**{title}.** {mark.wanted.reason}")
    else:
        why = f"{mark.fault} {_rule(mark.rule)}"
    data: Json = {"verdict": mark.verdict, "why": why}
    if mark.link:
        return data | jsonl.write_alignments([mark.link])[0]
    return data | {"kind": "subgraph", "tokens": [], "elements": sorted(mark.wanted.elements if mark.wanted else ())}


def _reply_mark_data(mark: ReplyMark) -> Json:
    why = prose.line(mark.question.why) if mark.verdict is Verdict.RIGHT else _rule(mark.question.rule)
    return {"verdict": mark.verdict, "reply": mark.reply, "why": why}


def _rule(name: str) -> str:
    return prose.line(f"**{RULES[name].title}:** {RULES[name].text}")
