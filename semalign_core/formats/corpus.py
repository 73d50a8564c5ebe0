"""Read a corpus in whatever format it has, and write it in the one asked for."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from enum import Enum, StrEnum, auto
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TypeVar

from semalign_core.errors import SemAlignError
from semalign_core.formats import jsonl, metadata, umr
from semalign_core.formats.amr import blocks, leamr, xml
from semalign_core.formats.amr import writer as amr_writer
from semalign_core.formats.amr.reader import read_block
from semalign_core.formats.lines import Piece, Place, Text, composed, with_head
from semalign_core.formats.losses import Loss
from semalign_core.formats.origins import Passage, as_it_came, joined, with_origins
from semalign_core.formats.output import uncompressed
from semalign_core.formats.sbn import reader as sbn_reader
from semalign_core.formats.sbn import writer as sbn_writer
from semalign_core.formats.sbn.layouts import looks_like_sbn
from semalign_core.model.record import AnyRecord, BadRecord, Origin, Record

_XML_LINE = re.compile(r"^[^\S\n]*<(?:\?xml|!doctype|amrset|sntamr|sentence)[\s>]", re.IGNORECASE | re.MULTILINE)
_IBM_ROOT = re.compile(r"::root\t(?!0\t)")
_LINK = re.compile(
    r"::alignments(?:-bramr)? +\*?[0-9]+-[0-9]+(?P<jamr>\|)?|^[ \t]*[(:].*?~(?:e\.)?[0-9][0-9,]*+(?=[\s)])",
    re.MULTILINE,
)
_Entry = TypeVar("_Entry")


class Notation(Enum):
    PENMAN = auto()
    XML = auto()
    UMR = auto()
    SBN = auto()
    JSONL = auto()


def recognise(head: str) -> Notation:
    """Name the notation; text that has no other is taken for PENMAN.

    >>> recognise("otter.n.01 swim.v.01 Agent -1").name
    'SBN'
    """
    if jsonl.looks_like_jsonl(head):
        return Notation.JSONL
    if re.match(r"\s*\[\s*\{", head):
        raise SemAlignError(
            "This is a JSON array; SemAlign's JSON Lines has one record a line, with no brackets around"
        )
    if re.match(r'\s*\{\s*"[^"]*"\s*:\s*\[', head):
        raise SemAlignError(
            "This is LEAMR's JSON, which has no graphs. Give the AMR file, and add this with --leamr, "
            "or under More options in the app"
        )
    if looks_like_sbn(head):
        return Notation.SBN
    if umr.looks_like_umr(head):
        return Notation.UMR
    is_xml = re.search(r"<amr[\s>]", head, re.IGNORECASE) and (head.lstrip()[0] == "<" or _XML_LINE.search(head))
    return Notation.XML if is_xml else Notation.PENMAN


def link_notation(head: str) -> str:
    """Return the format whose notation the links of a PENMAN file have, which is JAMR's if it has none.

    >>> link_notation("# ::tok Otters\\n(o / otter~e.0)")
    'isi'
    """
    if _IBM_ROOT.search(head) or ("::node\t" in head and "::alignments" not in head):
        return "ibm"
    first = _LINK.search(head)
    return "isi" if first and not first["jamr"] else "jamr"


class Format(StrEnum):
    JAMR = "jamr"
    ISI = "isi"
    IBM = "ibm"
    XML = "xml"
    LEAMR = "leamr"
    LEAMR_AMR = "leamr-amr"  # the graphs that go with LEAMR's links
    UMR = "umr"
    JSONL = "jsonl"
    SBN = "sbn"  # multi-line
    SBN_LINES = "sbn-lines"
    SBN_BLOCKS = "sbn-blocks"
    SBN_TSV = "sbn-tsv"
    SBN_CSV = "sbn-csv"
    SMATCH1 = "smatch1"
    SMATCH2 = "smatch2"

    @property
    def suffix(self) -> str:
        endings = {"leamr": ".leamr.json", "leamr-amr": ".leamr.amr", "sbn-tsv": ".tsv", "sbn-csv": ".csv"}
        return f".{self}.amr" if self.is_penman else endings.get(self, ".sbn" if "sbn" in self else f".{self}")

    @property
    def is_drs(self) -> bool:
        return self.startswith(("sbn", "smatch"))

    @property
    def is_penman(self) -> bool:
        """Whether it is an AMR file of comment lines and graphs. These differ only in how they write links."""
        return self in _PENMAN

    @property
    def holds_layers(self) -> bool:
        """Whether a record can have several layers."""
        return self.is_penman or self in (Format.XML, Format.JSONL)

    @property
    def holds_links(self) -> bool:
        return self is Format.SBN or not (self.is_drs or self is Format.LEAMR_AMR)


_PENMAN = (Format.JAMR, Format.ISI, Format.IBM)
_TABLES = {".tsv": Format.SBN_TSV, ".csv": Format.SBN_CSV}
_BY_ENDING = {
    **{ending: to for to in (Format.JAMR, Format.ISI, Format.IBM) for ending in (f".{to}", to.suffix)},
    **{to.suffix: to for to in (Format.XML, Format.UMR, Format.JSONL)},
    ".json": Format.LEAMR,
    **_TABLES,
}


def read(text: Text, language: str = "") -> Iterator[AnyRecord]:
    """Yield every record, good or bad, in order. `language` chooses between `::tok-pt` and `::tok-en`.

    >>> [record.sentence.text for record in read("# ::snt Otters swim\\n(s / swim-01 :ARG0 (o / otter))")]
    ['Otters swim']
    """
    return (piece.read() for piece in split(text, language))


def split(text: Text, language: str = "") -> Iterator[Piece[AnyRecord]]:
    """Cut a corpus into its records without parsing them, which is most of the work."""
    return peek(with_origins(text, partial(_split, language=language)))[1]


def peek(records: Iterable[_Entry]) -> tuple[_Entry, Iterator[_Entry]]:
    """Return the first record, and all of them."""
    remaining = iter(records)
    first = next(remaining, None)
    if first is None:
        raise SemAlignError("No records found. SemAlign reads PENMAN, AMR-BR's XML, UMR, SBN and its own JSON Lines")
    return first, chain([first], remaining)


def some_readable(pieces: Iterable[Piece[AnyRecord]]) -> Iterator[Piece[AnyRecord]]:
    """Yield the pieces, and refuse at their end if none of them could be read."""
    remaining, first = iter(pieces), None
    for piece in remaining:
        yield piece
        if isinstance(record := piece.read(), Record):
            yield from remaining
            return
        first = first or record.problems[0]
    if first:
        raise SemAlignError(f"No record can be read. The first is at {first.describe()}")


def write(records: Iterable[AnyRecord], to: Format = Format.JAMR, losses: Counter[Loss] | None = None) -> Iterator[str]:
    """Yield the file piece by piece, and count in `losses` what the format cannot hold.

    A record that came in this format keeps its text, apart from what has been edited.
    """
    losses = Counter() if losses is None else losses
    match to:
        case Format.LEAMR:
            return leamr.write(records, losses)
        case Format.LEAMR_AMR:
            return leamr.write_graphs(records)
        case Format.XML:
            return xml.write(_counting_text_left_out(records, to, losses), losses)
    return joined(passages(records, to, losses))


def passages(records: Iterable[AnyRecord], to: Format, losses: Counter[Loss]) -> Iterator[Passage]:
    """Yield each record as it is written, for `joined` to make a file of."""
    records = _counting_text_left_out(records, to, losses)
    if to.is_drs:
        return sbn_writer.write(records, to, losses)
    return (_passage(record, number, to, losses) for number, record in enumerate(records, 1))


def natural_format(record: AnyRecord) -> Format:
    """Return the usual format for a record's kind of graph."""
    is_drs = record.notation == "sbn" if isinstance(record, BadRecord) else bool(record.sbn)
    return Format.SBN if is_drs else Format.JAMR


def source_format(record: AnyRecord) -> Format:
    """Return the format that a record came in or, if it has no origin, the one that holds most of it."""
    if record.origin:
        return Format(record.origin.format)
    is_umr = record.notation == "umr" if isinstance(record, BadRecord) else umr.is_umr(record)
    return Format.UMR if is_umr else natural_format(record)


def choose_format(
    named: Format | None, path: Path | None, natural: Format, came: Format | None = None, *, with_links: bool = False
) -> Format:
    """Return the format that is `named`, else the one that the file's ending names, else the one that `came` in.

    The `natural` one stands in where that does not suit the ending, or where output `with_links` needs room.
    """
    name = uncompressed(path).name.lower() if path else ""
    ending = max((ending for ending in (*_BY_ENDING, ".amr", ".sbn") if name.endswith(ending)), key=len, default="")
    came = came or natural
    if named:
        chosen = _TABLES[ending] if named in _TABLES.values() and ending in _TABLES else named
    elif ending in _BY_ENDING:
        chosen = _BY_ENDING[ending]
    else:
        fits = {".amr": came.is_penman, ".sbn": came.is_drs and came is not Format.SBN_CSV}.get(ending, True)
        chosen = came if fits and (came.holds_links or not with_links) else natural
    if ending in _TABLES and not (natural.is_drs and chosen is _TABLES[ending]):
        cause = f"{chosen} is none" if natural.is_drs else "only DRSs are written as one"
        raise SemAlignError(f"Its ending names a table, but {cause}; choose another ending", file=str(path))
    return chosen


def _split(text: Text, language: str) -> Iterator[Piece[AnyRecord]]:
    head, text = with_head(text)
    match recognise(head):
        case Notation.XML:
            return xml.pieces(text, language)
        case Notation.JSONL:
            return jsonl.split(composed(text))
        case Notation.SBN:
            return sbn_reader.split(composed(text), language)
        case Notation.UMR:
            return umr.split(composed(text))
    links = link_notation(head)
    return (
        Piece(block.line, partial(read_block, block, language), Place(links, block.line, block.last_line, "", language))
        for block in blocks.split(composed(text))
    )


def _keeps_text(origin: Origin, to: Format) -> bool:
    return origin.format == to or (to.is_penman and origin.format in _PENMAN)


def _counting_text_left_out(records: Iterable[AnyRecord], to: Format, losses: Counter[Loss]) -> Iterator[AnyRecord]:
    for record in records:
        if (origin := record.origin) and not _keeps_text(origin, to) and origin.format != Format.XML:
            losses[Loss.BETWEEN] += (origin.before + origin.after).strip("\ufeff").split() not in (
                [],
                origin.heading.split(),
            )
        yield record


def _passage(record: AnyRecord, number: int, to: Format, losses: Counter[Loss]) -> Passage:
    separator = {Format.JSONL: "\n", Format.UMR: umr.SEPARATOR}.get(to, "\n\n")
    if record.origin and _keeps_text(record.origin, to):
        return as_it_came(record, partial(_rewrite, number=number, to=to, losses=losses), separator)
    if to is Format.JSONL:
        text = jsonl.write_line(record)
    elif isinstance(record, BadRecord):
        text = _write_bad_record(record, number, to)
    else:
        text = (
            umr.write_record(record, number, losses)
            if to is Format.UMR
            else amr_writer.write_record(record, to, losses)
        )
    return Passage(text + separator)


def _rewrite(record: AnyRecord, text: str, number: int, to: Format, losses: Counter[Loss]) -> str:
    if to is Format.JSONL:
        return jsonl.rewrite(record, text)
    if isinstance(record, BadRecord):
        return text
    return (
        umr.rewrite(record, text, number, losses) if to is Format.UMR else amr_writer.rewrite(record, text, to, losses)
    )


def _write_bad_record(record: BadRecord, number: int, to: Format) -> str:
    """Keep a bad record's place and text; in another notation it stands as a comment."""
    if record.notation == ("umr" if to is Format.UMR else "amr"):
        return f"{umr.RULE}\n{record.source}" if to is Format.UMR else record.source
    label = record.id or "unreadable"
    as_umr = f"{umr.RULE}\n# meta-info :: sent_id = {label}\n# :: snt{number}"
    return "\n".join(
        [as_umr if to is Format.UMR else metadata.comment([("id", label)]), *metadata.commented_out(record.source)]
    )
