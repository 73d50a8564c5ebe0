"""Decide what the blank lines mean in a file that has one graph a line.

A parser that fails on a sentence often writes an empty line. Blank lines are such empty predictions where the gold's
count needs them, and otherwise only spacing.
"""

from array import array
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any

from semalign_core.formats import Text, numbered, with_head
from semalign_core.formats.amr import triples
from semalign_core.formats.amr.blocks import Block
from semalign_core.formats.amr.triples import AmrEntry
from semalign_core.formats.sbn.layouts import SbnText
from semalign_core.score.pairing import Selection
from semalign_core.spool import Spool


def is_blank(entry: Any) -> bool:
    return not entry.id and not (entry.sbn if isinstance(entry, SbnText) else entry.source).strip()


def resolve_drs(gold: Sequence[Any], pred: Sequence[Any]) -> tuple[Sequence[Any], Sequence[Any]]:
    """Return both sides without the blank lines that are only spacing."""
    if len(gold) != len(pred):
        wanted, given = without_blanks(gold, gold), without_blanks(pred, pred)
        if len(wanted) == len(given):
            return wanted, given
    gold = _without_blank_tail(gold, 0)
    return gold, _without_blank_tail(pred, len(gold))


def cut_amr(text: Text, language: str, columns: Mapping[str, str]) -> Iterator[Block | AmrEntry]:
    """Cut a file into graphs. If it has one a line and ends in blank lines, a blank entry marks its last line."""
    head, text = with_head(text)
    return triples.split(text, language, columns) if columns or "# ::" in head else _with_blank_end(text, language)


def resolve_amr(gold: Sequence[Any], pred: Sequence[Any]) -> tuple[Sequence[Any], Sequence[Any]]:
    """Return both sides, with an empty prediction for each blank line if that gives every gold graph its line."""
    end = pred[-1].line if pred else 0
    gold, pred = _without_blank_tail(gold, 0), _without_blank_tail(pred, 0)
    if (
        0 < len(pred) < len(gold)
        and pred[-1].line <= len(gold) <= end
        and not any("\n" in entry.source for entry in pred)
        and any(one.line + 1 == other.line for one, other in pairwise(pred))
    ):
        return gold, Spool(_one_a_line(pred, len(gold)))
    return gold, pred


def without_blanks(entries: Sequence[Any], beside: Sequence[Any]) -> Sequence[Any]:
    """Return the items of `beside` whose places in `entries` are not blank."""
    return Selection(beside, array("q", (place for place, entry in enumerate(entries) if not is_blank(entry))))


def _with_blank_end(text: Text, language: str) -> Iterator[Block | AmrEntry]:
    end = 0

    def lines() -> Iterator[str]:
        nonlocal end
        for end, line in numbered(text):  # noqa: B007
            yield line

    last, is_bare, has_neighbours = -1, True, False
    for block in triples.split(lines(), language):
        yield block
        if is_bare := is_bare and not block.comments and len(block.graph) == 1:
            last, has_neighbours = block.line, has_neighbours or block.line == last + 1
    if is_bare and has_neighbours and last < end:
        yield AmrEntry("", end, "", None)


def _one_a_line(entries: Sequence[Any], count: int) -> Iterator[Any]:
    last = 0
    for entry in entries:
        yield from (AmrEntry("", line, "", None) for line in range(last + 1, entry.line))
        yield entry
        last = entry.line
    yield from (AmrEntry("", line, "", None) for line in range(last + 1, count + 1))


def _without_blank_tail(entries: Sequence[Any], keep: int) -> Sequence[Any]:
    end = len(entries)
    while end > keep and is_blank(entries[end - 1]):
        end -= 1
    return Selection(entries, range(end)) if end < len(entries) else entries
