"""Every span of characters that a name could be, with its features, for many names at once."""

from collections.abc import Iterator, Mapping, Sequence
from enum import Enum
from functools import cache
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from semalign_core.names import features as clues
from semalign_core.names.features import STANDOUTS, Clues, has_stray_pronoun, looks_japanese
from semalign_core.names.mentions import KNOWLEDGE, WORKS, Mention
from semalign_core.names.sound import Floats, Integers, sounds, spelling

_STOP, _HAN, _LETTER, _DIGIT, _DOT, _SPACE = range(6)
_LONGEST = 22
_KEY = 1 << 10  # a span is numbered start * _KEY + length
_DERIVATIONS = [ord(character) for character in KNOWLEDGE["derivations"].split()]
_STANDOUT_NUMBERS = {name: number for number, name in enumerate(STANDOUTS)}


class Scope(Enum):
    """What a feature's values are of: spans, absent names, or characters in or beside a span."""

    SPAN, ABSENT, SUM, MEAN, FIRST, LAST, BEFORE, AFTER = range(8)


Feature = tuple[str, Scope, NDArray[Any]]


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
        self._marks = np.fromiter(chain(*([0, *each.marks] for each in found), [0, 0]), np.int16)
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
        self._is_japanese = np.array([looks_japanese(mention.name) for mention in mentions])
        self._is_work = np.array([mention.kind in WORKS for mention in mentions])
        self.firsts: Integers = np.flatnonzero(self._length == 0)

    def offsets(self, spans: Integers) -> tuple[Integers, Integers]:
        """Give where spans start and end in their own sentences; an empty one is at 0."""
        start = np.maximum(self._start[spans] - self._breaks[self.owner[spans]] - 1, 0)
        return start, start + self._length[spans]

    def features(self) -> Iterator[tuple[str, NDArray[Any]]]:
        """Yield each feature's value for every span."""
        is_absent = self._length == 0
        for name, scope, values in self._scoped_features():
            yield name, self._spread(scope, values) * (is_absent == (scope is Scope.ABSENT))

    def scores(self, weights: Mapping[str, float]) -> Floats:
        """Give the weighted sum of each span's features. Most belong to characters, and are added up there first."""
        totals: dict[Scope, NDArray[Any]] = {}
        for name, scope, values in self._scoped_features():
            if scope not in totals:
                totals[scope] = np.zeros(len(values), np.float32)
            totals[scope] += np.multiply(values, weights[name], dtype=np.float32)
        absent = totals.pop(Scope.ABSENT)
        scores: Floats = np.sum([self._spread(scope, values) for scope, values in totals.items()], 0, np.float32)
        scores[self.firsts] = absent
        return scores

    def _spread(self, scope: Scope, values: NDArray[Any]) -> NDArray[Any]:
        match scope:
            case Scope.SUM:
                return self._sum(values)
            case Scope.MEAN:
                return self._sum(values) / np.maximum(self._length, 1)
            case Scope.FIRST | Scope.BEFORE:
                values = values[self._start - (scope is Scope.BEFORE)]
            case Scope.LAST | Scope.AFTER:
                values = values[self._end - (scope is Scope.LAST)]
            case Scope.ABSENT:
                values = values[self.owner]
        return values

    def _scoped_features(self) -> Iterator[Feature]:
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
        limit = np.clip(self._letters * 2 // 3 + 4, 7, _LONGEST)[self._owners]
        starts = np.flatnonzero(solid & ~joined)
        for length in range(1, _LONGEST + 1):
            starts = starts[(kinds[starts + length - 1] != _STOP) & (limit[starts] >= length)]
            yield starts[solid[starts + length - 1] & ~joined[starts + length]] * _KEY + length

    def _sum(self, values: NDArray[Any]) -> Floats:
        running = np.concatenate([[0], np.cumsum(values, dtype=np.float64)])
        total: Floats = (running[self._end] - running[self._start]).astype(np.float32)
        return total

    def _has(self, mark: int) -> NDArray[np.bool_]:
        marked: NDArray[np.bool_] = self._marks & mark > 0
        return marked

    def _standing_out(self) -> Iterator[Feature]:
        values = np.zeros((len(STANDOUTS), len(self.owner)), np.float32)
        values[self._standout_clues.astype(np.intp), self._standout_spans] = self._standout_values
        by_name = dict(zip(STANDOUTS, values, strict=True))
        yield from ((name, Scope.SPAN, each) for name, each in by_name.items())
        yield "marked work", Scope.SPAN, (by_name["book marks"] + by_name["quoted"]) * self._is_work[self.owner]
        yield "absent", Scope.ABSENT, np.ones(len(self._mentions))
        yield "absent beside a pronoun", Scope.ABSENT, np.array([has_stray_pronoun(each) for each in self._mentions])
        yield "absent work", Scope.ABSENT, self._is_work
        unexplained = (self._marks == 0) & (self._kinds == _HAN) & (self._tags & 7 != clues.FUNCTION)
        yield "absent beside unexplained", Scope.ABSENT, np.minimum(np.bincount(self._owners, unexplained), 4) / 2
        yield "absent and Japanese", Scope.ABSENT, self._is_japanese

    def _sound(self) -> Iterator[Feature]:
        free = (self._kinds >= _DOT) | self._has(clues.OWN | clues.ENDING | clues.OPTIONAL)
        longest, names = min(int(self._length.max()) + 1, _LONGEST), [mention.name for mention in self._mentions]
        by_length = sounds().likeness(names, self._owners, self._codes, free, longest)
        sound = np.where(self._length > longest, -10, by_length[np.clip(self._length, 1, longest) - 1, self._start])
        sound[self.firsts] = -50
        best = np.maximum.reduceat(sound, self.firsts)[self.owner]
        yield "sounds like", Scope.SPAN, np.clip(sound, 0, 20) / 4
        yield "sounds a little like", Scope.SPAN, np.clip(sound, -2, 3) / 4
        yield "sounds unlike", Scope.SPAN, np.clip(sound, -15, 0) / 4 * ~self._is_japanese[self.owner]
        yield "sounds less like than the best", Scope.SPAN, np.clip(sound - best, -6, 0) * np.clip(best / 24, 0, 0.25)
        yield "sounds best", Scope.SPAN, (sound == best) & (best > 0)

    def _contents(self) -> Iterator[Feature]:
        own, is_japanese = self._has(clues.OWN | clues.ENDING | clues.OPTIONAL), self._is_japanese[self._owners]
        foreignness, nameness = sounds().foreignness[self._codes], sounds().nameness[self._codes]
        counted = {
            "foreign characters": np.maximum(foreignness, 0) / 4,
            "everyday characters": np.minimum(foreignness, 0) * ~own / 4,
            "name characters": np.maximum(nameness, 0) / 4,
            "characters of no name": np.minimum(nameness, 0) * ~own / 4,
            "Japanese characters of no name": np.minimum(nameness, 0) * is_japanese / 4,
            "own characters": self._has(clues.OWN) / 2,
            "own word characters": self._has(clues.OWN_WORD) / 2,
            "other characters": (self._has(clues.OTHER) & ~own) / 2,
            "other word characters": (self._has(clues.OTHER_WORD) & ~own) / 2,
            "other name characters": (self._has(clues.OTHER_NAME) & ~own) / 2,
            "titles": self._has(clues.TITLE) & ~own,
            "words": (self._tags & clues.FIRST > 0) / 2,
            "other digits": (self._kinds == _DIGIT) & ~own,
            "spaces": self._kinds == _SPACE,
        }
        yield from ((name, Scope.SUM, values) for name, values in counted.items())
        yield "unexplained share", Scope.MEAN, self._marks == 0
        yield "Japanese and unexplained", Scope.MEAN, (self._marks == 0) & is_japanese
        yield "proper noun share", Scope.MEAN, self._tags & 7 == clues.PROPER
        yield "verb share", Scope.MEAN, (self._tags & 7 == clues.VERB) & ~own
        yield "function word share", Scope.MEAN, (self._tags & 7 == clues.FUNCTION) & ~own
        gaps = np.array([len(spelling(mention.name)) - 1 for mention in self._mentions], np.float32)[self.owner]
        dots, is_dot = self._sum(self._kinds == _DOT), self._codes == ord("·")
        yield "parts left out", Scope.SPAN, (is_dot[self._start - 1] | is_dot[self._end]) & (dots < gaps)
        yield "dots", Scope.SPAN, np.minimum(dots, gaps)
        yield "surplus dots", Scope.SPAN, np.maximum(dots - gaps, 0)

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
            yield f"start cuts {name}", Scope.FIRST, cut
            yield f"end cuts {name}", Scope.AFTER, cut
        neighbours = {
            "dot": self._kinds == _DOT,
            "digit": self._kinds == _DIGIT,
            "stop": self._kinds == _STOP,
            "foreign character": np.maximum(foreignness, 0) * ~other / 2,
            "everyday character": np.minimum(nameness, 0) / 2,
            "other character": other & ~own,
            "unexplained character": (self._marks == 0) & (self._kinds == _HAN) & (nameness > -1.5),
            "own character": own,
            "proper noun": proper & ~other,
        }
        for name, values in neighbours.items():
            yield f"after {name}", Scope.BEFORE, values
            yield f"before {name}", Scope.AFTER, values
        inner = {"nameness": nameness * ~own / 2, "function word": function & ~own, "other character": other & ~own}
        for name, values in inner.items():
            yield f"starts with {name}", Scope.FIRST, values
            yield f"ends with {name}", Scope.LAST, values
        derives = np.isin(self._codes, _DERIVATIONS) & ~self._is_work[self._owners]
        yield "ends with a derivation", Scope.LAST, derives
        yield "before a derivation", Scope.AFTER, derives
        yield "before a title", Scope.AFTER, self._has(clues.TITLE)
        for name, mark in (("ending", clues.ENDING), ("optional ending", clues.OPTIONAL)):
            yield f"has its {name}", Scope.SPAN, self._has(mark)[self._end - 1] & (self._length > 1)
            yield f"before its {name}", Scope.AFTER, self._has(mark)

    def _shape(self) -> Iterator[Feature]:
        usual = np.log(np.maximum(self._letters, 3) * 0.42, dtype=np.float32)[self.owner]
        excess = np.log(np.maximum(self._length, 1), dtype=np.float32) - usual
        yield "longer than usual", Scope.SPAN, np.maximum(excess, 0)
        yield "shorter than usual", Scope.SPAN, np.minimum(excess, 0)
        yield "one character", Scope.SPAN, self._length == 1
        yield "two characters", Scope.SPAN, self._length == 2
        places = np.array([(m.place[0], len(m.en) - m.place[1]) if m.place else (-1, -1) for m in self._mentions])
        before, sizes = self._start - self._breaks[self.owner] - 1, self._sizes[self.owner]
        english = (places[:, 0] / np.maximum(places.sum(1), 1))[self.owner]
        yield "distance", Scope.SPAN, np.abs(before / np.maximum(sizes - self._length, 1) - english) * (english >= 0)
        yield "both first", Scope.SPAN, (before == 0) & (english == 0)

    def _encoded(self, aligned: Floats) -> Iterator[Feature]:
        for number, values in enumerate(aligned.T):
            share = values / np.maximum(np.bincount(self._owners, values), 0.3)[self._owners]
            yield f"encoder {number} share", Scope.SUM, share
            yield f"encoder {number} misses", Scope.SUM, (1 - values) / 2
            for scope in (Scope.MEAN, Scope.FIRST, Scope.LAST, Scope.BEFORE, Scope.AFTER):
                yield f"encoder {number} {scope.name.lower()}", scope, values


@cache
def _kinds() -> NDArray[np.uint8]:
    kinds = np.array([_HAN if chr(code).isalnum() else _STOP for code in range(0x10000)], np.uint8)
    kinds[:0x2000] *= _LETTER
    kinds[0xFFFF] = _HAN  # stands for the rare characters beyond it
    for characters, kind in (("0123456789", _DIGIT), ("·.．-－‐–—'&", _DOT), (" ", _SPACE)):
        kinds[[ord(character) for character in characters]] = kind
    return kinds
