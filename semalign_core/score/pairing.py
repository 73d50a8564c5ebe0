"""Decide which predicted record answers which gold one."""

from collections.abc import Sequence

from semalign_core.errors import SemAlignError
from semalign_core.record import AnyRecord


def pair_records(gold: Sequence[AnyRecord], pred: Sequence[AnyRecord]) -> tuple[list[tuple[AnyRecord, AnyRecord]], str]:
    """Pair by id where the prediction has every gold id once, else by order; also return which it was."""
    by_id = {record.id: record for record in pred}
    gold_ids = {record.id for record in gold}
    if len(by_id) == len(pred) and len(gold_ids) == len(gold) and "" not in gold_ids and gold_ids <= by_id.keys():
        return [(record, by_id[record.id]) for record in gold], "id"
    if len(gold) != len(pred):
        place = next(
            (n for n, (g, p) in enumerate(zip(gold, pred, strict=False)) if g.id != p.id), min(len(gold), len(pred))
        )
        sides = [
            f"{name} has id {records[place].id or '(none)'} at line {records[place].line}"
            if place < len(records)
            else f"{name} ends"
            for name, records in (("the gold", gold), ("the prediction", pred))
        ]
        raise SemAlignError(
            f"The gold has {len(gold):,} records and the prediction {len(pred):,}, and ids do not pair them. "
            f"They part at record {place + 1:,}, where {sides[0]} and {sides[1]}"
        )
    return list(zip(gold, pred, strict=True)), "order"
