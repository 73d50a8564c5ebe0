"""Read an AMR file as triples, for scoring, where reading would otherwise take most of the time.

A plainly written record is taken in one pass. Anything else goes to the full reader, which defines the format and
words the messages; a property test holds the two to the same result.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from semalign_core.errors import Problem, SemAlignError
from semalign_core.formats import blocks, metadata
from semalign_core.formats.amr_reader import parse_lines
from semalign_core.limits import MAX_DEPTH
from semalign_core.triples import Triples, is_inverse, triples_of

_SYMBOL = r'[^\s"()/:~#]+'
_BRANCH = re.compile(
    rf'(:{_SYMBOL}) +(?:\(({_SYMBOL}) / ({_SYMBOL})|({_SYMBOL})|"([^"\\\n]*)")(\)*)(?:\s+|\Z)|(.)', re.DOTALL
)
_PLAIN_RECORD = re.compile(r"(?:# ::id (\S+)(?: ::(?!id\b).*)?\n)?((?:#(?!.*::\s?(?i:id)\b).*\n)*)(?=\()")
_MAY_START_A_RECORD = re.compile(r"\n\s*[(#]")


class AmrEntry(NamedTuple):
    """One graph of a file; it has no triples if it is ill-formed."""

    id: str
    line: int
    source: str
    triples: Triples | None
    problems: tuple[Problem, ...] = ()


def read_entries(text: str) -> list[AmrEntry]:
    """Read normalised text. The graphs need no sentences."""
    entries: list[AmrEntry] = []
    line, odd_lines, odd_start = 1, list[str](), 0
    for chunk in text.split("\n\n"):
        head = _PLAIN_RECORD.match(chunk)
        # What follows odd text may continue it, unless it opens with an id.
        triples = scan(chunk[head.end() :]) if head and (head[1] or not odd_lines) else None
        if head and triples and not (head[2] and _repeats_a_key(head[2])):
            if odd_lines:
                entries += _read_fully(odd_lines, odd_start)
                odd_lines = []
            entries.append(AmrEntry(head[1] or "", line, chunk, triples))
        else:
            odd_start = odd_start if odd_lines else line
            odd_lines.append(chunk)
        line += chunk.count("\n") + 2
    return entries + list(_read_fully(odd_lines, odd_start))


def scan(text: str) -> Triples | None:
    """Return the triples of a plainly written, well-formed graph, and None for any other text."""
    labels: list[str] = []
    relations: list[tuple[int, str, int]] = []
    attributes: list[tuple[int, tuple[str, str]]] = []
    leaves, variables, open_nodes, parent = [], {}, [], -1
    branches = _BRANCH.findall(":top " + (lowered := text.lower()))
    if len(branches) > MAX_DEPTH or ("\n" in text and _MAY_START_A_RECORD.search(text)):
        return None
    for role, variable, concept, symbol, string, closing, junk in branches:
        if junk or (parent < 0 and (labels or not variable)):
            return None
        if variable:
            node = variables[variable] = len(labels)
            labels.append(concept)
            if role[-1] == "f" and is_inverse(role):
                relations.append((node, role[:-3], parent))
            else:
                relations.append((parent, role, node))
            open_nodes.append(parent)
            parent = node
        elif symbol:
            leaves.append((parent, role, symbol))
        else:
            attributes.append((parent, (role, string)))
        if closing:
            if len(closing) > len(open_nodes):
                return None
            parent = open_nodes[-len(closing)]
            del open_nodes[-len(closing) :]
    if open_nodes or len(variables) < len(labels):
        return None
    for source, role, symbol in leaves:
        if symbol not in variables:
            attributes.append((source, (role, symbol)))
        elif text.count(f" {symbol}") != lowered.count(f" {symbol}") or f"({symbol} " not in text:
            return None  # lower case may have made two names one
        elif is_inverse(role):
            relations.append((variables[symbol], role[:-3], source))
        else:
            relations.append((source, role, variables[symbol]))
    del relations[0]
    return Triples(labels, attributes, relations)


def _repeats_a_key(comments: str) -> bool:
    return comments.count("::snt ") > 1 or comments.count("::tok ") > 1


def _read_fully(chunks: list[str], first_line: int) -> Iterator[AmrEntry]:
    for block in blocks.split("\n\n".join(chunks), first_line):
        record_id = metadata.values(line for _, line in block.comments).get("id", "")
        try:
            if not block.graph:
                raise SemAlignError("No graph follows this header")
            yield AmrEntry(record_id, block.line, block.source, triples_of(parse_lines(block.graph).graph)[0])
        except SemAlignError as error:
            problem = Problem(error.message, error.line or block.line, record_id)
            yield AmrEntry(record_id, block.line, block.source, None, (problem,))
