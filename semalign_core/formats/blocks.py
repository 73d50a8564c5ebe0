"""Cut an AMR file into records before any is parsed, so that a broken one cannot swallow the next."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from semalign_core.formats.metadata import fields

_STRING_OR_COMMENT = re.compile(r'"[^"]*"|(?<!\S)#.*')
_ENDS_IN_ROLE = re.compile(r":[^\s():]+\s*$")
_ONCE_A_RECORD = frozenset({"id", "snt", "tok", "sent"})


@dataclass
class Block:
    """The comment lines and the graph lines of one record, each with its line number."""

    comments: list[tuple[int, str]] = field(default_factory=list)
    graph: list[tuple[int, str]] = field(default_factory=list)

    @property
    def line(self) -> int:
        return (self.comments or self.graph)[0][0]

    @property
    def source(self) -> str:
        return "\n".join(text for _, text in self.comments + self.graph)


def split(text: str, first_line: int = 1, *, after_bare_graph: bool = False) -> Iterator[Block]:
    """Yield the records; blank lines between them are optional, and a title is not a record.

    Among graphs with no headers, other text stands for a graph: it is what a parser wrote when it failed.
    """
    block, keys, depth, after_blank = Block(), set[str](), 0, False
    for number, line in enumerate(text.split("\n"), first_line):
        line = line.rstrip().lstrip("\ufeff")  # joined files have a byte-order mark in the middle
        content = line.lstrip()
        if not content:
            after_blank = True
            continue
        if content[0] == "#":
            found = {key for key, _ in fields(content)}
            if block.graph and not found and depth > 0 and not after_blank:
                block.graph.append((number, line))
                continue
            if block.graph or found & keys & _ONCE_A_RECORD or (after_blank and _ends_header(found, keys)):
                if _is_record(block, keys):
                    yield block
                block, keys, depth, after_bare_graph = Block(), set(), 0, False
            keys |= found
            block.comments.append((number, content))
        elif not content.startswith("```"):
            if block.graph and _starts_graph(line, block, keys, depth, after_blank):
                if _is_record(block, keys, after_bare_graph):
                    yield block
                    after_bare_graph = not block.comments
                block, keys, depth = Block(), set(), 0
            bare = _STRING_OR_COMMENT.sub("", content) if '"' in content or "#" in content else content
            depth += bare.count("(") - bare.count(")")
            block.graph.append((number, line))
        after_blank = False
    if _is_record(block, keys, after_bare_graph):
        yield block


def _ends_header(found: set[str], keys: set[str]) -> bool:
    """Tell a title, or a record with no graph, from a header that has blank lines in it."""
    return not keys & _ONCE_A_RECORD or "id" in found


def _is_wrapped(block: Block, keys: set[str]) -> bool:
    """Tell a sentence that ran on to further lines from the start of a graph."""
    return bool(keys & _ONCE_A_RECORD) and len(block.graph) < 20 and not any("/" in text for _, text in block.graph)


def _starts_graph(line: str, block: Block, keys: set[str], depth: int, after_blank: bool) -> bool:
    if not line.lstrip().startswith("("):  # perhaps a failed parse
        return not block.comments and depth <= 0 and line[0] not in " \t:)"
    if _is_wrapped(block, keys) or _ENDS_IN_ROLE.search(block.graph[-1][1][-200:]):
        return False
    return depth <= 0 or after_blank or line[0] == "("


def _is_record(block: Block, keys: set[str], after_bare_graph: bool = False) -> bool:
    if after_bare_graph and block.graph and not block.comments:
        return True
    return bool(keys & _ONCE_A_RECORD) or any("(" in line and "/" in line for _, line in block.graph)
