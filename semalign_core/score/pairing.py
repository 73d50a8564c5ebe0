"""Which predicted record answers which gold one. Two records that disagree are never paired.

Ids are tried first, then the order, then the sentences. Each side may be on disk, so it is read once into digests,
and a record is fetched again only where those differ.
"""

import re
from array import array
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from enum import StrEnum
from itertools import chain
from operator import attrgetter
from typing import Any, NamedTuple, TypeVar

from rapidfuzz import fuzz, process
from rapidfuzz.distance import Prefix

from semalign_core.errors import SemAlignError
from semalign_core.score import mismatches
from semalign_core.score.mismatches import is_same_sentence, sentence_key
from semalign_core.wording import counted

_Item = TypeVar("_Item")
_NUMBER = re.compile(r"\d{1,18}")
_LETTER_OR_DIGIT = re.compile(r"[^\W_]")
_QUOTED_CHARACTERS = 70


class PairBy(StrEnum):
    """What alone decides, when the user says so."""

    ID = "id"
    ORDER = "order"


class Disagreement(SemAlignError):
    """The two sides seem not to belong together, though `PairBy` could pair them."""


class Mark(NamedTuple):
    """As much of a record as pairing needs. It has several sentences if it has tokens or translations too."""

    id: str
    line: int
    sentences: tuple[str, ...]
    graph: str

    @staticmethod
    def of(record_id: str, line: int, texts: Iterable[str], graph: str) -> "Mark":
        """Return a mark without the texts that are only placeholders, such as a dash."""
        return Mark(record_id, line, tuple(filter(_LETTER_OR_DIGIT.search, texts)), graph)


class Pairing(NamedTuple):
    """The place of each gold record's answer, and how it was found: by `id`, `order` or `sentence`."""

    places: Sequence[int]
    method: str


class Selection(Sequence[_Item]):
    """Some places of a list that may be on disk."""

    def __init__(self, entries: Sequence[_Item], places: Sequence[int]) -> None:
        self._entries, self._places = entries, places

    def __len__(self) -> int:
        return len(self._places)

    def __getitem__(self, index: Any) -> Any:
        return self._entries[self._places[index]]

    def __iter__(self) -> Iterator[_Item]:
        return map(self._entries.__getitem__, self._places)


class View(Sequence[_Item]):
    """What a function makes of each entry of a list that may be on disk."""

    def __init__(self, entries: Sequence[Any], function: Callable[[Any], _Item]) -> None:
        self._entries, self._function = entries, function

    def __len__(self) -> int:
        return len(self._entries)

    def __getitem__(self, index: Any) -> Any:
        return self._function(self._entries[index])

    def __iter__(self) -> Iterator[_Item]:
        return map(self._function, self._entries)


class _Side:
    """A file's marks, with each id and first sentence as a hash, so that millions take little room. None is 0."""

    def __init__(self, marks: Sequence[Mark]) -> None:
        self.marks, self.graphs = marks, View(marks, attrgetter("graph"))
        self.ids, self.sentences, self.blanks = array("q"), array("q"), array("q")
        for place, mark in enumerate(marks):
            self.ids.append(hash(mark.id))
            self.sentences.append(hash(mark.sentences[0]) if mark.sentences else 0)
            if not mark.graph:
                self.blanks.append(place)


def pair(gold: Sequence[Mark], pred: Sequence[Mark], by: PairBy | None = None, *, same_graphs: bool = False) -> Pairing:
    """Return the pairing, or refuse and name the place.

    With `same_graphs`, as for alignments, the gold may be a part of the corpus, and graphs tell repeats apart.
    """
    in_order, is_part = range(len(gold)), len(gold) < len(pred)
    if len(gold) > len(pred) or (is_part and not same_graphs):
        raise _unequal_counts(gold, pred)
    if by is PairBy.ORDER and not is_part:
        return Pairing(in_order, "order|checked:no")
    wanted, given = _Side(gold), _Side(pred)
    by_id = _by_id(wanted, given)
    if by is PairBy.ID:
        if not by_id:
            raise SemAlignError("To pair by id, both sides need the same ids, each of them once")
        return Pairing(by_id, "id|checked:no")
    if by_id and _sentences_agree(wanted, given, by_id):
        if 2 * _count_without_sentence(wanted, given) > len(gold) and not is_part and _is_numbered(pred):
            _check_concepts(wanted, _Side(Selection(pred, by_id)))  # a lost record shifts a parser's count too
        return Pairing(by_id, "id")
    if not by_id and not is_part and _sentences_agree(wanted, given, in_order):
        _check_order(wanted, given)
        return Pairing(in_order, "order")
    places = _by_sentence(gold, pred, same_graphs)
    if -1 not in places:
        return Pairing(places, "sentence")
    if is_part and not by_id:
        raise _unequal_counts(gold, pred)
    raise _other_sentences(gold, pred, by_id or in_order, places)


def _by_id(gold: _Side, pred: _Side) -> Sequence[int]:
    """Return no places unless each gold record has an id of its own, which the prediction has once."""
    if 0 in gold.ids:
        return ()
    import numpy as np

    wanted, given = np.array(gold.ids), np.array(pred.ids)
    order = np.argsort(given)
    first, after = (np.searchsorted(given[order], wanted, side) for side in ("left", "right"))
    is_one_to_one = (after - first == 1).all() and np.bincount(first).max() == 1
    return array("q", order[first].tolist()) if is_one_to_one else ()


def _agree(one: Mark, other: Mark) -> bool:
    """Return whether nothing in their sentences speaks against pairing these."""
    ours, theirs = one.sentences, other.sentences
    return not ours or not theirs or any(is_same_sentence(a, b) for a in ours for b in theirs)


def _sentences_agree(gold: _Side, pred: _Side, places: Sequence[int]) -> bool:
    return all(
        not digest or pred.sentences[place] in (0, digest) or _agree(gold.marks[at], pred.marks[place])
        for at, (digest, place) in enumerate(zip(gold.sentences, places, strict=True))
    )


def _check_order(gold: _Side, pred: _Side) -> None:
    """Refuse where no sentence vouches for the order, and ids or concepts speak against it."""
    unsure = array(
        "q",
        (
            at
            for at, (wanted, given) in enumerate(zip(gold.ids, pred.ids, strict=True))
            if not (gold.sentences[at] and pred.sentences[at]) and not (wanted and wanted == given)
        ),
    )
    differing = [at for at in unsure if gold.ids[at] and pred.ids[at]]
    if differing and not (_is_numbered(pred.marks) and pred.marks[0].id.isdigit()):
        _check_ids(gold, pred, differing)
    if 2 * len(unsure) > len(gold.ids):
        _check_concepts(gold, pred)


def _count_without_sentence(gold: _Side, pred: _Side) -> int:
    return max(gold.sentences.count(0), pred.sentences.count(0))


def _check_concepts(gold: _Side, pred: _Side) -> None:
    """Refuse predictions whose concepts show that they are shifted, or are for other sentences."""
    if shift := mismatches.find_shift(gold.graphs, pred.graphs, pred.blanks):
        place, step = shift
        cause = "a line seems to be missing" if step > 0 else "there seems to be a line too many"
        raise Disagreement(
            f"The files part at record {place + 1:,}, where {cause}: the prediction at line {pred.marks[place].line} "
            f"and those after it answer the gold from line {gold.marks[place + step].line} on"
        )
    if mismatches.are_unrelated(gold.graphs, pred.graphs):
        raise Disagreement(
            "The predictions seem to be for other sentences, or in another order: they share no more concepts with "
            "the gold graphs in their places than with any others"
        )


def _check_ids(gold: _Side, pred: _Side, differing: list[int]) -> None:
    shared = (set(gold.ids) & set(pred.ids)) - {0}
    moved = next((at for at in differing if pred.ids[at] in shared), None)
    if moved is not None and 2 * sum(digest in shared for digest in pred.ids) >= len(pred.ids):
        lacking = next((at for at, digest in enumerate(gold.ids) if digest and digest not in shared), None)
        cause = "some are missing or repeated" if lacking is None else f"it lacks id {gold.marks[lacking].id}"
        raise Disagreement(
            f"Record {moved + 1:,} has id {pred.marks[moved].id} here and {gold.marks[moved].id} in the gold, so the "
            f"order differs; and the ids cannot pair the graphs, since {cause}"
        )
    for at in () if _is_numbered(pred.marks) else differing:
        wanted, given = gold.marks[at].id, pred.marks[at].id
        if not given.isdigit() and _NUMBER.sub("0", wanted) == _NUMBER.sub("0", given):
            raise Disagreement(
                f"Record {at + 1:,} has id {given} here and {wanted} in the gold, which name two records of one corpus"
            )


def _is_numbered(marks: Sequence[Mark]) -> bool:
    """A parser's own count, from 0 or from 1, names no gold graph."""
    return any(
        all([*map(int, _NUMBER.findall(mark.id))] == [number] for number, mark in enumerate(marks, start))
        for start in (0, 1)
    )


class _Digest(NamedTuple):
    id: int
    keys: tuple[int, ...]
    graph: int

    @staticmethod
    def of(mark: Mark) -> "_Digest":
        keys = dict.fromkeys(filter(None, map(sentence_key, mark.sentences)))
        return _Digest(hash(mark.id), tuple(map(hash, keys)), hash(mark.graph))


def _by_sentence(gold: Sequence[Mark], pred: Sequence[Mark], same_graphs: bool) -> list[int]:
    """Return the place of each gold record's sentence, or -1. Repeats go by their ids, and else in turn."""
    wanted, given = (list(map(_Digest.of, side)) for side in (gold, pred))
    places, free = [-1] * len(gold), dict.fromkeys(range(len(pred)))
    # Among more predictions than gold records, another id on a repeated sentence may well be another record.
    repeats = Counter(key for digest in given if digest.id and len(pred) > len(gold) for key in digest.keys)
    for uses_id, uses_graph in ((True, True), (True, False), (False, True), (False, False)):
        if uses_graph and not same_graphs:
            continue
        waiting: defaultdict[Hashable, deque[int]] = defaultdict(deque)
        for place in free:
            for key in given[place].keys:
                waiting[key, given[place].id * uses_id, given[place].graph * uses_graph].append(place)
        for at, digest in enumerate(wanted):
            for key in digest.keys if places[at] < 0 else ():
                if uses_id or not digest.id or repeats[key] < 2:
                    queue = waiting.get((key, digest.id * uses_id, digest.graph * uses_graph))
                    while queue and places[at] < 0:
                        if (place := queue.popleft()) in free:
                            places[at] = place
                            del free[place]
    _pair_leftovers(gold, {place: pred[place] for place in free}, places)
    return places


def _pair_leftovers(gold: Sequence[Mark], free: dict[int, Mark], places: list[int]) -> None:
    """Fill in the places of records that have no sentence, or one that a tokeniser has respelled."""
    with_id: defaultdict[str, list[int]] = defaultdict(list)
    for place, mark in free.items():
        with_id[mark.id or str(place + 1)].append(place)
    keys = {place: sentence_key(mark.sentences[0]) for place, mark in free.items() if mark.sentences}
    unpaired = []
    for at in [at for at, place in enumerate(places) if place < 0]:
        mark = gold[at]
        found = [place for place in with_id.get(mark.id, ()) if place in free and _agree(mark, free[place])]
        if not found and mark.sentences and (key := sentence_key(mark.sentences[0])):
            nearest = process.extract(key, keys, scorer=fuzz.ratio, limit=5)
            found = [place for other, _, place in nearest if other not in ("", key) and _agree(mark, free[place])]
        if found:
            places[at] = found[0]
            del free[found[0]]
            keys.pop(found[0], None)
        else:
            unpaired.append(at)
            if len(unpaired) > 1:
                return
    if len(unpaired) == len(free) == 1 and _agree(gold[unpaired[0]], free[last := next(iter(free))]):
        places[unpaired[0]] = last


def _other_sentences(
    gold: Sequence[Mark], pred: Sequence[Mark], tried: Sequence[int], found: list[int]
) -> Disagreement:
    """Name a pair whose sentences differ: if possible, one whose gold sentence is nowhere in the prediction."""
    unpaired = (at for at, place in enumerate(found) if place < 0)
    at = next(at for at in chain(unpaired, range(len(gold))) if not _agree(gold[at], pred[tried[at]]))
    wanted, given = gold[at], pred[tried[at]]
    ours, theirs = _quoted(wanted.sentences[0], given.sentences[0])
    return Disagreement(
        f"The sentences differ at record {at + 1:,}: the gold has {ours} at line {wanted.line}, and the prediction "
        f"{theirs} at line {given.line}. No other order pairs them all"
    )


def _quoted(one: str, other: str) -> list[str]:
    """Quote two sentences around their first difference."""
    start = max(0, Prefix.similarity(one.lower(), other.lower()) - _QUOTED_CHARACTERS // 2)
    start *= max(len(one), len(other)) > _QUOTED_CHARACTERS
    end = start + _QUOTED_CHARACTERS
    return [f"“{'…' * bool(start)}{text[start:end]}{'…' * (len(text) > end)}”" for text in (one, other)]


def _unequal_counts(gold: Sequence[Mark], pred: Sequence[Mark]) -> SemAlignError:
    counts = f"The gold has {counted(len(gold), 'record')} and the prediction {len(pred):,}"
    place, is_vouched, compares_ids = min(len(gold), len(pred)), False, not _is_numbered(pred)
    for at, (wanted, given) in enumerate(zip(gold, pred, strict=False)):
        has_ids = compares_ids and bool(wanted.id and given.id)
        is_vouched = has_ids or bool(wanted.sentences and given.sentences)
        if (has_ids and wanted.id != given.id) or (wanted.sentences != given.sentences and not _agree(wanted, given)):
            place = at
            break
    if not is_vouched:
        longer, shorter = (View(side, attrgetter("graph")) for side in sorted((gold, pred), key=len, reverse=True))
        if (gap := mismatches.place_of_gap(longer, shorter)) is not None:
            lines = f"line {gold[gap].line} of the gold and line {pred[gap].line} of the prediction"
            return SemAlignError(f"{counts}. By their concepts, they part at record {gap + 1:,}: {lines}")
    in_gold, in_pred = (_described(side[place]) if place < len(side) else "ends" for side in (gold, pred))
    return SemAlignError(
        f"{counts}. They part at record {place + 1:,}, where the gold {in_gold} and the prediction {in_pred}"
    )


def _described(mark: Mark) -> str:
    parts = [f"id {mark.id}"] * bool(mark.id) + [_quoted(text, "")[0] for text in mark.sentences[:1]]
    return f"has {', '.join(parts) or 'a record'} at line {mark.line}"
