"""CSV that is meant for a spreadsheet, and the choice between it and tab-separated text."""

import csv
import io
import re
from collections.abc import Callable, Iterable
from pathlib import PurePath

from semalign_core.formats import table

RowWriter = Callable[[Iterable[str]], str]
# A spreadsheet runs what starts so, unless it is a number. Apostrophes count too, so that the guard can be taken off.
_FORMULA = re.compile(r"(?![-+]\d+(?:\.\d+)?\Z)'*[-=+@\t\r]")


def row_writer(path: PurePath | None) -> RowWriter:
    """Return what writes one row for this file: as CSV if its name says so, and else with tabs.

    >>> row_writer(PurePath("names.csv"))(["Oslo", "cold, wet"])
    'Oslo,"cold, wet"\\r\\n'
    """
    is_csv = path is not None and path.name.lower().removesuffix(".gz").endswith(".csv")
    return _csv_row if is_csv else table.write_row


def write_csv(rows: Iterable[Iterable[object]]) -> str:
    """Write text so that it is never taken for a formula.

    >>> write_csv([["=1+1", -2]])
    "'=1+1,-2\\r\\n"
    """
    text = io.StringIO()
    csv.writer(text).writerows([_guarded(cell) for cell in row] for row in rows)
    return text.getvalue()


def unguarded(cell: str) -> str:
    """Return a cell of CSV without the apostrophe that `write_csv` puts before a formula."""
    return cell[1:] if cell[:1] == "'" and _FORMULA.match(cell, 1) else cell


def _csv_row(cells: Iterable[str]) -> str:
    return write_csv([cells])


def _guarded(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell
