"""The blocks of an AMR file, cut apart before any is parsed, so that a broken one cannot swallow the next."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from semalign_core.formats.lines import Line, Text, numbered, overlong_record
from semalign_core.formats.metadata import fields
from semalign_core.limits import MAX_RECORD_CHARACTERS

_STRING_OR_COMMENT = re.compile(r'"[^"]*"|/[ \t]{0,2}#(?=\S)|(?<!\S)#.*')
_ENDS_IN_ROLE = re.compile(r":[^\s():]+\s*$")
_ONCE_A_RECORD = frozenset({"id", "snt", "tok", "sent"})


@dataclass(slots=True)
class Block:
    """The comment lines and the graph lines of one record, each with its line number."""

    comments: list[Line] = field(default_factory=list)
    graph: list[Line] = field(default_factory=list)
    id: str = ""
    fault: str = ""  # why there is no graph, where another format's reader has said so

    @property
    def line(self) -> int:
        return (self.comments or self.graph)[0][0]

    @property
    def last_line(self) -> int:
        return (self.graph or self.comments)[-1][0]

    @property
    def source(self) -> str:
        return "\n".join([text for _, text in self.comments + self.graph])


def split(text: Text) -> Iterator[Block]:
    """Yield the records; blank lines between them are optional, and a title is not a record.

    Among graphs with no headers, other text stands for a graph: it is what a parser wrote when it failed.
    """
    for block in _blocks(text):
        if block.comments or len(block.graph) == 1:
            yield block
        else:
            yield from _apart_if_unfinished(block)


def _apart_if_unfinished(block: Block) -> Iterator[Block]:
    """Yield the graphs of a block with no header.

    A line that ends in a role takes the next as its value, unless that leaves brackets open: then it was cut off.
    """
    starts = [at for at, (_, line) in enumerate(block.graph) if line[0] == "(" and at]
    cuts = starts if starts and _Brackets().left_open(block) > 0 else []
    return (Block([], block.graph[start:end]) for start, end in pairwise([0, *cuts, len(block.graph)]))


def _blocks(text: Text) -> Iterator[Block]:
    block, keys, size = Block([], []), set[str](), 0
    brackets, after_blank, after_bare_graph = _Brackets(), False, False
    for number, line in numbered(text):
        line = line.rstrip()
        if not line:
            after_blank = True
            continue
        content = line.lstrip()
        first = content[0]
        if first == "(" and not block.graph:  # the two usual lines are taken quickly
            block.graph.append((number, line))
        elif block.graph and content[:7] == "# ::id " and "::" not in content[4:]:
            if keys or _has_node(block):
                yield block
            block, keys, size, after_bare_graph = Block([(number, content)], [], content[7:].lstrip()), {"id"}, 0, False
        elif first == "#":
            pairs = fields(content)
            found = {key for key, _ in pairs if key in _ONCE_A_RECORD}
            if block.graph and not pairs and not after_blank and brackets.left_open(block) > 0:
                block.graph.append((number, line))
            else:
                if block.graph or found & keys or (after_blank and _ends_header(found, keys)):
                    if keys or _has_node(block):
                        yield block
                    block, keys, size, after_bare_graph = Block([], []), set(), 0, False
                if "id" in found:
                    block.id = dict(pairs[::-1])["id"]
                keys |= found
                block.comments.append((number, content))
        elif not content.startswith("```"):
            may_start = block.graph and (first == "(" or not (block.comments or line[0] in " \t:)"))
            if may_start and _starts_graph(line, block, keys, brackets.left_open(block), after_blank):
                if keys or _has_node(block) or (after_bare_graph and not block.comments):
                    yield block
                    after_bare_graph = not block.comments
                block, keys, size = Block([], []), set(), 0
            block.graph.append((number, line))
        after_blank, size = False, size + len(line) + 1
        if size > MAX_RECORD_CHARACTERS and (block.comments or block.graph):
            raise overlong_record(block.line)
    if keys or _has_node(block) or (after_bare_graph and block.graph and not block.comments):
        yield block


class _Brackets:
    """Counts a block's open brackets, but only when asked: most records end at the next header anyway."""

    def __init__(self) -> None:
        self._block, self._counted, self._depth = Block(), 0, 0

    def left_open(self, block: Block) -> int:
        if block is not self._block:
            self._block, self._counted, self._depth = block, 0, 0
        for _, line in block.graph[self._counted :]:
            bare = _STRING_OR_COMMENT.sub("", line) if '"' in line or "#" in line else line
            self._depth += bare.count("(") - bare.count(")")
        self._counted = len(block.graph)
        return self._depth


def _ends_header(found: set[str], keys: set[str]) -> bool:
    """Return whether a comment below a blank line begins a record, and is not more of the header above."""
    return not keys or "id" in found


def _is_wrapped(block: Block, keys: set[str]) -> bool:
    """Return whether the block's graph lines so far are only a sentence that ran on."""
    return bool(keys) and len(block.graph) < 20 and not any("/" in text for _, text in block.graph)


def _starts_graph(line: str, block: Block, keys: set[str], depth: int, after_blank: bool) -> bool:
    """Return whether this line begins another graph, with `depth` brackets open in the block's own."""
    if not line.lstrip().startswith("("):  # perhaps a failed parse
        return depth <= 0
    if _is_wrapped(block, keys) or _ENDS_IN_ROLE.search(block.graph[-1][1][-200:]):
        return False
    return depth <= 0 or after_blank or line[0] == "("


def _has_node(block: Block) -> bool:
    return any("(" in line and "/" in line for _, line in block.graph)
