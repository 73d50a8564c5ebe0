"""Every span of characters that a name could be, with its features, for many names at once."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from semalign_core.names import clues
from semalign_core.names.clues import STANDOUTS, Clues
from semalign_core.names.mentions import PEOPLE, WORKS, Mention
from semalign_core.names.sound import Floats, Integers, sounds, spelling

Feature = tuple[str, NDArray[Any]]
_STOP, _HAN, _LETTER, _DIGIT, _DOT, _SPACE = range(6)
_LONGEST = 22
_KEY = 1 << 10  # a span is numbered start * _KEY + length
_STANDOUT_NUMBERS = {name: number for number, name in enumerate(STANDOUTS)}


class Spans:
    """The sentences lie end to end, each after a line break. The empty span at a break stands for an absent name.

    `aligned` gives, for each character of each sentence, an encoder's belief that it belongs to the name.
    """

    def __init__(self, mentions: Sequence[Mention], found: Sequence[Clues], aligned: Sequence[Floats] = ()) -> None:
        self._mentions = mentions
        text = "".join(f"\n{mention.folded}" for mention in mentions) + "\n\n"
        self._codes = np.frombuffer(text.encode("utf-32-le"), np.uint32).astype(np.intp)
        self._kinds = _kinds()[np.minimum(self._codes, 0xFFFF)]
        self._sizes = np.array([len(mention.folded) for mention in mentions])
        self._breaks = np.cumsum(self._sizes + 1) - self._sizes - 1
        self._owners = np.repeat(np.arange(len(mentions)), np.diff([*self._breaks, len(text)]))
        self._marks = np.array([mark for each in found for mark in (0, *each.marks)] + [0, 0])
        self._tags = np.frombuffer(b"".join(b"\10" + each.tags for each in found) + b"\10\10", np.uint8)
        self._aligned = np.concatenate([*(np.pad(each, ((1, 0), (0, 0))) for each in aligned)]) if aligned else None
        self._letters = np.array([len("".join(spelling(mention.name))) for mention in mentions])
        standouts = [
            ((at + 1 + start) * _KEY + end - start, _STANDOUT_NUMBERS[clue], value)
            for at, each in zip(self._breaks.tolist(), found, strict=True)
            for start, end, clue, value in each.standouts
            if end - start < _KEY
        ]
        standout_keys, self._standout_clues, self._standout_values = np.array(standouts).reshape(-1, 3).T
        keys = np.sort(np.concatenate([self._breaks * _KEY, *self._plausible(), standout_keys.astype(np.intp)]))
        keys = keys[np.diff(keys, prepend=-1) > 0]
        self._standout_spans = np.searchsorted(keys, standout_keys.astype(np.intp))
        self._start, self._length = np.divmod(keys, _KEY)
        self._end = self._start + self._length
        self.owner: Integers = self._owners[self._start]
        self.firsts: Integers = np.flatnonzero(self._length == 0)

    def offsets(self, spans: Integers) -> tuple[Integers, Integers]:
        """Give where spans start and end in their own sentences; an empty one is at 0."""
        start = np.maximum(self._start[spans] - self._breaks[self.owner[spans]] - 1, 0)
        return start, start + self._length[spans]

    def features(self) -> Iterator[Feature]:
        """Yield each feature's value for every span. Those of an absent name begin with "absent"; it has no others."""
        yield from self._standing_out()
        yield from self._sound()
        yield from self._contents()
        yield from self._edges()
        yield from self._shape()
        if self._aligned is not None:
            yield from self._encoded(np.pad(self._aligned, ((0, 2), (0, 0))))

    def _plausible(self) -> Iterator[Integers]:
        """Number the spans that cross no punctuation, and cut no Latin word or number."""
        kinds = self._kinds
        solid = (kinds >= _HAN) & (kinds <= _DIGIT)
        joined = np.append(False, (kinds[1:] == kinds[:-1]) & (kinds[1:] > _HAN) & solid[1:])
        limit = np.clip(self._letters + 2, 7, _LONGEST)[self._owners]
        starts = np.flatnonzero(solid & ~joined)
        for length in range(1, _LONGEST + 1):
            starts = starts[(kinds[starts + length - 1] != _STOP) & (limit[starts] >= length)]
            yield starts[solid[starts + length - 1] & ~joined[starts + length]] * _KEY + length

    def _sum(self, values: NDArray[Any]) -> Floats:
        running = np.concatenate([[0], np.cumsum(values, dtype=np.float64)])
        total: Floats = (running[self._end] - running[self._start]).astype(np.float32)
        return total

    def _best(self, values: Floats) -> Floats:
        best: Floats = np.maximum.reduceat(values, self.firsts)[self.owner]
        return best

    def _has(self, mark: int) -> NDArray[np.bool_]:
        marked: NDArray[np.bool_] = self._marks & mark > 0
        return marked

    def _is_a(self, kinds: frozenset[str]) -> NDArray[np.bool_]:
        return np.array([mention.kind in kinds for mention in self._mentions])[self.owner]

    def _standing_out(self) -> Iterator[Feature]:
        values = np.zeros((len(STANDOUTS), len(self.owner)), np.float32)
        values[self._standout_clues.astype(np.intp), self._standout_spans] = self._standout_values
        yield from zip(STANDOUTS, values, strict=True)
        by_name, is_work = dict(zip(STANDOUTS, values, strict=True)), self._is_a(WORKS)
        yield "marked work", (by_name["book marks"] + by_name["quoted"]) * is_work
        yield "listed person", by_name["listed"] * self._is_a(PEOPLE)
        yield "absent", np.ones(len(self.owner))
        yield "absent person", self._is_a(PEOPLE)

    def _sound(self) -> Iterator[Feature]:
        free = ((self._kinds >= _DOT) | self._has(clues.OWN | clues.ENDING | clues.OPTIONAL)).astype(np.float32)
        longest, names = min(int(self._length.max()) + 1, _LONGEST), [mention.name for mention in self._mentions]
        by_length = sounds().likeness(names, self._owners, self._codes, free, longest)
        sound = np.where(self._length > longest, -10, by_length[np.clip(self._length, 1, longest) - 1, self._start])
        sound[self.firsts] = -50
        best = self._best(sound)
        yield "sounds like", np.clip(sound, 0, 20) / 4
        yield "sounds a little like", np.clip(sound, -2, 3) / 4
        yield "sounds unlike", np.clip(sound, -15, 0) / 4
        yield "sounds less like than the best", np.clip(sound - best, -6, 0) * np.clip(best / 6, 0, 1) / 4
        yield "sounds best", (sound == best) & (best > 0)

    def _contents(self) -> Iterator[Feature]:
        length, own = np.maximum(self._length, 1), self._has(clues.OWN | clues.ENDING | clues.OPTIONAL)
        foreignness, nameness = sounds().foreignness[self._codes], sounds().nameness[self._codes]
        yield "foreign characters", self._sum(np.maximum(foreignness, 0)) / 4
        yield "everyday characters", self._sum(np.minimum(foreignness, 0) * ~own) / 4
        yield "name characters", self._sum(np.maximum(nameness, 0)) / 4
        yield "characters of no name", self._sum(np.minimum(nameness, 0) * ~own) / 4
        yield "mean nameness", self._sum(nameness) / length
        for name, mark in (("own", clues.OWN), ("own word", clues.OWN_WORD)):
            yield f"{name} characters", self._sum(self._has(mark)) / 2
        for name, mark in (("other", clues.OTHER), ("other word", clues.OTHER_WORD), ("other name", clues.OTHER_NAME)):
            yield f"{name} characters", self._sum(self._has(mark) & ~own) / 2
        yield "holds a title", self._sum(self._has(clues.TITLE) & ~own)
        for name, tag in (("proper noun", clues.PROPER), ("verb", clues.VERB), ("function word", clues.FUNCTION)):
            yield f"{name} share", self._sum((self._tags & 7 == tag) & (~own | (tag == clues.PROPER))) / length
        words = self._sum(self._tags & clues.FIRST > 0)
        yield "words", words / 2
        yield "holds other letters", self._sum((self._kinds == _LETTER) & ~own) > 0
        yield "holds other digits", self._sum((self._kinds == _DIGIT) & ~own) > 0
        yield "spaces", self._sum(self._kinds == _SPACE)
        parts = np.array([len(spelling(mention.name)) for mention in self._mentions])[self.owner]
        dots = self._sum(self._kinds == _DOT)
        yield "dots", np.minimum(dots, parts - 1)
        yield "surplus dots", np.maximum(dots - parts + 1, 0)

    def _edges(self) -> Iterator[Feature]:
        first = self._tags & clues.FIRST > 0
        foreignness, nameness = sounds().foreignness[self._codes], sounds().nameness[self._codes]
        other, own = self._has(clues.OTHER), self._has(clues.OWN)
        proper, function = self._tags & 7 == clues.PROPER, self._tags & 7 == clues.FUNCTION
        cuts = {
            "a word": ~first,
            "a proper noun": ~first & proper,
            "a listed word": self._has(clues.IN_WORD),
            "an other word": self._has(clues.IN_OTHER_WORD),
            "an own word": self._has(clues.IN_OWN_WORD),
        }
        for name, cut in cuts.items():
            yield f"start cuts {name}", cut[self._start]
            yield f"end cuts {name}", cut[self._end]
        neighbours = {
            "dot": self._kinds == _DOT,
            "stop": self._kinds == _STOP,
            "foreign character": np.maximum(foreignness, 0) * ~other / 2,
            "everyday character": np.minimum(nameness, 0) / 2,
            "other character": other & ~own,
            "own character": own,
            "proper noun": proper & ~other,
        }
        for name, values in neighbours.items():
            yield f"after {name}", values[self._start - 1]
            yield f"before {name}", values[self._end]
        inner = {"nameness": nameness * ~own / 2, "function word": function & ~own, "other character": other & ~own}
        for name, values in inner.items():
            yield f"starts with {name}", values[self._start]
            yield f"ends with {name}", values[self._end - 1]
        yield "before a title", self._has(clues.TITLE)[self._end]
        for name, mark in (("ending", clues.ENDING), ("optional ending", clues.OPTIONAL)):
            yield f"has its {name}", self._has(mark)[self._end - 1] & (self._length > 1)
            yield f"before its {name}", self._has(mark)[self._end]

    def _shape(self) -> Iterator[Feature]:
        usual = np.log(np.maximum(self._letters, 3) * 0.42, dtype=np.float32)[self.owner]
        excess = np.log(np.maximum(self._length, 1), dtype=np.float32) - usual
        yield "longer than usual", np.maximum(excess, 0)
        yield "shorter than usual", np.minimum(excess, 0)
        yield "one character", self._length == 1
        yield "two characters", self._length == 2
        places = np.array([(m.place[0], len(m.en) - m.place[1]) if m.place else (-1, -1) for m in self._mentions])
        before, sizes = self._start - self._breaks[self.owner] - 1, self._sizes[self.owner]
        english = (places[:, 0] / np.maximum(places.sum(1), 1))[self.owner]
        yield "distance", np.abs(before / np.maximum(sizes - self._length, 1) - english) * (english >= 0)
        yield "both first", (before == 0) & (english == 0)

    def _encoded(self, aligned: Floats) -> Iterator[Feature]:
        for number, values in enumerate(aligned.T):
            inside = self._sum(values)
            yield f"encoder {number} mean", inside / np.maximum(self._length, 1)
            yield f"encoder {number} share", inside / np.maximum(np.bincount(self._owners, values), 0.3)[self.owner]
            yield f"encoder {number} misses", (self._length - inside) / 2
            yield f"encoder {number} edges", values[self._start] + values[self._end - 1]
            yield f"encoder {number} neighbours", values[self._start - 1] + values[self._end]


@cache
def _kinds() -> NDArray[np.uint8]:
    kinds = np.array([_HAN if chr(code).isalnum() else _STOP for code in range(0x10000)], np.uint8)
    kinds[:0x2000] *= _LETTER
    kinds[0xFFFF] = _HAN  # stands for the rare characters beyond it
    for characters, kind in (("0123456789", _DIGIT), ("·.．-－‐–—'&", _DOT), (" ", _SPACE)):
        kinds[[ord(character) for character in characters]] = kind
    return kinds
