"""Read sentence pairs with their DRSs, from a table or from files with one sentence or DRS a line."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import repeat, tee, zip_longest

from semalign_core.errors import Problem, SemAlignError
from semalign_core.formats import sbn_layouts, table
from semalign_core.formats.lines import Piece, Text, numbered, with_head
from semalign_core.formats.pair_rows import NEEDED, column_key, make_pair, named_cells
from semalign_core.formats.parallel_text import SEPARATOR, iter_parallel
from semalign_core.formats.sbn_layouts import has_concept
from semalign_core.limits import MAX_COLUMNS
from semalign_core.pair import Pair
from semalign_core.wording import counted


def read_pairs(text: Text) -> list[Pair]:
    """Read a table with the columns `en`, `zh` and `sbn_en`. A bad row keeps its place, and carries its problems."""
    return [piece.read() for piece in split_pairs(text)]


def split_pairs(text: Text) -> Iterator[Piece[Pair]]:
    head, text = with_head(text)
    header = table.find_header(head, lambda names: len({*map(column_key, names)} & {"id", *NEEDED}) > 1)
    if header is None:
        raise SemAlignError("A header must name the columns en, zh and sbn_en")
    keys = [column_key(name) for name in header.names]
    if missing := [key for key in NEEDED if key not in keys]:
        raise SemAlignError(f"The table has no column {' or '.join(missing)}; it has {', '.join(header.names)[:200]}")
    if repeated := [name for name, count in Counter(header.keys).items() if name and count > 1]:
        raise SemAlignError(f"The table has two columns named {repeated[0]}")
    while not header.names[-1]:
        del header.names[-1], keys[-1]
    if len(keys) > MAX_COLUMNS:
        raise SemAlignError(f"The table has more than {MAX_COLUMNS} columns, which is the limit")
    last_needed = max(map(keys.index, NEEDED))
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
    return table.find_header(with_head(text)[0], lambda names: {*NEEDED} <= {*map(column_key, names)}) is not None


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
    names = [name for name, _ in named_cells(pair)]
    cells = [values.get(column_key(name), cell) for name, cell in named_cells(pair)]
    return replace(make_pair(names, [*map(column_key, names)], cells, 0, pair.line), id=pair.id)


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
