"""Cut an SBN file into its DRSs, whichever of the four layouts it has. Nothing is parsed yet."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, dropwhile, islice
from statistics import mode
from typing import NamedTuple

from semalign_core.errors import SemAlignError
from semalign_core.formats import table
from semalign_core.formats.lines import Line, Text, numbered, overlong_record, with_head
from semalign_core.formats.sbn import OPENERS, SYNSET
from semalign_core.limits import MAX_RECORD_CHARACTERS

NOTHING = "(none)"  # in blocks, where a blank line would lose a record's place
_HAS_SYNSET = re.compile(r"\S\.[nvar]\.\d\d(?![^\s\",;])")
_DRS_COLUMN = re.compile(r"(sbn|drs)(_\w\w)?")
_PMB_ID = re.compile(r"p\d\d/d\d{4}")
_CODE_AND_COMMENT = re.compile(r'((?:[^%"]++|"[^"]*"|"|(?<=\S)%|%(?=\S))*+)(?:%(.*))?')


class SbnText(NamedTuple):
    """`comments` has, for each line of a multi-line DRS, the text before `%` and the text after it."""

    id: str
    text: str
    sbn: str
    line: int
    source: str
    tokens: str = ""
    comments: tuple[tuple[str, str], ...] = ()
    tags: str = ""


def has_concept(text: str) -> bool:
    return bool(_HAS_SYNSET.search(text))


def looks_like_sbn(text: str) -> bool:
    start = text[:5000]
    return bool(_HAS_SYNSET.search(start)) and not re.search(r"^\s*\(\S+ ?/", start, re.MULTILINE)


def split(text: str, language: str = "") -> list[SbnText]:
    return list(iter_split(text, language))


def iter_split(text: Text, language: str = "") -> Iterator[SbnText]:
    """Cut a file. `language` chooses between columns such as `sbn_en` and `sbn_zh`."""
    head, text = with_head(text)
    head = head.replace("\N{NO-BREAK SPACE}", " ")
    lines = ((number, line.replace("\N{NO-BREAK SPACE}", " ").strip(" ")) for number, line in numbered(text))
    if header := table.find_header(head, lambda names: any(map(_DRS_COLUMN.fullmatch, names))):
        return _table(header.body(lines), header.delimiter, *_columns(header.keys, language))
    filled = [line.strip(" ") for line in head.split("\n") if line.strip()]
    if any(line.startswith("%%%") for line in filled):
        return _multi_line(lines, has_headers=True)
    with_drs = [line for line in filled if _HAS_SYNSET.search(line)]
    commented = sum(match[2] is not None for line in with_drs if (match := _CODE_AND_COMMENT.match(line)))
    if 2 * commented > len(with_drs):
        return _multi_line(lines, has_headers=False)
    delimiter = table.find_delimiter("\n".join(with_drs), lambda cells: bool(_drs_column(cells)))
    columns = [column for line in with_drs if (column := _drs_column(_cells(line, delimiter)))]
    if 2 * len(columns) > len(with_drs):
        column, body = mode(columns), dropwhile(lambda line: not (delimiter in line[1] or has_concept(line[1])), lines)
        return _table(body, delimiter, 0 if column > 1 else None, column - 1, column)
    if len(filled) >= 1.9 * len(with_drs) and with_drs and not _HAS_SYNSET.search(filled[0]):
        has_title = filled.index(with_drs[0]) % 3 == 0  # a line too many at the top
        return _blocks(lines, _id_shapes(filled[has_title:]), has_title=has_title)
    # With no comments, only padded columns or an opener by itself tell multi-line SBN from short DRSs.
    if all(node_count(line) == 1 for line in filled) and any(
        "  " in line or line.split()[0] in OPENERS for line in filled
    ):
        return _multi_line(lines, has_headers=False)
    return (SbnText("", "", _unquoted(line), number, line) for number, line in lines)


def node_count(code: str) -> int:
    """Count the concepts and boxes that a line of a multi-line DRS introduces."""
    return sum(word in OPENERS or SYNSET.fullmatch(word) is not None for word in re.sub(r'"[^"]*"', "", code).split())


def _cells(line: str, delimiter: str) -> list[str]:
    return line.split(delimiter) if delimiter == "\t" else table.cells_of(line, delimiter)


def _drs_column(cells: list[str]) -> int:
    return next((column for column, cell in enumerate(cells) if has_concept(cell)), 0)


def _unquoted(line: str) -> str:
    """No DRS begins with a quote, unless a spreadsheet has saved it."""
    return " ".join(table.cells_of(line, "\t")) if line[:1] == line[-1:] == '"' else line


def _columns(names: list[str], language: str) -> tuple[int | None, int | None, int]:
    candidates = [name for name in names if _DRS_COLUMN.fullmatch(name)]
    chosen = [name for name in candidates if name[4:] == language] or candidates
    if len(chosen) > 1:
        raise SemAlignError(f"The table has several DRS columns ({', '.join(chosen)}); choose one by its language")
    text_names = (language, chosen[0][4:], "text", "sentence", *["en"] * (not language))
    text = next((names.index(name) for name in text_names if name and name in names), None)
    return names.index("id") if "id" in names else None, text, names.index(chosen[0])


def _table(lines: Iterable[Line], delimiter: str, *columns: int | None) -> Iterator[SbnText]:
    for number, line, cells in table.rows(lines, delimiter, has_concept):
        record_id, text, sbn = (cells[c].strip() if c is not None and c < len(cells) else "" for c in columns)
        yield SbnText(record_id, text, sbn, number, line)


def _shape(line: str) -> str:
    return re.sub(r"\d+", "0", line.strip())


def _id_shapes(filled: list[str]) -> set[str]:
    """Find how the whole blocks number their ids, by which a block that lacks a line tells which one it has."""
    heads = zip(filled, filled[1:], filled[2:], strict=False)
    ids = (first for first, text, sbn in heads if has_concept(sbn) and not has_concept(f"{first} {text}"))
    return {shape for shape in map(_shape, ids) if "0" in shape}


def _blocks(lines: Iterable[Line], id_shapes: set[str], *, has_title: bool) -> Iterator[SbnText]:
    """Read an id, a text and a DRS in turn. Blank lines between records are optional, and so is the id."""
    filled = ((number, line.strip()) for number, line in lines if line.strip())
    waiting: list[Line] = []
    for number, line in islice(filled, has_title, None):
        # An id and a text that a blank line follows have lost their DRS.
        is_apart = len(waiting) == 2 and waiting[0][0] + 1 == waiting[1][0] < number - 1 and not has_concept(line)
        if waiting and (is_apart or _PMB_ID.fullmatch(line)):
            yield _block(waiting, "", id_shapes)
            waiting = []
        if len(waiting) == 2 or _HAS_SYNSET.search(line):
            yield _block([*waiting, (number, line)], line, id_shapes)
            waiting = []
        else:
            waiting.append((number, line))
    if waiting:
        yield _block(waiting, "", id_shapes)


def _block(lines: list[Line], sbn: str, id_shapes: set[str]) -> SbnText:
    head = [line for _, line in (lines[:-1] if sbn else lines)]
    has_id = len(head) > 1 or any(_PMB_ID.fullmatch(line) or _shape(line) in id_shapes for line in head)
    record_id = head.pop(0) if has_id else ""
    text, sbn = ("" if part == NOTHING else part for part in ("".join(head), sbn))
    return SbnText(record_id, text, sbn, lines[-1][0], "\n".join(line for _, line in lines))


def _multi_line(lines: Iterable[Line], *, has_headers: bool) -> Iterator[SbnText]:
    """A header starts a record. So does a blank line, in a file whose records have no headers."""
    block: list[Line] = []
    size = 0
    for number, line in chain(lines, [(0, "%%%")]):
        starts = line.startswith("%%%") or (not line.strip() and not has_headers)
        has_body = bool(block) and not block[-1][1].startswith("%%%")
        if (starts and has_body) or (block and (not number or line.startswith("%%% id:"))):
            if has_body or any(text.startswith("%%% id:") for _, text in block):
                yield _multi_line_record(block)
            block, size = [], 0
        if line.startswith("%%%") or (line.strip() and (block or not has_headers)):
            block.append((number, line))
            if (size := size + len(line) + 1) > MAX_RECORD_CHARACTERS:
                raise overlong_record(block[0][0])


def _multi_line_record(block: list[Line]) -> SbnText:
    header = "\n".join(line for _, line in block if line.startswith("%%%"))
    fields = dict(re.findall(r"^%%% (id|text|tokens|links): ?(.*)", header, re.MULTILINE))
    record_id = fields.get("id") or next(iter(_PMB_ID.findall(header)), "")
    body = [
        (n, match[1], match[2] or "")
        for n, line in block
        if line[:3] != "%%%" and (match := _CODE_AND_COMMENT.match(line))
    ]
    return SbnText(
        record_id,
        fields.get("text", ""),
        " ".join(code.strip() for _, code, _ in body),
        (body or block)[0][0],
        "\n".join(line for _, line in block),
        fields.get("tokens", ""),
        tuple((code, comment) for _, code, comment in body),
        fields.get("links", ""),
    )
