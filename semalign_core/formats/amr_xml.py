"""AMR-BR's XML: `<sentence id>` and `<amr>` elements in turn.

The published file is not well-formed XML, so only those tags are looked for. No DTD is read, and no entity that a
file defines is expanded.
"""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from semalign_core.errors import SemAlignError
from semalign_core.formats.blocks import Block
from semalign_core.formats.lines import Text, numbered, overlong_record
from semalign_core.formats.metadata import comment
from semalign_core.limits import MAX_RECORD_CHARACTERS

_TAG = re.compile(r"""<(/?)(sentence|amr|sntamr|amrset)(?=[\s/>])((?:"[^"<]*+"|'[^'<]*+'|[^<>])*+)>""", re.IGNORECASE)
_MARKUP = re.compile(rf"<!--|<!\[CDATA\[|{_TAG.pattern}", re.IGNORECASE)
_UNFINISHED_TAG = re.compile(r"<(?:sentence|amr)(?:\s[^<>]*+)?$", re.IGNORECASE)
_ATTRIBUTE = re.compile(r"""(?<![\w:.-])([\w:.-]++)\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|([^\s"']++))""")
_REFERENCE = re.compile(r"&(?:\w{1,32}|#[0-9]{1,8}|#[xX][0-9a-fA-F]{1,8});")


@dataclass
class _Element:
    name: str
    line: int
    attributes: dict[str, str] = field(default_factory=dict)
    pieces: list[str] = field(default_factory=list)
    size: int = 0


def split(text: Text) -> Iterator[Block]:
    block = Block()
    for element in _elements(text):
        if element.name == "sentence" and block.comments:
            yield block
            block = Block()
        content = "".join(element.pieces)
        block.id = block.id or element.attributes.get("id", "").strip()
        block.comments += [(element.line, comment([pair])) for pair in element.attributes.items()]
        if element.name == "sentence":
            block.comments.append((element.line, comment([("snt", " ".join(content.split()))])))
            continue
        block.graph = [(n, line.rstrip()) for n, line in enumerate(content.split("\n"), element.line) if line.strip()]
        if block.comments or block.graph:
            yield block
        block = Block()
    if block.comments:
        yield block


def _elements(text: Text) -> Iterator[_Element]:
    """An element ends at the next tag, since end tags may be missing."""
    element = None
    for number, found in _tags_and_text(text):
        if not isinstance(found, str):
            if element:
                yield element
            is_wanted = not found[1] and found[2].lower() in ("sentence", "amr")
            element = _Element(found[2].lower(), number, _attributes(found[3])) if is_wanted else None
        elif element and found:
            element.pieces.append(found)
            element.size += len(found)
            if element.size > MAX_RECORD_CHARACTERS:
                raise overlong_record(element.line)
    if element:
        yield element


def _tags_and_text(text: Text) -> Iterator[tuple[int, re.Match[str] | str]]:
    awaited, held = "", ""  # the end of a comment or of CDATA; the start of a tag that runs over lines
    opened = 0
    for number, line in numbered(text):
        line, held, at = f"{held}{line}\n", "", 0
        while at < len(line):
            if awaited:
                end = line.find(awaited, at)
                if awaited == "]]>":
                    yield number, line[at : end if end >= 0 else None]
                at, awaited = (end + 3, "") if end >= 0 else (len(line), awaited)
            elif markup := _MARKUP.search(line, at):
                yield number, _unescaped(line[at : markup.start()])
                if markup[2]:
                    yield number, markup
                else:
                    awaited = "-->" if markup[0] == "<!--" else "]]>"
                    opened = number
                at = markup.end()
            else:
                unfinished = _UNFINISHED_TAG.search(line, max(at, len(line) - 500))
                yield number, _unescaped(line[at : unfinished.start() if unfinished else None])
                held, at = unfinished[0] if unfinished else "", len(line)
    if awaited:
        raise SemAlignError(f"A comment or CDATA section is not closed; add {awaited}", line=opened)


def _attributes(text: str) -> dict[str, str]:
    found = {name.lower(): _unescaped("".join(values)) for name, *values in _ATTRIBUTE.findall(text)}
    return {name: value for name, value in found.items() if value}


def _unescaped(text: str) -> str:
    return _REFERENCE.sub(lambda reference: html.unescape(reference[0]), text)
