"""Learners' drafts, checks and hints, as they are stored."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from sqlalchemy import Connection, Select, Table, select

from semalign_core.errors import SemAlignError
from semalign_core.formats import jsonl
from semalign_core.lessons import LONGEST_REPLY, Answer, Lesson, Result, Step, Work, as_marked
from semalign_core.project.team.accounts import Accounts
from semalign_core.store import Store, now, put
from semalign_core.store.schema import exercise_checks, exercise_work

MOST_CHECKS = 50


class Study:
    """One learner's work on one lesson. Every change is safe to make twice, since a browser may send it again."""

    def __init__(self, store: Store, learner: str, lesson: Lesson) -> None:
        self._store, self.learner, self.lesson = store, learner, lesson

    @property
    def identity(self) -> str:
        """What the browser keeps the learner's unsent work under. It outlasts a change of name."""
        return Accounts(self._store).identity(self.learner)

    def result(self) -> Result:
        with self._store.reading() as connection:
            return read_results(connection, [self.learner], [self.lesson])[0]

    def work(self, step: Step) -> Work:
        with self._store.reading() as connection:
            return self._work(connection, step)

    def save_draft(self, step: Step, answer: Answer) -> None:
        with self._store.writing() as connection:
            self._put(connection, step, draft=_to_text(answer))

    def check(self, step: Step, answer: Answer) -> None:
        """Record an answer, unless the exercise is finished: checks after that are practice."""
        if as_marked(answer.links) == step.start and not any(answer.replies):
            raise SemAlignError("Change a link first." if step.start else "Make a link first.")
        with self._store.writing() as connection:
            work, text = self._work(connection, step), _to_text(answer)
            if not work.is_finished and work.checks[-1:] != (answer,):
                if len(work.checks) >= MOST_CHECKS:
                    raise SemAlignError(f"An exercise takes {MOST_CHECKS} checks. Read the hints and the solution.")
                connection.execute(exercise_checks.insert().values(**self._key(step), answer=text, made_at=now()))
            self._put(connection, step, draft=text)

    def take_hint(self, step: Step, number: int) -> None:
        """Open the hint of this number, counted from 1, if it is the next one."""
        with self._store.writing() as connection:
            if number > (work := self._work(connection, step)).hints:
                if work.hint_refusal:
                    raise SemAlignError(work.hint_refusal)
                self._put(connection, step, hints=work.hints + 1)

    def take_solution(self, step: Step) -> None:
        """Open the solution, if it has been earned."""
        with self._store.writing() as connection:
            if (work := self._work(connection, step)).solution_refusal:
                raise SemAlignError(work.solution_refusal)
            if not work.is_finished:
                self._put(connection, step, saw_solution=True)

    def _key(self, step: Step) -> dict[str, str]:
        return {"lesson": self.lesson.key, "learner": self.learner, "exercise": step.key}

    def _put(self, connection: Connection, step: Step, **values: object) -> None:
        put(connection, exercise_work, self._key(step), values)

    def _work(self, connection: Connection, step: Step) -> Work:
        [result] = read_results(connection, [self.learner], [self.lesson])
        return result.works[self.lesson.exercises.index(step)]


def read_answer(step: Step, links: Iterable[dict[str, Any]], replies: Iterable[object]) -> Answer:
    """Return the answer with these links and replies, or refuse links that point outside the exercise."""
    bare = [{name: link[name] for name in ("kind", "tokens", "elements")} for link in links]
    typed = ("".join(filter(str.isprintable, str(reply)[:LONGEST_REPLY])).strip() for reply in replies)
    found = jsonl.read_alignments(bare, step.record.sentence, step.record.graph)
    return Answer(found, tuple(reply for reply, _ in zip(typed, step.questions, strict=False)))


def read_results(connection: Connection, learners: Sequence[str], lessons: Sequence[Lesson]) -> list[Result]:
    """Return a result for each learner and each lesson, begun or not."""

    def rows_of(table: Table) -> Select[Any]:
        return select(table).where(table.c.learner.in_(learners), table.c.lesson.in_([one.key for one in lessons]))

    states = {(row.learner, row.lesson, row.exercise): row for row in connection.execute(rows_of(exercise_work))}
    checks = defaultdict(list)
    for row in connection.execute(rows_of(exercise_checks).order_by(exercise_checks.c.id)):
        checks[row.learner, row.lesson, row.exercise].append(row.answer)

    def work(learner: str, lesson: Lesson, step: Step) -> Work:
        if (state := states.get(key := (learner, lesson.key, step.key))) is None:
            return Work(step)
        draft = _from_text(state.draft, step) if state.draft else None
        return Work(step, draft, tuple(_from_text(text, step) for text in checks[key]), state.hints, state.saw_solution)

    return [
        Result(learner, lesson, [work(learner, lesson, step) for step in lesson.exercises])
        for learner in learners
        for lesson in lessons
    ]


def _to_text(answer: Answer) -> str:
    return json.dumps({"links": jsonl.write_alignments(answer.links), "replies": answer.replies})


def _from_text(text: str, step: Step) -> Answer:
    return read_answer(step, **json.loads(text))
