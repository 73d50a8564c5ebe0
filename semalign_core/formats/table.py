"""Tables as the field writes them, tab-separated with no quoting, and as a spreadsheet saves them again."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

Lines = list[tuple[int, str]]
_QUOTED = re.compile(r'"(?:[^"]|"")*+"')


class Header(NamedTuple):
    names: list[str]
    delimiter: str
    body: Lines

    @property
    def keys(self) -> list[str]:
        return [name.lower() for name in self.names]


def find_header(lines: Lines, is_header: Callable[[list[str]], bool]) -> Header | None:
    """Look in the first lines for one whose lower-cased cells pass the test."""
    for index, (_, line) in enumerate(lines[:10]):
        for delimiter in "\t,;":
            header = Header([name.strip(' "') for name in line.split(delimiter)], delimiter, [])
            if len(header.names) > 1 and is_header(header.keys):
                return header._replace(body=lines[index + 1 :])
    return None


def rows(lines: Lines, delimiter: str, never_quoted: Callable[[str], bool]) -> Iterator[tuple[int, str, list[str]]]:
    """Yield each filled row's line number, text and cells.

    `never_quoted` knows cells, such as a DRS, that cannot begin with a quote. Where one does, the row was re-saved.
    """
    for number, line in _joined(lines, delimiter):
        if not line.strip(f"{delimiter} ") or line.startswith("```"):
            continue
        cells = line.split(delimiter)
        if delimiter != "\t" or _is_resaved(cells, never_quoted):
            cells = next(csv.reader([line[: csv.field_size_limit()]], delimiter=delimiter))
        yield number, line, cells


def write_row(cells: Iterable[str]) -> str:
    return "\t".join([cell.replace("\t", " ") for cell in cells]).replace("\r", " ").replace("\n", " ") + "\n"


def _is_resaved(cells: list[str], never_quoted: Callable[[str], bool]) -> bool:
    opened = [cell for cell in cells if cell[:1] == '"']
    whole = [cell for cell in opened if _QUOTED.fullmatch(cell)]
    return len(whole) == len(cells) > 1 or any(map(never_quoted, opened)) or any('""' in cell[1:-1] for cell in whole)


def _joined(lines: Lines, delimiter: str) -> Iterator[tuple[int, str]]:
    """Join the lines of a quoted cell. A stray quote, which the next one does not close, swallows no rows."""
    inside = r'(?:[^"\t]|"")*+'
    opens = re.compile(rf'(?:^|{delimiter})"(?!{delimiter}){inside}$')
    goes_on, closes = re.compile(inside), re.compile(rf'{inside}"(?:{delimiter}|$)')
    at = 0
    while at < len(lines):
        number, row = lines[at]
        at += 1
        while (row[:1] == '"' or f'{delimiter}"' in row) and opens.search(row):
            end = next((i for i in range(at, len(lines)) if not goes_on.fullmatch(lines[i][1])), None)
            if end is None or not closes.match(lines[end][1]):
                break
            row, at = " ".join([row, *(line for _, line in lines[at : end + 1])]), end + 1
        yield number, row
