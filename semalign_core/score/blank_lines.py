"""In a file of one graph a line, a blank line is spacing or an empty prediction. The gold's length says which."""

from collections.abc import Sequence
from itertools import pairwise

from semalign_core.formats.amr_triples import AmrEntry
from semalign_core.formats.drs_entries import DrsEntry


def settle_drs(gold: Sequence[DrsEntry], pred: Sequence[DrsEntry]) -> tuple[Sequence[DrsEntry], Sequence[DrsEntry]]:
    """Drop the blank lines that stand for nothing."""
    wanted, given = ([entry for entry in side if not entry.is_blank] for side in (gold, pred))
    if len(wanted) == len(given) and len(gold) != len(pred):
        return wanted, given
    gold = _without_blank_tail(gold, 0)
    return gold, _without_blank_tail(pred, len(gold))


def settle_amr(gold: Sequence[AmrEntry], pred: Sequence[AmrEntry]) -> Sequence[AmrEntry]:
    """Add an empty prediction for each blank line, where that gives every gold graph its line."""
    if (
        0 < len(pred) < len(gold) == pred[-1].line
        and not any("\n" in entry.source for entry in pred)
        and any(one.line + 1 == other.line for one, other in pairwise(pred))
    ):
        by_line = {entry.line: entry for entry in pred}
        return [by_line.get(line, AmrEntry("", line, "", None)) for line in range(1, len(gold) + 1)]
    return pred


def notes(pred: Sequence[AmrEntry] | Sequence[DrsEntry]) -> list[str]:
    """Name the blank lines that were taken for predictions."""
    lines = [entry.line for entry in pred if not entry.id and not entry.source.strip()]
    if not lines:
        return []
    listed = ", ".join(map(str, lines[:10])) + ", …" * (len(lines) > 10)
    shifted = "; if a line is missing higher up instead, the pairs after it are shifted" * (lines[-1] == pred[-1].line)
    return [f"Blank lines count as empty predictions (line {listed}){shifted}"]


def _without_blank_tail(entries: Sequence[DrsEntry], keep: int) -> Sequence[DrsEntry]:
    end = len(entries)
    while end > keep and entries[end - 1].is_blank:
        end -= 1
    return entries[:end]
