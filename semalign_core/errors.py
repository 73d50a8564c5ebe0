"""What can go wrong: an error stops a job, a problem concerns one record."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path


class SemAlignError(Exception):
    """A failure with a message meant for the user."""

    def __init__(self, message: str, *, file: str = "", line: int = 0) -> None:
        super().__init__(message)
        self.message, self.file, self.line = message, file, line

    def __str__(self) -> str:
        return _located(self.message, self.file, self.line)


@dataclass(frozen=True, slots=True)
class Problem:
    """Something wrong in one record. It knows its `file` only if that is one of several."""

    message: str
    line: int
    record_id: str = ""
    file: str = ""

    def describe(self, file: str = "") -> str:
        """Return the problem as one line, with its place.

        >>> Problem("No graph", 4, "s2").describe("otters.amr")
        'otters.amr, line 4, id s2: No graph'
        """
        return _located(self.message, self.file or file, self.line, self.record_id)


def _located(message: str, file: str, line: int, record_id: str = "") -> str:
    place = [file, f"line {line}" if line else "", f"id {record_id}" if record_id else ""]
    return ": ".join(filter(None, [", ".join(filter(None, place)), message]))


@contextmanager
def blaming(file: Path | str) -> Iterator[None]:
    """Name the file in any error raised inside that names none."""
    try:
        yield
    except SemAlignError as error:
        error.file = error.file or str(file)
        raise
