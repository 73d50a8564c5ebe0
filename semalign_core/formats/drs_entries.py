"""Read an SBN file for scoring, where the DRSs need no sentences."""

from typing import NamedTuple

from semalign_core.errors import Problem, SemAlignError
from semalign_core.formats import sbn_layouts
from semalign_core.formats.sbn import Drg, read_drs


class DrsEntry(NamedTuple):
    """One DRS of a file; it has no graph if it could not be parsed."""

    id: str
    line: int
    source: str
    drg: Drg | None
    problems: tuple[Problem, ...] = ()
    text: str = ""


def read_entries(text: str, language: str = "") -> list[DrsEntry]:
    return [read_entry(entry.sbn, entry.id, entry.line, entry.text) for entry in sbn_layouts.split(text, language)]


def read_entry(sbn: str, record_id: str = "", line: int = 0, text: str = "") -> DrsEntry:
    try:
        drg = read_drs(sbn)
    except SemAlignError as error:
        return DrsEntry(record_id, line, sbn, None, (Problem(error.message, line, record_id),), text)
    return DrsEntry(
        record_id, line, sbn, drg, tuple(Problem(flaw, line, record_id) for flaw in drg.flaws.values()), text
    )
