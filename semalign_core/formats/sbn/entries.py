"""DRSs as the scorer needs them, with no sentences or links."""

from collections.abc import Iterator
from typing import NamedTuple

from semalign_core.errors import Problem, SemAlignError
from semalign_core.formats.codecs import Format, formats_read_by, recognise
from semalign_core.formats.decoding import normalise
from semalign_core.formats.lines import Text, composed, with_head
from semalign_core.formats.sbn import layouts
from semalign_core.formats.sbn.drs import Drg, read_drs
from semalign_core.formats.sbn.layouts import SbnText
from semalign_core.formats.sbn.lines import Lookahead, Shape
from semalign_core.formats.sbn.writer import text_and_drs


class DrsEntry(NamedTuple):
    """One DRS of a file; it has no graph if it could not be parsed."""

    id: str
    line: int
    source: str
    drg: Drg | None
    problems: tuple[Problem, ...] = ()
    text: str = ""

    @property
    def is_blank(self) -> bool:
        return not self.id and not self.source.strip()


def read_entries(text: Text, language: str = "") -> list[DrsEntry]:
    """Return every DRS of a file, parsed."""
    return list(map(read_block, split(text, language)))


def read_pasted(text: str) -> list[DrsEntry]:
    """Return the DRSs of a text box, where lines with no id, sentence or header between them are one DRS.

    >>> [entry.drg.to_sbn() for entry in read_pasted('film.n.01\\nName "100% Fun"')]
    ['film.n.01 Name "100% Fun"']
    """
    found = list(split(text))
    if len(found) > 1 and not any(block.id or block.text or block.header for block in found):
        lines = Lookahead(composed(text))
        if not (lines[0].shape is Shape.WORDS and lines[1].is_code):
            return [read_block(layouts.as_multi_line(normalise(text)))]
        filled = list(lines.starting_at(0))  # a sentence above its DRS
        return [read_block(layouts.block_record(filled, "text"))]
    return list(map(read_block, found))


def split(text: Text, language: str = "") -> Iterator[SbnText]:
    """Yield a file's DRSs unparsed, from SBN or any other format that holds them."""
    head, text = with_head(composed(text))
    reader = recognise(head)
    if Format.SBN not in (formats := formats_read_by(reader)):
        if reader.is_refused or formats[0].codec.holds_drs:
            records = (piece.read() for piece in reader.split(text, language))
            return (SbnText(record.id, *text_and_drs(record), record.line, "") for record in records)
        if head.lstrip().startswith(("(", "# ::")):
            raise SemAlignError("This is PENMAN, not SBN; score it as AMR")
    return layouts.iter_split(text, language)


def read_block(block: SbnText) -> DrsEntry:
    """Return one DRS of a file, parsed. A blank line has no problem yet."""
    entry = read_entry(block.sbn, block.id, block.line, block.text)
    # Whether a blank line is a fault shows only beside the other file.
    return entry._replace(problems=()) if entry.is_blank and not entry.text else entry


def read_entry(sbn: str, record_id: str = "", line: int = 0, text: str = "") -> DrsEntry:
    """Return a DRS with its graph, or with the reason why it has none."""
    try:
        drg = read_drs(sbn)
    except SemAlignError as error:
        return DrsEntry(record_id, line, sbn, None, (Problem(error.message, line, record_id),), text)
    flaws = (f"{flaw} (ill-formed only in a prediction whose gold has no such flaw)" for flaw in drg.flaws.values())
    return DrsEntry(record_id, line, sbn, drg, tuple(Problem(flaw, line, record_id) for flaw in flaws), text)
