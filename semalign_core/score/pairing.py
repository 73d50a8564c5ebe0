"""Decide which predicted record answers which gold one."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import Any, NamedTuple, Protocol, TypeVar
from zlib import crc32

from semalign_core.errors import SemAlignError
from semalign_core.record import AnyRecord, Record
from semalign_core.wording import counted


class Placed(Protocol):
    @property
    def id(self) -> str: ...

    @property
    def line(self) -> int: ...


Entry = TypeVar("Entry")


class Selection(Sequence[Entry]):
    """Some places of a list that may be on disk."""

    def __init__(self, entries: Sequence[Entry], places: Sequence[int]) -> None:
        self._entries, self._places = entries, places

    def __len__(self) -> int:
        return len(self._places)

    def __getitem__(self, index: Any) -> Any:
        return self._entries[self._places[index]]

    def __iter__(self) -> Iterator[Entry]:
        return map(self._entries.__getitem__, self._places)


class Mark(NamedTuple):
    """As much of a record as pairing needs. One that cannot be read has no digests."""

    id: str
    line: int
    words: int | None = None
    graph: int | None = None

    @staticmethod
    def of(record: AnyRecord) -> "Mark":
        if not isinstance(record, Record):
            return Mark(record.id, record.line)
        parts = (record.sentence.words, [*map(tuple, record.graph.nodes), *map(tuple, record.graph.edges)])
        return Mark(record.id, record.line, *(crc32(ascii(part).encode()) for part in parts))


def pair_records(gold: Sequence[Mark], pred: Sequence[Mark]) -> tuple[Sequence[int], str]:
    """Give the place of each gold record's answer: by id where the prediction has every gold id, else by order.

    Also return which it was. Gold may be a part of the corpus. Where an id repeats, the sentence tells records apart.
    """
    if [record.id for record in gold] != [record.id for record in pred] and (places := _by_id(gold, pred)):
        return places, "id"
    _require_equal_counts(gold, pred)
    return range(len(gold)), "order"


def pair_strictly(gold: Sequence[Any], pred: Sequence[Any]) -> tuple[Sequence[Any], str]:
    """Pair by id where both sides have the same unique ids, else by order.

    Return the predictions in the gold's order, and which way they were paired.
    """
    import numpy as np

    if not gold:
        raise SemAlignError("The gold has no graphs")
    _require_equal_counts(gold, pred)
    if not gold[0].id or not pred[0].id:
        return pred, "order"
    # An id is held as its 64-bit hash, so that millions take little room.
    wanted, given = (np.fromiter((hash(entry.id) for entry in side), np.int64, len(side)) for side in (gold, pred))
    order = np.argsort(given)
    ids = given[order]
    if hash("") in ids or (ids[1:] == ids[:-1]).any() or (ids != np.sort(wanted)).any():
        is_shared = np.isin(given, wanted) & (given != hash(""))
        moved = np.flatnonzero(is_shared & (given != wanted) & (wanted != hash("")))
        if len(moved) and 2 * is_shared.sum() >= len(pred) and not _is_numbered(pred):
            at, lacking = int(moved[0]), np.flatnonzero(~np.isin(wanted, given) & (wanted != hash("")))
            cause = f"it lacks id {gold[int(lacking[0])].id}" if len(lacking) else "some are missing or repeated"
            raise SemAlignError(
                f"Record {at + 1:,} has id {pred[at].id} here and {gold[at].id} in the gold, so the order differs; "
                f"and the ids cannot pair the graphs, since {cause}"
            )
        return pred, "order"
    return Selection(pred, order[np.searchsorted(ids, wanted)].data), "id"


def _is_numbered(entries: Sequence[Placed]) -> bool:
    """A parser's own count, from 0 or from 1, names no gold graph."""
    return any(all(entry.id == str(number) for number, entry in enumerate(entries, start)) for start in (0, 1))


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


def _by_id(gold: Sequence[Mark], pred: Sequence[Mark]) -> list[int]:
    """Return no places unless every gold record finds its own. A record without an id goes by its number."""
    waiting: dict[str, list[int]] = {}
    for place, record in enumerate(pred):
        waiting.setdefault(record.id or str(place + 1), []).append(place)
    places = []
    for record in gold:
        if not (candidates := waiting.get(record.id)):
            return []
        places.append(max(candidates, key=lambda place: _likeness(record, pred[place])))
        candidates.remove(places[-1])
    return places


def _likeness(one: Mark, other: Mark) -> float:
    if one.graph is None or other.graph is None:
        return 0.5  # an unreadable record may be the one; a record of another sentence is not
    return (one.words == other.words) + (one.graph == other.graph)
