"""A name dictionary: how often each English name has each Chinese spelling."""

import re
from collections.abc import Mapping

from semalign_core.errors import Problem, SemAlignError
from semalign_core.formats import table
from semalign_core.formats.lines import Text, composed, numbered, with_head
from semalign_core.formats.sbn_names import can_be_written
from semalign_core.text.chinese import HAN

_COLUMNS = ("english", "chinese", "count")
_OTHER_NAMES = {"en": "english", "zh": "chinese"}
_COUNT = re.compile(r"([0-9]{1,9})(?:[.,]0*)?")


def write_dictionary(counts: Mapping[str, Mapping[str, int]]) -> str:
    """Write names in alphabetical order, the commonest spelling first."""
    rows = sorted((name, -count, spelling) for name, found in counts.items() for spelling, count in found.items())
    return "".join(map(table.write_row, [_COLUMNS, *((name, spelling, str(-count)) for name, count, spelling in rows)]))


def read_dictionary(text: Text, problems: list[Problem] | None = None) -> dict[str, dict[str, int]]:
    """Read a table whose header and counts may be left out. A bad row is added to `problems`, if given, or refused.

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
    rows = table.rows(header.body(lines) if header else lines, delimiter, lambda _: True)
    for number, line, cells in rows:
        row = {key: cell.strip() for key, cell in zip(keys, cells, strict=False)}
        name, spelling, count = row.get("english"), row.get("chinese", ""), _COUNT.fullmatch(row.get("count") or "1")
        if name and not HAN.search(name) and can_be_written(spelling) and count:
            spellings = counts.setdefault(name, {})
            spellings[spelling] = spellings.get(spelling, 0) + int(count[1])
        elif not line.startswith("#"):
            message = "A row needs an English name, its Chinese spelling and a whole number, with tabs between them"
            if problems is None:
                raise SemAlignError(message, line=number)
            problems.append(Problem(message, number))
    return counts


def _is_row(cells: list[str]) -> bool:
    return len(cells) > 1 and not HAN.search(cells[0]) and bool(HAN.search(cells[1]))
