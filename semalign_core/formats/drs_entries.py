"""Read an SBN file for scoring, where the DRSs need no sentences."""

from typing import NamedTuple

from semalign_core.errors import Problem, SemAlignError
from semalign_core.formats import jsonl, sbn_layouts
from semalign_core.formats.sbn import Drg, read_drs
from semalign_core.formats.sbn_writer import text_and_drs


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


def read_entries(text: str, language: str = "") -> list[DrsEntry]:
    if jsonl.looks_like_jsonl(text):
        stored = ((record, *text_and_drs(record)) for record in jsonl.read(text))
        return [read_entry(sbn, record.id, record.line, sentence) for record, sentence, sbn in stored]
    entries = (read_entry(e.sbn, e.id, e.line, e.text) for e in sbn_layouts.split(text, language))
    # Whether a blank line is a fault shows only beside the other file.
    return [entry._replace(problems=()) if entry.is_blank and not entry.text else entry for entry in entries]


def read_entry(sbn: str, record_id: str = "", line: int = 0, text: str = "") -> DrsEntry:
    try:
        drg = read_drs(sbn)
    except SemAlignError as error:
        return DrsEntry(record_id, line, sbn, None, (Problem(error.message, line, record_id),), text)
    flaws = (f"{flaw} (ill-formed only in a prediction whose gold has no such flaw)" for flaw in drg.flaws.values())
    return DrsEntry(record_id, line, sbn, drg, tuple(Problem(flaw, line, record_id) for flaw in flaws), text)
