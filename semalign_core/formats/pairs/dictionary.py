"""A name dictionary: how often each English name has each Chinese spelling."""

import re
import unicodedata
from collections.abc import Mapping
from itertools import takewhile

from semalign_core.errors import Problem, SemAlignError
from semalign_core.formats import table
from semalign_core.formats.lines import Text, composed, numbered, with_head
from semalign_core.formats.sbn.drs import can_be_written
from semalign_core.formats.table import RowWriter, unguarded
from semalign_core.text.chinese import HAN

_COLUMNS = ("english", "chinese", "count")
_OTHER_NAMES = {"en": "english", "zh": "chinese"}
_COUNT = re.compile(r"([0-9]{1,3}([,.'’ ])[0-9]{3}(?:\2[0-9]{3}){0,2}|[0-9]{1,9})(?:(?!\2)[.,]0*)?")
_THOUSANDS_OR_DECIMALS = re.compile(r"([0-9]{1,3})\.000")
_BAD_ROW = "A row needs an English name, its Chinese spelling and a whole number, with tabs between them"
_Counts = Mapping[str, Mapping[str, int]]


def write_dictionary(counts: _Counts, write_row: RowWriter = table.write_row) -> str:
    """Return the table, with the names in alphabetical order and the commonest spelling first."""
    rows = sorted((name, -count, spelling) for name, found in counts.items() for spelling, count in found.items())
    return write_row(_COLUMNS) + "".join(write_row((name, spelling, str(-count))) for name, count, spelling in rows)


def read_dictionary(text: Text, problems: list[Problem] | None = None) -> dict[str, dict[str, int]]:
    """Return the counts of each name's spellings, from a table whose header and counts may be left out.

    A bad row is added to `problems`, if given, or refused. A table with bad rows only is refused in any case, and so is
    a count that can be read in two ways.

    >>> read_dictionary("english\\tchinese\\tcount\\nLena\\t莉娜\\t3\\nLena\\t丽娜")
    {'Lena': {'莉娜': 3, '丽娜': 1}}
    """
    head, text = with_head(composed(text))
    lines = numbered(text)
    header = table.find_header(head, lambda names: len({_OTHER_NAMES.get(n, n) for n in names} & {*_COLUMNS}) > 1)
    keys = [_OTHER_NAMES.get(key, key) for key in header.keys] if header else _COLUMNS
    if missing := [key for key in _COLUMNS[:2] if key not in keys]:
        raise SemAlignError(f"The dictionary has no column {missing[0]}")
    delimiter = header.delimiter if header else table.find_delimiter(head, _is_row)
    counts: dict[str, dict[str, int]] = {}
    faults: list[Problem] = []
    for number, line, cells in table.rows(header.body(lines) if header else lines, delimiter, lambda _: True):
        texts = [(cell if delimiter == "\t" else unguarded(cell)).strip() for cell in cells]
        if delimiter == "," and keys[-1] == "count":  # a count such as 2,000 that was typed without quotes
            last = len(keys) - 1
            texts[last:] = [",".join(takewhile(str.isdecimal, texts[last:])) or "".join(texts[last : last + 1])]
        row = dict(zip(keys, texts, strict=False))
        name, spelling = row.get("english"), row.get("chinese", "")
        written = unicodedata.normalize("NFKC", row.get("count") or "1")  # full-width digits, no-break spaces
        if unclear := _THOUSANDS_OR_DECIMALS.fullmatch(written):
            message = f"The count {written} may be {unclear[1]} or {unclear[1]}000; write it without the point"
            raise SemAlignError(message, line=number)
        if name and not HAN.search(name) and can_be_written(spelling) and (count := _COUNT.fullmatch(written)):
            spellings = counts.setdefault(name, {})
            spellings[spelling] = spellings.get(spelling, 0) + int(re.sub(r"\D", "", count[1]))
        elif not line.startswith("#"):
            faults.append(Problem(_BAD_ROW, number))
    if faults and (problems is None or not counts):
        raise SemAlignError(_BAD_ROW, line=faults[0].line)
    if problems is not None:
        problems += faults
    return counts


def _is_row(cells: list[str]) -> bool:
    return len(cells) > 1 and not HAN.search(cells[0]) and bool(HAN.search(cells[1]))
