"""Read a corpus in whatever format it has, and write it in the one asked for."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from enum import StrEnum
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TypeVar

from semalign_core.errors import SemAlignError
from semalign_core.formats import amr_xml, blocks, jsonl, leamr, metadata, sbn_records, sbn_writer, umr
from semalign_core.formats.amr_reader import read_block
from semalign_core.formats.amr_writer import write_isi, write_jamr
from semalign_core.formats.lines import Piece, Text, composed, with_head
from semalign_core.formats.losses import Loss
from semalign_core.formats.origins import Passage, joined, with_origins
from semalign_core.formats.recognition import Notation, recognise
from semalign_core.record import AnyRecord, BadRecord, Record

_Entry = TypeVar("_Entry")


class Format(StrEnum):
    JAMR = "jamr"
    ISI = "isi"
    LEAMR = "leamr"
    UMR = "umr"
    JSONL = "jsonl"
    SBN = "sbn"  # multi-line
    SBN_LINES = "sbn-lines"
    SBN_BLOCKS = "sbn-blocks"
    SBN_TSV = "sbn-tsv"
    SMATCH1 = "smatch1"
    SMATCH2 = "smatch2"

    @property
    def suffix(self) -> str:
        return {"jamr": ".jamr.amr", "isi": ".isi.amr", "leamr": ".leamr.json"}.get(self, f".{self}")

    @property
    def is_drs(self) -> bool:
        return self.startswith(("sbn", "smatch"))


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


def write(records: Iterable[AnyRecord], to: Format = Format.JAMR, losses: Counter[Loss] | None = None) -> Iterator[str]:
    """Yield the file piece by piece, and count in `losses` what the format cannot hold."""
    losses = Counter() if losses is None else losses
    return leamr.write(records, losses) if to is Format.LEAMR else joined(passages(records, to, losses))


def passages(records: Iterable[AnyRecord], to: Format, losses: Counter[Loss]) -> Iterator[Passage]:
    """Yield each record as it is written, for `joined` to make a file of."""
    if to.is_drs:
        yield from (Passage(p) if isinstance(p, str) else p for p in sbn_writer.write(records, to, losses))
        return
    for number, record in enumerate(records, 1):
        if to is Format.JSONL:
            yield Passage(jsonl.write_record(replace(record, origin=None)) + "\n")
        elif isinstance(record, BadRecord):
            yield Passage(_as_it_came(record, to) + "\n\n")
        else:
            yield Passage(_write_record(record, number, to, losses) + "\n\n")


def format_of_file(path: Path | None, natural: Format) -> Format:
    """Return the format that a file's ending names, else the corpus's natural one."""
    by_ending = {".isi": Format.ISI, ".json": Format.LEAMR, ".umr": Format.UMR, ".jsonl": Format.JSONL}
    by_ending |= {".tsv": Format.SBN_TSV} if natural.is_drs else {}
    return by_ending.get(path.suffix.lower() if path else "", natural)


def natural_format(record: AnyRecord) -> Format:
    """Return the format that a corpus beginning with this record is written in, unless another is asked for."""
    is_drs = record.notation == "sbn" if isinstance(record, BadRecord) else "sbn" in dict(record.blocks)
    return Format.SBN if is_drs else Format.JAMR


def _split(text: Text, language: str) -> Iterator[Piece[AnyRecord]]:
    head, text = with_head(composed(text))
    match notation := recognise(head):
        case Notation.JSONL:
            return jsonl.split(text)
        case Notation.SBN:
            return sbn_records.split(text, language)
        case Notation.UMR:
            return umr.split(text)
    found = amr_xml.split(text) if notation is Notation.XML else blocks.split(text)
    return (Piece(block.line, partial(read_block, block, language)) for block in found)


def _write_record(record: Record, number: int, to: Format, losses: Counter[Loss]) -> str:
    if to is Format.UMR:
        return umr.write_record(record, number, losses)
    return write_jamr(record, losses) if to is Format.JAMR else write_isi(record, losses)


def _as_it_came(record: BadRecord, to: Format) -> str:
    """Keep a bad record's place and text; in another notation it stands as a comment."""
    if record.notation == ("umr" if to is Format.UMR else "amr"):
        return f"{umr.RULE}\n{record.source}" if to is Format.UMR else record.source
    label = record.id or "unreadable"
    head = f"{umr.RULE}\n# meta-info :: sent_id = {label}" if to is Format.UMR else metadata.comment([("id", label)])
    return "\n".join([head, *(f"# | {line.replace('::', ': :')}".rstrip() for line in record.source.split("\n"))])
