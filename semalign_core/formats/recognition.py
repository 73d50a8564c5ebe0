"""Tell a corpus file's notation from its first lines."""

import re
from enum import Enum, auto

from semalign_core.errors import SemAlignError
from semalign_core.formats import jsonl, umr
from semalign_core.formats.sbn_layouts import looks_like_sbn

_XML_LINE = re.compile(r"^[^\S\n]*<(?:\?xml|!doctype|amrset|sntamr|sentence)[\s>]", re.IGNORECASE | re.MULTILINE)
_IBM_ROOT = re.compile(r"::root\t(?!0\t)")
_LINK = re.compile(
    r"::alignments(?:-bramr)? +\*?[0-9]+-[0-9]+(?P<jamr>\|)?|^[ \t]*[(:].*?~(?:e\.)?[0-9][0-9,]*+(?=[\s)])",
    re.MULTILINE,
)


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
