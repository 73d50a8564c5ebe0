"""One learner's work on one exercise, and the help that it has earned."""

from dataclasses import dataclass
from functools import cached_property

from semalign_core.learn.lesson import Answer, Step
from semalign_core.learn.marking import Marking, mark


@dataclass(frozen=True)
class Work:
    """Marks are never stored, so mending a solution mends every score."""

    step: Step
    draft: Answer | None = None
    checks: tuple[Answer, ...] = ()
    hints: int = 0
    saw_solution: bool = False

    @cached_property
    def markings(self) -> list[Marking]:
        return [mark(self.step, answer) for answer in self.checks]

    @property
    def is_solved(self) -> bool:
        return any(marking.is_right for marking in self.markings)

    @property
    def is_finished(self) -> bool:
        return self.is_solved or self.saw_solution

    @property
    def first_score(self) -> float:
        return self.markings[0].score if self.checks else 0.0

    @property
    def best_score(self) -> float:
        return max((marking.score for marking in self.markings), default=0.0)

    @property
    def hint_refusal(self) -> str:
        """Say why there is no further hint; empty if there is one."""
        if self.hints >= len(self.step.hints):
            return "There are no more hints."
        return "Check an answer first; then there is another hint." if self.hints and not self.checks else ""

    @property
    def solution_refusal(self) -> str:
        if self.is_finished or self.step.is_example:
            return ""
        if not self.checks:
            return "The solution comes after you have checked an answer and read the hints."
        return "The solution comes after the hints." if self.hints < len(self.step.hints) else ""
