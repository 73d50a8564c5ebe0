"""Decide which predicted record answers which gold one."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import Protocol, TypeVar

from semalign_core.errors import SemAlignError
from semalign_core.record import AnyRecord, Record
from semalign_core.wording import counted


class Placed(Protocol):
    @property
    def id(self) -> str: ...

    @property
    def line(self) -> int: ...


Entry = TypeVar("Entry", bound=Placed)
Pairs = list[tuple[AnyRecord, AnyRecord]]


def pair_records(gold: Sequence[AnyRecord], pred: Sequence[AnyRecord]) -> tuple[Pairs, str]:
    """Pair by id where the prediction has every gold id, else by order; also return which it was.

    Gold may be a part of the corpus. Where an id repeats, the sentence tells its records apart.
    """
    if [record.id for record in gold] != [record.id for record in pred] and (pairs := _by_id(gold, pred)):
        return pairs, "id"
    _require_equal_counts(gold, pred)
    return list(zip(gold, pred, strict=True)), "order"


def pair_strictly(gold: Sequence[Entry], pred: Sequence[Entry]) -> tuple[Sequence[Entry], list[str], str]:
    """Pair by id where both sides have the same unique ids, else by order.

    Return the predictions in the gold's order, a name for each pair, and which way they were paired.
    """
    if not gold:
        raise SemAlignError("The gold has no graphs")
    _require_equal_counts(gold, pred)
    ids, by_id = [entry.id for entry in gold], {entry.id: entry for entry in pred}
    if len(by_id) == len(pred) and by_id.keys() == set(ids) and "" not in by_id:
        return [by_id[name] for name in ids], ids, "id"
    return pred, [g.id or p.id or str(number) for number, (g, p) in enumerate(zip(gold, pred, strict=True), 1)], "order"


def _require_equal_counts(gold: Sequence[Placed], pred: Sequence[Placed]) -> None:
    if len(gold) == len(pred):
        return
    numbered = enumerate(zip_longest(gold, pred), 1)
    place, both = next((n, (g, p)) for n, (g, p) in numbered if not g or not p or (g.id and p.id and g.id != p.id))
    in_gold, in_pred = (f"has {f'id {r.id}' if r.id else 'a record'} at line {r.line}" if r else "ends" for r in both)
    raise SemAlignError(
        f"The gold has {counted(len(gold), 'record')} and the prediction {len(pred):,}. "
        f"They part at record {place:,}, where the gold {in_gold} and the prediction {in_pred}"
    )


def _by_id(gold: Sequence[AnyRecord], pred: Sequence[AnyRecord]) -> Pairs:
    """Return no pairs unless every gold record finds its own. A record without an id goes by its number."""
    waiting: dict[str, list[AnyRecord]] = {}
    for number, record in enumerate(pred, 1):
        waiting.setdefault(record.id or str(number), []).append(record)
    pairs = []
    for record in gold:
        candidates = waiting.get(record.id, [])
        if not candidates:
            return []
        best = max(range(len(candidates)), key=lambda index: _likeness(record, candidates[index]))
        pairs.append((record, candidates.pop(best)))
    return pairs


def _likeness(one: AnyRecord, other: AnyRecord) -> float:
    if not isinstance(one, Record) or not isinstance(other, Record):
        return 0.5  # an unreadable record may be the one; a record of another sentence is not
    return (one.sentence.words == other.sentence.words) + (one.graph == other.graph)
