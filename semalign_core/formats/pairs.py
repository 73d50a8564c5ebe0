"""Sentence pairs with their DRSs, as a table or as files with one sentence or DRS a line."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import repeat, tee, zip_longest

from semalign_core.errors import Problem, SemAlignError
from semalign_core.formats import sbn_layouts, table
from semalign_core.formats.lines import Piece, Text, numbered, with_head
from semalign_core.formats.pair_rows import column_key, make_pair
from semalign_core.formats.parallel_text import SEPARATOR, iter_parallel
from semalign_core.formats.sbn_layouts import has_concept
from semalign_core.limits import MAX_COLUMNS
from semalign_core.pair import Pair, Projection, WordLinks
from semalign_core.wording import counted

_NEEDED = ("en", "zh", "sbn_en")
_ADDED = ("sbn_zh", "risk", "reasons")


def read_pairs(text: Text) -> list[Pair]:
    """Read a table with the columns `en`, `zh` and `sbn_en`. A bad row keeps its place, and carries its problems."""
    return [piece.read() for piece in split_pairs(text)]


def split_pairs(text: Text) -> Iterator[Piece[Pair]]:
    head, text = with_head(text)
    header = table.find_header(head, lambda names: len({*map(column_key, names)} & {"id", *_NEEDED}) > 1)
    if header is None:
        raise SemAlignError("A header must name the columns en, zh and sbn_en")
    keys = [column_key(name) for name in header.names]
    if missing := [key for key in _NEEDED if key not in keys]:
        raise SemAlignError(f"The table has no column {' or '.join(missing)}; it has {', '.join(header.names)[:200]}")
    if repeated := [name for name, count in Counter(header.keys).items() if name and count > 1]:
        raise SemAlignError(f"The table has two columns named {repeated[0]}")
    while not header.names[-1]:
        del header.names[-1], keys[-1]
    if len(keys) > MAX_COLUMNS:
        raise SemAlignError(f"The table has more than {MAX_COLUMNS} columns, which is the limit")
    last_needed = max(map(keys.index, _NEEDED))
    count = 0
    for number, line, cells in table.rows(header.body(numbered(text)), header.delimiter, has_concept):
        if line[0] == "#" and len(cells) == 1:
            continue
        while len(cells) > len(keys) and not cells[-1].strip():
            cells.pop()
        fault = ""
        if not last_needed < len(cells) <= len(keys):
            fault = f"The row has {counted(len(cells), 'cell')}, but the header has {len(keys)}"
            cells[len(keys) - 1 :] = [" ".join(cells[len(keys) - 1 :])]
        cells += [""] * (len(keys) - len(cells))
        if [cell.strip() for cell in cells] != header.names:  # files joined end to end repeat their header
            count += 1
            yield Piece(number, partial(make_pair, header.names, keys, cells, count, number, fault))
    if not count:
        raise SemAlignError("The table has a header but no rows")


def is_pair_table(text: str) -> bool:
    return table.find_header(with_head(text)[0], lambda names: {*_NEEDED} <= {*map(column_key, names)}) is not None


def read_text_files(en: Text, zh: Text, sbn_en: Text, sbn_zh: Text = "") -> list[Pair]:
    """Read files with one sentence or DRS a line. With no `zh`, `en` has both sentences, as `English ||| Chinese`."""
    return [piece.read() for piece in split_text_files(en, zh, sbn_en, sbn_zh)]


def split_text_files(en: Text, zh: Text, sbn_en: Text, sbn_zh: Text = "") -> Iterator[Piece[Pair]]:
    head, en = with_head(en)
    if not head.strip():
        raise SemAlignError("The file of English sentences is empty")
    if not zh and SEPARATOR not in head:
        raise SemAlignError(
            f"The Chinese sentences are missing; give their file, or lines of English {SEPARATOR} Chinese"
        )
    if not sbn_en:
        raise SemAlignError("The file of English DRSs is empty")
    sides: dict[str, Iterator[str]] = {"en": _lines(en), "zh": _lines(zh)}
    if not zh:
        left, right = tee(line.partition(SEPARATOR) for line in sides["en"])
        sides = {"en": (half[0].strip() for half in left), "zh": (half[2].strip() for half in right)}
    sides |= {key: _drs_lines(text, key[4:]) for key, text in (("sbn_en", sbn_en), ("sbn_zh", sbn_zh)) if text}
    names = ["id", *sides]
    for number, cells in enumerate(_in_step(sides), 1):
        yield Piece(number, partial(make_pair, names, names, [str(number), *cells], number, number))


def read_parallel(text: Text, problems: list[Problem] | None = None) -> list[tuple[str, str]]:
    """Read all of a parallel text. A line that lacks a side keeps its place, and is added to `problems`.

    >>> read_parallel("Lin came||| 小林 来 了")
    [('Lin came', '小林 来 了')]
    """
    return list(iter_parallel(text, (problems if problems is not None else []).append))


def with_cells(pair: Pair, values: dict[str, str]) -> Pair:
    """Put values in those of the columns that the row has, whatever the file calls them, and check it again."""
    names = [name for name, _ in _cells(pair)]
    cells = [values.get(column_key(name), cell) for name, cell in _cells(pair)]
    return replace(make_pair(names, [*map(column_key, names)], cells, 0, pair.line), id=pair.id)


def columns(pairs: Iterable[Pair]) -> list[str]:
    return [*dict.fromkeys(name for pair in pairs for name, _ in _cells(pair))]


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
    return [name for name in came if name.lower() not in outdated] or ["id", *_NEEDED]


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
    cells = dict(_cells(pair))
    return [cells.get(name, "") for name in names]


def _cells(pair: Pair) -> tuple[tuple[str, str], ...]:
    return pair.cells or (("id", pair.id), ("en", pair.en), ("zh", pair.zh), ("sbn_en", pair.sbn_en))


def _lines(text: Text) -> Iterator[str]:
    return (line for _, line in numbered(text))


def _in_step(sides: dict[str, Iterator[str]]) -> Iterator[Sequence[str]]:
    """Yield a line of each file at a time, leaving out blank lines at their ends."""
    lengths, done = [0] * len(sides), 0
    for number, cells in enumerate(zip_longest(*sides.values()), 1):
        lengths = [length + (cell is not None) for length, cell in zip(lengths, cells, strict=True)]
        if any(cell and not cell.isspace() for cell in cells):
            if None not in cells:
                yield from repeat([""] * len(sides), number - done - 1)
                yield cells
            done = number
    if min(lengths) < done:
        counts = ", ".join(f"{key} has {min(length, done):,}" for key, length in zip(sides, lengths, strict=True))
        raise SemAlignError(f"The files must have one line for each pair, but {counts}")


def _drs_lines(text: Text, language: str) -> Iterator[str]:
    return (found.sbn for found in sbn_layouts.iter_split(text, language))
