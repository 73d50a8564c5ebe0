"""Decide which predicted record answers which gold one."""

from collections.abc import Sequence
from itertools import zip_longest

from semalign_core.errors import SemAlignError
from semalign_core.record import AnyRecord, Record
from semalign_core.wording import counted

Pairs = list[tuple[AnyRecord, AnyRecord]]


def pair_records(gold: Sequence[AnyRecord], pred: Sequence[AnyRecord]) -> tuple[Pairs, str]:
    """Pair by id where the prediction has every gold id, else by order; also return which it was.

    Gold may be a part of the corpus. Where an id repeats, the sentence tells its records apart.
    """
    if [record.id for record in gold] != [record.id for record in pred] and (pairs := _by_id(gold, pred)):
        return pairs, "id"
    if len(gold) == len(pred):
        return list(zip(gold, pred, strict=True)), "order"
    place, both = next(
        (n, (g, p)) for n, (g, p) in enumerate(zip_longest(gold, pred), 1) if not g or not p or g.id != p.id
    )
    in_gold, in_pred = (f"has id {r.id or '(none)'} at line {r.line}" if r else "ends" for r in both)
    raise SemAlignError(
        f"The gold has {counted(len(gold), 'record')} and the prediction {len(pred):,}, and ids do not pair them. "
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
