"""Lessons, their marks, and the aligner at work."""

from semalign_core.lessons.lesson import LONGEST_REPLY, MOST_STEPS, Answer, Lesson, Step, as_marked, letters
from semalign_core.lessons.lesson_file import read_lesson, shipped_files
from semalign_core.lessons.markdown import to_html, to_inline_html
from semalign_core.lessons.marks import LinkMark, Marking, ReplyMark, Verdict, Work, mark
from semalign_core.lessons.report import Result
from semalign_core.lessons.rules import RULES
from semalign_core.lessons.sets import read_set, why_unfit, write_set
from semalign_core.lessons.watch import Example, Trace, Watchlist, typed_example

__all__ = [
    "LONGEST_REPLY",
    "MOST_STEPS",
    "RULES",
    "Answer",
    "Example",
    "Lesson",
    "LinkMark",
    "Marking",
    "ReplyMark",
    "Result",
    "Step",
    "Trace",
    "Verdict",
    "Watchlist",
    "Work",
    "as_marked",
    "letters",
    "mark",
    "read_lesson",
    "read_set",
    "shipped_files",
    "to_html",
    "to_inline_html",
    "typed_example",
    "why_unfit",
    "write_set",
]
