"""A class's scores and its commonest mistakes, as rows and as CSV."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

from semalign_core.formats.table import write_csv
from semalign_core.lessons import markdown
from semalign_core.lessons.lesson import Lesson
from semalign_core.lessons.marks import Verdict, Work, normalise_reply
from semalign_core.lessons.rules import RULES


class Result(NamedTuple):
    """One learner's work on each exercise of one lesson. In a score, an exercise never checked counts as 0."""

    learner: str
    lesson: Lesson
    works: Sequence[Work]

    @property
    def checked(self) -> int:
        return sum(bool(work.checks) for work in self.works)

    @property
    def finished(self) -> int:
        return sum(work.is_finished for work in self.works)

    @property
    def is_finished(self) -> bool:
        return self.finished == len(self.works)

    @property
    def first_score(self) -> float:
        return fmean(work.first_score for work in self.works)

    @property
    def best_score(self) -> float:
        return fmean(work.best_score for work in self.works)

    @property
    def effort(self) -> Mapping[str, int]:
        return {
            "Checks": sum(len(work.checks) for work in self.works),
            "Hints": sum(work.hints for work in self.works),
            "Solutions shown": sum(work.saw_solution for work in self.works),
        }


class Mistake(NamedTuple):
    lesson: str
    sentence: str
    given: str
    wanted: str
    rule: str


def commonest_mistakes(results: Iterable[Result]) -> list[tuple[Mistake, list[str]]]:
    """List each mistake with the learners who made it, in any check. Making it again does not count."""
    learners: defaultdict[Mistake, set[str]] = defaultdict(set)
    for result in results:
        for work in result.works:
            for mistake in _mistakes(result.lesson, work):
                learners[mistake].add(result.learner)
    return sorted(((mistake, sorted(names)) for mistake, names in learners.items()), key=lambda row: -len(row[1]))


def by_rule(mistakes: Iterable[tuple[Mistake, list[str]]]) -> list[tuple[str, int, int]]:
    """List each rule with how many learners broke it and how often, the most widely broken first."""
    learners: defaultdict[str, list[str]] = defaultdict(list)
    for mistake, names in mistakes:
        learners[mistake.rule] += names
    rows = ((rule, len(set(names)), len(names)) for rule, names in learners.items())
    return sorted(rows, key=lambda row: (-row[1], -row[2], row[0]))


def scores_csv(results: Iterable[Result]) -> str:
    headings = ["Student", "Lesson", "Exercises", "Checked", "Finished", "First-check score", "Best score"]
    rows = (
        [r.learner, r.lesson.title, len(r.works), r.checked, r.finished, *_percents(r), *r.effort.values()]
        for r in results
    )
    return write_csv([[*headings, "Checks", "Hints", "Solutions shown"], *rows])


def mistakes_csv(mistakes: Iterable[tuple[Mistake, list[str]]]) -> str:
    rows = ([len(names), *mistake, "; ".join(names)] for mistake, names in mistakes)
    return write_csv([["Students", "Lesson", "Sentence", "Answer", "Solution", "Rule", "Who"], *rows])


def _percents(result: Result) -> list[object]:
    return [round(100 * result.first_score), round(100 * result.best_score)] if result.checked else ["", ""]


def _mistakes(lesson: Lesson, work: Work) -> Iterator[Mistake]:
    step = work.step
    place = (lesson.title, step.record.sentence.text)
    for marking in work.markings:
        for mark in marking.links:
            if mark.verdict is not Verdict.RIGHT:
                given, wanted = (step.describe(link) if link else "no link" for link in (mark.link, mark.wanted))
                yield Mistake(*place, given, wanted, RULES[mark.rule].title)
        for verdict, question, reply in marking.replies:
            if verdict is not Verdict.RIGHT:
                typed = reply if question.choices else normalise_reply(reply)
                given = f"{markdown.to_text(question.ask)} {typed or '(no reply)'}"
                yield Mistake(*place, given, question.answers[0], RULES[question.rule].title)
