"""Parallel text without DRSs: a table, Tatoeba's layout or `English ||| Chinese`."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import chain, islice

from semalign_core.errors import Problem, SemAlignError
from semalign_core.formats import table
from semalign_core.formats.lines import Text, composed, numbered, with_head
from semalign_core.formats.pair_rows import column_key, column_keys, sentence_fault
from semalign_core.formats.sbn_layouts import has_concept
from semalign_core.limits import MAX_COLUMNS, MAX_PAIR_CHARACTERS
from semalign_core.text.chinese import HAN

SEPARATOR = "|||"


def iter_parallel(text: Text, report: Callable[[Problem], None]) -> Iterator[tuple[str, str]]:
    """Yield the English and the Chinese of each line. One that lacks a side keeps its place, and is reported."""
    head, text = with_head(composed(text))
    lines, start = numbered(text), head.split("\n")[:200]
    header = table.find_header(head, lambda names: {"en", "zh"} <= {*map(column_key, names)})
    if not header and sum(SEPARATOR in line for line in start) > sum("\t" in line for line in start):
        rows = ((number, line.split(SEPARATOR)) for number, line in lines if line.strip())
    else:
        body = header.body(lines) if header else lines
        delimiter = header.delimiter if header else table.find_delimiter(head, _is_parallel)
        rows = ((number, cells) for number, _, cells in table.rows(body, delimiter, has_concept))
    keys, first = column_keys(header.names) if header else [], list(islice(rows, 200))
    en, zh = (keys.index("en"), keys.index("zh")) if header else _language_columns([cells for _, cells in first])
    has_pair = False
    for number, cells in chain(first, rows):
        english, chinese = (cells[column].strip() if column < len(cells) else "" for column in (en, zh))
        if fault := sentence_fault(english, chinese):
            english, chinese = (side if len(side) <= MAX_PAIR_CHARACTERS else "" for side in (english, chinese))
            report(Problem(fault, number))
        has_pair = has_pair or not fault
        yield english, chinese
    if not has_pair:
        raise SemAlignError("No line has an English and a Chinese sentence that can be used")


def _is_english(cell: str) -> bool:
    is_text = not HAN.search(cell) and not cell.lstrip().startswith(("CC-BY", "CC0"))
    return is_text and bool(re.search(r"[A-Za-z][ .!?]|[A-Z][a-z]", cell))


def _is_parallel(cells: list[str]) -> bool:
    return any(map(HAN.search, cells)) and any(map(_is_english, cells))


def _language_columns(rows: list[list[str]]) -> tuple[int, int]:
    """Tell the columns of a table with no header by their script; Tatoeba's also has numbers and attributions."""
    han, latin = Counter[int](), Counter[int]()
    for cells in rows:
        for column, cell in enumerate(cells[:MAX_COLUMNS]):
            han[column] += bool(HAN.search(cell))
            latin[column] += _is_english(cell)
    zh = max(han, key=han.__getitem__, default=0)
    del latin[zh]
    english = [column for column, count in latin.items() if 2 * count > max(latin.values())]
    if not han[zh] or not english:
        raise SemAlignError("Parallel text needs an English and a Chinese sentence a line, with a tab or ||| between")
    return english[0], zh
