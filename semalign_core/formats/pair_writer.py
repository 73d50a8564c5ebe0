"""Write sentence pairs as a table, as they came or with what a projection adds."""

from collections.abc import Iterable
from itertools import chain

from semalign_core.formats import table
from semalign_core.formats.pair_columns import DRS, RATING, Columns, Layout, displaced_keys, has_drs
from semalign_core.formats.parallel_text import SEPARATOR
from semalign_core.formats.spreadsheet import RowWriter
from semalign_core.pair import Pair, Projection, WordLinks

PROJECTED = (DRS, *RATING)
_UNDECIDED = {"status": "proposed", "decided_by": "", "decided": ""}


def write_pairs(pairs: Iterable[Pair], layout: Layout | None = None) -> str:
    """Write the rows as they came, in their own columns unless others are given."""
    found = list(pairs)
    layout = layout or Columns.of(found).layout()
    return "".join(map(table.write_row, chain(layout.head, *(layout.rows(pair, {}) for pair in found))))


def write_tokens(words: Iterable[WordLinks]) -> str:
    return "".join(f"{' '.join(each.en)} {SEPARATOR} {' '.join(each.zh)}\n" for each in words)


def write_projections(projections: Iterable[Projection], write_row: RowWriter = table.write_row) -> str:
    """Write the columns that came, with `sbn_zh`, `risk` and `reasons`."""
    found = list(projections)
    displaced = {key for each in found for key in displaced_by(each.pair, each.sbn_zh)}
    layout = Columns.of(each.pair for each in found).layout(PROJECTED, displaced)
    return "".join(map(write_row, layout.head)) + projection_lines(found, layout, write_row)


def projection_lines(projections: Iterable[Projection], layout: Layout, write_row: RowWriter) -> str:
    return "".join([write_row(row) for each in projections for row in layout.rows(each.pair, _values(each))])


def displaced_by(pair: Pair, sbn_zh: str) -> set[str]:
    """Return the keys of the columns in which this Chinese DRS would erase people's work."""
    return displaced_keys(pair, values) if (values := _drs_values(pair, sbn_zh)) else set()


def _drs_values(pair: Pair, sbn_zh: str) -> dict[str, str]:
    """Return nothing for the DRS that the row's cell has. An exported review's verdict was about that one."""
    return {} if has_drs(pair, sbn_zh) else {DRS: sbn_zh, **_UNDECIDED}


def _values(projection: Projection) -> dict[str, str]:
    reasons = [problem.message for problem in projection.pair.problems] + [
        f"{reason.fault}: {reason.explanation}"
        for replacement in projection.replacements
        for reason in replacement.reasons
    ]
    rating = {"risk": f"{projection.risk:.4f}", "reasons": "; ".join(dict.fromkeys(reasons))}
    return _drs_values(projection.pair, projection.sbn_zh) | rating
