"""Write sentence pairs as a table, with the columns that they came with and those that a projection adds."""

from collections.abc import Iterable, Sequence

from semalign_core.formats import table
from semalign_core.formats.pair_rows import DEFAULT_COLUMNS, named_cells
from semalign_core.formats.parallel_text import SEPARATOR
from semalign_core.pair import Pair, Projection, WordLinks

_ADDED = ("sbn_zh", "risk", "reasons")


def columns(pairs: Iterable[Pair]) -> list[str]:
    return [*dict.fromkeys(name for pair in pairs for name, _ in named_cells(pair))]


def write_pairs(pairs: Iterable[Pair], names: Sequence[str]) -> str:
    """Write those columns of the rows as they came."""
    return "".join([table.write_row(names), *(table.write_row(_in_columns(pair, names)) for pair in pairs)])


def write_tokens(words: Iterable[WordLinks]) -> str:
    return "".join(f"{' '.join(each.en)} {SEPARATOR} {' '.join(each.zh)}\n" for each in words)


def write_projections(projections: Iterable[Projection]) -> str:
    """Write the columns that came, then `sbn_zh`, `risk` and `reasons`."""
    found = list(projections)
    kept = kept_columns(columns(p.pair for p in found), names_changed=any(p.sbn_zh != p.pair.sbn_zh for p in found))
    return "".join([projection_header(kept), *(projection_line(projection, kept) for projection in found)])


def kept_columns(came: Sequence[str], *, names_changed: bool) -> list[str]:
    # An exported review's verdicts were about the names that it had.
    is_review = {"status", "decided_by"} <= {*came} and names_changed
    outdated = (*_ADDED, "status", "decided_by", "decided") if is_review else _ADDED
    return [name for name in came if name.lower() not in outdated] or [*DEFAULT_COLUMNS]


def projection_header(kept: Sequence[str]) -> str:
    return table.write_row([*kept, *_ADDED])


def projection_line(projection: Projection, kept: Sequence[str]) -> str:
    reasons = [problem.message for problem in projection.pair.problems] + [
        f"{reason.fault}: {reason.explanation}"
        for replacement in projection.replacements
        for reason in replacement.reasons
    ]
    added = (projection.sbn_zh, f"{projection.risk:.4f}", "; ".join(dict.fromkeys(reasons)))
    return table.write_row([*_in_columns(projection.pair, kept), *added])


def _in_columns(pair: Pair, names: Sequence[str]) -> list[str]:
    cells = dict(named_cells(pair))
    return [cells.get(name, "") for name in names]
