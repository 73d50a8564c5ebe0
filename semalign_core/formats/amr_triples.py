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
                entries += _read_fully(odd_lines, odd_start, entries[-1:])
                odd_lines = []
            entries.append(AmrEntry(head[1] or "", line, chunk, triples))
        else:
            odd_start = odd_start if odd_lines else line
            odd_lines.append(chunk)
        line += chunk.count("\n") + 2
    return entries + list(_read_fully(odd_lines, odd_start, entries[-1:]))


def scan(text: str) -> Triples | None:
    """Return the triples of a plainly written, well-formed graph, and None for any other text."""
    labels: list[str] = []
    relations: list[tuple[int, str, int]] = []
    attributes: list[tuple[int, tuple[str, str]]] = []
    leaves, variables, open_nodes, parent = [], {}, [], -1
    branches = _BRANCH.findall(":top " + text.lower())
    if len(branches) > MAX_DEPTH or ("\n" in text and _MAY_START_A_RECORD.search(text)):
        return None
    count = 0
    for role, variable, concept, symbol, string, closing, junk in branches:
        if variable:
            if parent < 0 < count:
                return None
            variables[variable] = count
            labels.append(concept)
            relations.append(
                (count, role[:-3], parent) if role[-1] == "f" and is_inverse(role) else (parent, role, count)
            )
            open_nodes.append(parent)
            parent, count = count, count + 1
        elif junk or parent < 0:
            return None
        elif symbol:
            leaves.append((parent, role, symbol))
        else:
            attributes.append((parent, (role, string)))
        for _ in closing:
            if parent < 0:
                return None
            parent = open_nodes.pop()
    if open_nodes or len(variables) < len(labels):
        return None
    # Lower case may have made two names one, unless the only capitals are those of :ARG or in quotes.
    if leaves and not _unquoted(text.replace(":ARG", ":")).islower():
        return None
    for source, role, symbol in leaves:
        if symbol not in variables:
            attributes.append((source, (role, symbol)))
        elif role[-1] == "f" and is_inverse(role):
            relations.append((variables[symbol], role[:-3], source))
        else:
            relations.append((source, role, variables[symbol]))
    del relations[0]
    return Triples(labels, attributes, relations)


def _unquoted(text: str) -> str:
    return "".join(text.split('"')[::2]) if '"' in text else text


def _repeats_a_key(comments: str) -> bool:
    return comments.count("::snt ") > 1 or comments.count("::tok ") > 1


def _read_fully(chunks: list[str], first_line: int, before: list[AmrEntry]) -> Iterator[AmrEntry]:
    after_bare_graph = any(entry.source.startswith("(") for entry in before)
    for block in blocks.split("\n\n".join(chunks), first_line, after_bare_graph=after_bare_graph):
        record_id = metadata.values(line for _, line in block.comments).get("id", "")
        try:
            if not block.graph:
                raise SemAlignError("No graph follows this header")
            yield AmrEntry(record_id, block.line, block.source, triples_of(parse_lines(block.graph).graph)[0])
        except SemAlignError as error:
            problem = Problem(error.message, error.line or block.line, record_id)
            yield AmrEntry(record_id, block.line, block.source, None, (problem,))
