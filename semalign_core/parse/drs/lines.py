"""A DRS as the parser sees it: a list of lines, with edges that name lines in place of offsets."""

import re
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from semalign_core.formats.sbn import read_drs

OPEN = "*"  # stands in a pattern for a name, a number or another constant of an open class
_CLOSED = frozenset({"now", "here", "speaker", "hearer", "?", "+", "-"})
_BARE = re.compile(r"[?+-]|[0-9]+(?:[.,:][0-9]+)*|[a-z_]+")
Pattern = tuple[tuple[str, str], ...]


class Line(NamedTuple):
    """A concept, whose head is its lemma; or a box opener, whose head is `NEGATION <1` or the like."""

    head: str
    sense: str = ""
    constants: Pattern = ()
    edges: tuple[tuple[str, int], ...] = ()

    @property
    def pattern(self) -> Pattern:
        return tuple((role, value if value in _CLOSED else OPEN) for role, value in self.constants)

    @property
    def values(self) -> Pattern:
        """The constants that fill the pattern's open places."""
        return tuple((role, value) for role, value in self.constants if value not in _CLOSED)


def boxes_back(head: str) -> int | None:
    """Return an opener's index, or None for a lemma."""
    return int(head.partition(" <")[2]) if " " in head else None


def to_lines(sbn: str) -> list[Line]:
    """Read a DRS of either release.

    >>> to_lines('NEGATION -1 otter.n.01 Name "Ola" sink.v.01 Theme -1')[1:]  # doctest: +NORMALIZE_WHITESPACE
    [Line(head='otter', sense='n.01', constants=(('Name', 'Ola'),), edges=()),
     Line(head='sink', sense='v.01', constants=(), edges=(('Theme', 1),))]
    """
    drg = read_drs(sbn)
    place = {variable: at for at, (variable, _) in enumerate(drg.lines)}
    lines = []
    for variable, tokens in drg.lines:
        if variable[0] == "b":
            lines.append(Line(f"{tokens[0]} <{int(tokens[1][1:])}"))
            continue
        lemma, part_of_speech, number = tokens[0].rsplit(".", 2)
        own = [edge for edge in drg.edges if edge.source == variable]
        constants = tuple((edge.label, edge.target) for edge in own if edge.to_constant)
        edges = tuple((edge.label, place[edge.target]) for edge in own if not edge.to_constant and edge.target in place)
        lines.append(Line(lemma, f"{part_of_speech}.{number}", constants, edges))
    return lines


def to_sbn(lines: Sequence[Line]) -> str:
    """Write a DRS as release 5 of the PMB does."""
    concepts = list(accumulate(bool(line.sense) for line in lines))
    boxes = list(accumulate(not line.sense for line in lines))
    tokens = []
    for at, line in enumerate(lines):
        tokens.append(f"{line.head}.{line.sense}" if line.sense else line.head)
        for role, value in line.constants:
            is_bare = value == "?" if role == "Name" else _BARE.fullmatch(value)
            tokens += [role, value if is_bare else f'"{value}"']
        for role, target in line.edges:
            step = boxes[target] - boxes[at]
            to_box = f">{step}" if step > 0 else f"<{-step}"
            tokens += [role, f"{concepts[target] - concepts[at]:+}" if lines[target].sense else to_box]
    return " ".join(tokens)
