"""CSV that is meant for a spreadsheet."""

import csv
import io
from collections.abc import Iterable


def write_csv(rows: Iterable[Iterable[object]]) -> str:
    """Write text so that it is never taken for a formula.

    >>> write_csv([["=1+1", -2]])
    "'=1+1,-2\\r\\n"
    """
    text = io.StringIO()
    csv.writer(text).writerows([_inert(cell) for cell in row] for row in rows)
    return text.getvalue()


def _inert(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(("=", "+", "-", "@", "\t", "\r")) else cell
