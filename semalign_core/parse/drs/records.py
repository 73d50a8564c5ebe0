"""What a parser returns for a sentence."""

from semalign_core.errors import Problem
from semalign_core.formats.sbn.drg import to_graph
from semalign_core.formats.sbn.drs import read_drs
from semalign_core.model import BadRecord, Record, Sentence


def parsed(text: str, sbn: str) -> Record:
    """Return the record of a sentence and the SBN written for it."""
    return Record("", Sentence(text), to_graph(read_drs(sbn)), sbn=sbn)


def refused(text: str, reason: str) -> BadRecord:
    """Return the bad record of a sentence that cannot be parsed."""
    return BadRecord("", (Problem(reason, 0),), 0, f"%%% id:\n%%% text: {text}".rstrip(), "sbn")
