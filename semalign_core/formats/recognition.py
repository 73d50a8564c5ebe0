"""Tell a corpus file's notation from its first lines."""

import re
from enum import Enum, auto

from semalign_core.errors import SemAlignError
from semalign_core.formats import jsonl, umr
from semalign_core.formats.sbn_layouts import looks_like_sbn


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
    is_xml = head.lstrip().startswith("<") and re.search(r"<amr[\s>]", head, re.IGNORECASE)
    return Notation.XML if is_xml else Notation.PENMAN
