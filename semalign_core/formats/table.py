"""Tables as the field writes them, tab-separated with no quoting, and as a spreadsheet saves them again."""

import csv
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from semalign_core.formats.lines import Line

_QUOTED = re.compile(r'"(?:[^"]|"")*+"')
_MOST_LINES_IN_A_ROW = 100


class Header(NamedTuple):
    names: list[str]
    delimiter: str
    line: int

    @property
    def keys(self) -> list[str]:
        return [name.lower() for name in self.names]

    def body(self, lines: Iterable[Line]) -> Iterator[Line]:
        return islice(lines, self.line, None)


def find_header(head: str, is_header: Callable[[list[str]], bool]) -> Header | None:
    """Look in the first lines for one whose lower-cased cells pass the test."""
    filled = ((number, line) for number, line in enumerate(head.split("\n"), 1) if line.strip("\t,; "))
    for number, line in islice(filled, 10):
        for delimiter in "\t,;":
            header = Header([name.strip(' "') for name in line.split(delimiter)], delimiter, number)
            if len(header.names) > 1 and is_header(header.keys):
                return header
    return None


def find_delimiter(head: str, is_row: Callable[[list[str]], bool]) -> str:
    """Find what separates the cells of a table with no header: that which gives the most lines that pass the test."""
    lines = head.split("\n")[:200]
    return max("\t;,", key=lambda delimiter: sum(is_row(cells_of(line, delimiter)) for line in lines))


def cells_of(line: str, delimiter: str) -> list[str]:
    """Read one line as a spreadsheet writes it."""
    try:
        return next(csv.reader([line], delimiter=delimiter))
    except csv.Error:  # a cell is too long for csv, and so for every use: the row will be reported
        return line.split(delimiter)


def rows(
    lines: Iterable[Line], delimiter: str, never_quoted: Callable[[str], bool]
) -> Iterator[tuple[int, str, list[str]]]:
    """Yield each filled row's line number, text and cells.

    `never_quoted` knows cells, such as a DRS, that cannot begin with a quote. Where one does, the row was re-saved.
    """
    for number, line in _joined(lines, delimiter):
        if not line.strip(f"{delimiter} ") or line.startswith("```"):
            continue
        cells = line.split(delimiter)
        if delimiter != "\t" or _is_resaved(cells, never_quoted):
            cells = cells_of(line, delimiter)
        yield number, line, cells


def write_row(cells: Iterable[str]) -> str:
    return "\t".join([cell.replace("\t", " ") for cell in cells]).replace("\r", " ").replace("\n", " ") + "\n"


def _is_resaved(cells: list[str], never_quoted: Callable[[str], bool]) -> bool:
    opened = [cell for cell in cells if cell[:1] == '"']
    whole = [cell for cell in opened if _QUOTED.fullmatch(cell)]
    return len(whole) == len(cells) > 1 or any(map(never_quoted, opened)) or any('""' in cell[1:-1] for cell in whole)


def _joined(lines: Iterable[Line], delimiter: str) -> Iterator[Line]:
    """Join the lines of a quoted cell. A stray quote, which the next one does not close, swallows no rows."""
    inside = r'(?:[^"\t]|"")*+'
    opens = re.compile(rf'(?:^|{delimiter})"(?!{delimiter}){inside}$')
    goes_on, closes = re.compile(inside), re.compile(rf'{inside}"(?:{delimiter}|$)')
    remaining, ahead = iter(lines), deque[Line]()

    def closing_line(start: int) -> int | None:
        for at in range(start, _MOST_LINES_IN_A_ROW):
            ahead.extend(islice(remaining, at == len(ahead)))
            if at == len(ahead) or len(ahead[at][1]) > csv.field_size_limit():
                break
            if not goes_on.fullmatch(ahead[at][1]):
                return at if closes.match(ahead[at][1]) else None
        return None

    while first := (ahead.popleft() if ahead else next(remaining, None)):
        (number, row), taken = first, 0
        last = row
        while (last[:1] == '"' or f'{delimiter}"' in last) and opens.search(last):
            if (end := closing_line(taken)) is None:
                break
            taken, last = end + 1, " " + ahead[end][1]
        yield number, " ".join([row, *(ahead.popleft()[1] for _ in range(taken))]) if taken else row
