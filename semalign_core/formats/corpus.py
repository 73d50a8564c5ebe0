"""Read a corpus in whatever format it has, and write it in the one asked for."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from enum import StrEnum
from itertools import chain

from semalign_core.errors import SemAlignError
from semalign_core.formats import amr_xml, blocks, jsonl, leamr, metadata, sbn_records, sbn_writer, umr
from semalign_core.formats.amr_reader import read_block
from semalign_core.formats.amr_writer import write_isi, write_jamr
from semalign_core.formats.decoding import normalise
from semalign_core.formats.losses import Loss
from semalign_core.formats.sbn_layouts import looks_like_sbn
from semalign_core.record import AnyRecord, BadRecord, Record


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


def read(text: str, language: str = "") -> Iterator[AnyRecord]:
    """Yield every record, good or bad, in order. `language` chooses between `::tok-pt` and `::tok-en`.

    >>> [record.sentence.text for record in read("# ::snt Otters swim\\n(s / swim-01 :ARG0 (o / otter))")]
    ['Otters swim']
    """
    return peek(_read(normalise(text), language))[1]


def peek(records: Iterable[AnyRecord]) -> tuple[AnyRecord, Iterator[AnyRecord]]:
    """Return the first record, and all of them."""
    remaining = iter(records)
    first = next(remaining, None)
    if first is None:
        raise SemAlignError("No records found. SemAlign reads PENMAN, AMR-BR's XML, UMR, SBN and its own JSON Lines")
    return first, chain([first], remaining)


def write(records: Iterable[AnyRecord], to: Format = Format.JAMR, losses: Counter[Loss] | None = None) -> Iterator[str]:
    """Yield the file piece by piece, and count in `losses` what the format cannot hold."""
    losses = Counter() if losses is None else losses
    if to is Format.LEAMR:
        yield from leamr.write(records, losses)
        return
    if to.is_drs:
        yield from sbn_writer.write(records, to, losses)
        return
    for number, record in enumerate(records, 1):
        if to is Format.JSONL:
            yield jsonl.write_record(record) + "\n"
        elif isinstance(record, BadRecord):
            yield _as_it_came(record, to) + "\n\n"
        else:
            yield _write_record(record, number, to, losses) + "\n\n"


def natural_format(record: AnyRecord) -> Format:
    """Return the format that a corpus beginning with this record is written in, unless another is asked for."""
    is_drs = record.notation == "sbn" if isinstance(record, BadRecord) else "sbn" in dict(record.blocks)
    return Format.SBN if is_drs else Format.JAMR


def _read(text: str, language: str) -> Iterator[AnyRecord]:
    if jsonl.looks_like_jsonl(text):
        return jsonl.read(text)
    if re.match(r"\s*\[\s*\{", text):
        raise SemAlignError(
            "This is a JSON array; SemAlign's JSON Lines has one record a line, with no brackets around"
        )
    if re.match(r'\s*\{\s*"[^"]*"\s*:\s*\[', text):
        raise SemAlignError(
            "This is LEAMR's JSON, which has no graphs. Give the AMR file, and add this with --leamr, "
            "or under More options in the app"
        )
    if looks_like_sbn(text):
        return sbn_records.read(text, language)
    if umr.SECTION.search(text):
        return umr.read(text)
    is_xml = text.lstrip().startswith("<") and re.search(r"<amr[\s>]", text, re.IGNORECASE)
    return (read_block(block, language) for block in (amr_xml.split(text) if is_xml else blocks.split(text)))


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
