"""Every span of characters that a name could be, with its features, for many names at once.

The sentences lie end to end in one array, each after a line break, so that a feature is one numpy operation. The
empty span at a break stands for a name that the Chinese lacks. Features are named as in `names-weights.json`.
"""

from collections.abc import Iterator, Mapping, Sequence
from enum import Enum
from functools import cache
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from semalign_core.names import features
from semalign_core.names.contexts import WORD_LISTS, WORKS, NameContext
from semalign_core.names.features import SPAN_FEATURES, SentenceFeatures, has_stray_pronoun, looks_japanese
from semalign_core.names.lexicon import content_words
from semalign_core.names.sorts import abbreviation_of
from semalign_core.names.sound import Floats, Integers, sounds, spelling

_STOP, _HAN, _LETTER, _DIGIT, _DOT, _SPACE = range(6)
_LONGEST = 22
_KEY = 1 << 10  # a span's key is start * _KEY + length
_DERIVATIONS = [ord(character) for character in WORD_LISTS["derivations"].split()]
_PARTICLES = [ord(character) for character in WORD_LISTS["particles"].split()]
_FEATURE_NUMBERS = {name: number for number, name in enumerate(SPAN_FEATURES)}


class _Scope(Enum):
    """Whose values a feature lists: those of spans, of absent names, or of the characters in or beside a span."""

    SPAN, ABSENT, SUM, MEAN, FIRST, LAST, BEFORE, AFTER = range(8)


_Feature = tuple[str, _Scope, NDArray[Any]]


class Spans:
    """The candidate spans of some names, in order of name, start and length.

    `owner` gives each span's name, and `firsts` each name's first span, which is the empty one. `aligned` has, for each
    character of each sentence, an encoder's scores for its belonging to the name.
    """

    def __init__(
        self, contexts: Sequence[NameContext], found: Sequence[SentenceFeatures], aligned: Sequence[Floats] = ()
    ) -> None:
        self._contexts = contexts
        text = "".join(f"\n{context.folded}" for context in contexts) + "\n\n"
        self._codes = np.frombuffer(text.encode("utf-32-le"), np.uint32).astype(np.intp)
        self._kinds = _kinds()[np.minimum(self._codes, 0xFFFF)]
        self._sizes = np.array([len(context.folded) for context in contexts])
        self._breaks = np.cumsum(self._sizes + 1) - self._sizes - 1
        self._owners = np.repeat(np.arange(len(contexts)), np.diff([*self._breaks, len(text)]))
        self._flags = np.fromiter(chain(*([0, *each.flags] for each in found), [0, 0]), np.int32)
        self._tags = np.frombuffer(b"".join(b"\10" + each.tags for each in found) + b"\10\10", np.uint8)
        self._parts_of_speech = self._tags & (features.FIRST - 1)
        self._aligned = np.concatenate([*(np.pad(each, ((1, 0), (0, 0))) for each in aligned)]) if aligned else None
        self._is_unexplained = ~self._has(features.EXPLAINED)
        self._letters = np.array([_letters(context.name) for context in contexts])
        self._is_japanese = np.array([looks_japanese(context.name) for context in contexts])
        self._is_work = np.array([context.kind in WORKS for context in contexts])
        span_features = [
            ((at + 1 + start) * _KEY + end - start, _FEATURE_NUMBERS[feature], value)
            for at, each in zip(self._breaks.tolist(), found, strict=True)
            for start, end, feature, value in each.span_features
            if end - start < _KEY
        ]
        featured_keys, self._feature_numbers, self._feature_values = np.array(span_features).reshape(-1, 3).T
        keys = np.sort(np.concatenate([self._breaks * _KEY, *self._plausible(), featured_keys.astype(np.intp)]))
        keys = keys[np.diff(keys, prepend=-1) > 0]
        self._featured_spans = np.searchsorted(keys, featured_keys.astype(np.intp))
        self._start, self._length = np.divmod(keys, _KEY)
        self._end = self._start + self._length
        self.owner: Integers = self._owners[self._start]
        self.firsts: Integers = np.flatnonzero(self._length == 0)

    def offsets(self, spans: Integers) -> tuple[Integers, Integers]:
        """Return where spans start and end in their own sentences; an empty one is at 0."""
        start = np.maximum(self._start[spans] - self._breaks[self.owner[spans]] - 1, 0)
        return start, start + self._length[spans]

    def features(self) -> Iterator[tuple[str, NDArray[Any]]]:
        """Yield each feature's value for every span."""
        is_absent = self._length == 0
        for name, scope, values in self._scoped_features():
            yield name, self._spread(scope, values) * (is_absent == (scope is _Scope.ABSENT))

    def scores(self, weights: Mapping[str, float]) -> Floats:
        """Return the weighted sum of each span's features. Most belong to characters, and are added up there first."""
        totals: dict[_Scope, NDArray[Any]] = {}
        for name, scope, values in self._scoped_features():
            if scope not in totals:
                totals[scope] = np.zeros(len(values), np.float32)
            totals[scope] += np.multiply(values, weights[name], dtype=np.float32)
        absent = totals.pop(_Scope.ABSENT)
        scores: Floats = np.sum([self._spread(scope, values) for scope, values in totals.items()], 0, np.float32)
        scores[self.firsts] = absent
        return scores

    def _spread(self, scope: _Scope, values: NDArray[Any]) -> NDArray[Any]:
        """Return a value for each span, from the values of its characters or of its name."""
        match scope:
            case _Scope.SUM:
                return self._sum(values)
            case _Scope.MEAN:
                return self._sum(values) / np.maximum(self._length, 1)
            case _Scope.FIRST | _Scope.BEFORE:
                values = values[self._start - (scope is _Scope.BEFORE)]
            case _Scope.LAST | _Scope.AFTER:
                values = values[self._end - (scope is _Scope.LAST)]
            case _Scope.ABSENT:
                values = values[self.owner]
        return values

    def _scoped_features(self) -> Iterator[_Feature]:
        yield from self._span_features()
        yield from self._sound()
        yield from self._contents()
        yield from self._edges()
        yield from self._glosses()
        yield from self._translation()
        yield from self._shape()
        if self._aligned is not None:
            yield from self._encoded(np.pad(self._aligned, ((0, 2), (0, 0))))

    def _plausible(self) -> Iterator[Integers]:
        """Yield the keys of the spans that cross no punctuation, and cut no Latin word or number."""
        kinds = self._kinds
        solid = (kinds >= _HAN) & (kinds <= _DIGIT)
        joined = np.append(False, (kinds[1:] == kinds[:-1]) & (kinds[1:] > _HAN) & solid[1:])
        limit = np.clip(self._letters * 2 // 3 + 4, 7, _LONGEST)[self._owners]
        starts = np.flatnonzero(solid & ~joined)
        for length in range(1, _LONGEST + 1):
            starts = starts[(kinds[starts + length - 1] != _STOP) & (limit[starts] >= length)]
            yield starts[solid[starts + length - 1] & ~joined[starts + length]] * _KEY + length

    def _sum(self, values: NDArray[Any]) -> Floats:
        """Return each span's sum of its characters' values."""
        running = np.concatenate([[0], np.cumsum(values, dtype=np.float64)])
        total: Floats = (running[self._end] - running[self._start]).astype(np.float32)
        return total

    def _has(self, flag: int) -> NDArray[np.bool_]:
        flagged: NDArray[np.bool_] = self._flags & flag > 0
        return flagged

    def _span_features(self) -> Iterator[_Feature]:
        """Yield the features that `features` found for particular spans, and those of an absent name."""
        values = np.zeros((len(SPAN_FEATURES), len(self.owner)), np.float32)
        values[self._feature_numbers.astype(np.intp), self._featured_spans] = self._feature_values
        by_name = dict(zip(SPAN_FEATURES, values, strict=True))
        yield from ((name, _Scope.SPAN, each) for name, each in by_name.items())
        yield "marked work", _Scope.SPAN, (by_name["book marks"] + by_name["quoted"]) * self._is_work[self.owner]
        yield "absent", _Scope.ABSENT, np.ones(len(self._contexts))
        yield "absent beside a pronoun", _Scope.ABSENT, np.array([has_stray_pronoun(each) for each in self._contexts])
        yield "absent work", _Scope.ABSENT, self._is_work
        unexplained = self._is_unexplained & (self._kinds == _HAN) & (self._parts_of_speech != features.FUNCTION)
        yield "absent beside unexplained", _Scope.ABSENT, np.minimum(np.bincount(self._owners, unexplained), 4) / 2
        yield "absent and Japanese", _Scope.ABSENT, self._is_japanese
        yield "absent from a long sentence", _Scope.ABSENT, np.log(np.maximum(self._sizes / 15, 1))

    def _sound(self) -> Iterator[_Feature]:
        """Yield how much each span sounds like the name."""
        free = (self._kinds >= _DOT) | self._has(features.OWN | features.ENDING | features.OPTIONAL)
        longest, names = min(int(self._length.max()) + 1, _LONGEST), [context.name for context in self._contexts]
        by_length = sounds().similarity(names, self._owners, self._codes, free, longest)
        sound = np.where(self._length > longest, -10, by_length[np.clip(self._length, 1, longest) - 1, self._start])
        listed = self._featured_spans[self._feature_numbers == _FEATURE_NUMBERS["listed"]]
        sound[listed] = np.maximum(sound[listed], 0)  # a translation need not sound like the name
        sound[self.firsts] = -50
        best = np.maximum.reduceat(sound, self.firsts)[self.owner]
        yield "sounds like", _Scope.SPAN, np.clip(sound, 0, 20) / 4
        yield "sounds a little like", _Scope.SPAN, np.clip(sound, -2, 3) / 4
        yield "sounds unlike", _Scope.SPAN, np.clip(sound, -15, 0) / 4 * ~self._is_japanese[self.owner]
        yield "sounds less like than the best", _Scope.SPAN, np.clip(sound - best, -6, 0) * np.clip(best / 24, 0, 0.25)
        for name, start, length in (("start", 1, -1), ("end", 0, -1), ("left", -1, 1), ("right", 0, 1)):
            changed = by_length[np.clip(self._length + length, 1, longest) - 1, self._start + start]
            gain = np.clip(changed - sound, -2, 2) * (np.maximum(changed, sound) > 0) / 2
            yield f"sounds better {'cut at the' if length < 0 else 'extended to the'} {name}", _Scope.SPAN, gain
        yield "sounds best", _Scope.SPAN, (sound == best) & (best > 0)

    def _contents(self) -> Iterator[_Feature]:
        """Yield the features of the characters inside a span."""
        own, is_japanese = (
            self._has(features.OWN | features.ENDING | features.OPTIONAL),
            self._is_japanese[self._owners],
        )
        foreignness, nameness = sounds().foreignness[self._codes], sounds().nameness[self._codes]
        counted = {
            "foreign characters": np.maximum(foreignness, 0) / 4,
            "everyday characters": np.minimum(foreignness, 0) * ~own / 4,
            "name characters": np.maximum(nameness, 0) / 4,
            "characters of no name": np.minimum(nameness, 0) * ~own / 4,
            "Japanese characters of no name": np.minimum(nameness, 0) * is_japanese / 4,
            "own characters": self._has(features.OWN) / 2,
            "own word characters": self._has(features.OWN_WORD) / 2,
            "other characters": (self._has(features.OTHER) & ~own) / 2,
            "other word characters": (self._has(features.OTHER_WORD) & ~own) / 2,
            "other name characters": (self._has(features.OTHER_NAME) & ~own) / 2,
            "titles": self._has(features.TITLE) & ~own,
            "words": (self._tags & features.FIRST > 0) / 2,
            "verbs": (self._parts_of_speech == features.VERB) & (self._tags & features.FIRST > 0) & ~own,
            "function words": (self._parts_of_speech == features.FUNCTION) & (self._tags & features.FIRST > 0) & ~own,
            "other digits": (self._kinds == _DIGIT) & ~own,
            "spaces": self._kinds == _SPACE,
        }
        yield from ((name, _Scope.SUM, values) for name, values in counted.items())
        yield "unexplained share", _Scope.MEAN, self._is_unexplained
        yield "Japanese and unexplained", _Scope.MEAN, self._is_unexplained & is_japanese
        yield "proper noun share", _Scope.MEAN, self._parts_of_speech == features.PROPER
        yield "verb share", _Scope.MEAN, (self._parts_of_speech == features.VERB) & ~own
        yield "function word share", _Scope.MEAN, (self._parts_of_speech == features.FUNCTION) & ~own
        surplus = np.minimum(self._sum(~self._has(features.LISTED | features.ENDING | features.OPTIONAL)), 2)
        yield "more than the listed name", _Scope.SPAN, surplus * (self._sum(self._has(features.LISTED)) > 0)
        gaps = np.array([len(spelling(context.name)) - 1 for context in self._contexts], np.float32)[self.owner]
        dots, is_dot = self._sum(self._kinds == _DOT), self._codes == ord("·")
        yield "parts left out", _Scope.SPAN, (is_dot[self._start - 1] | is_dot[self._end]) & (dots < gaps)
        yield "dots", _Scope.SPAN, np.minimum(dots, gaps)
        yield "surplus dots", _Scope.SPAN, np.maximum(dots - gaps, 0)

    def _edges(self) -> Iterator[_Feature]:
        """Yield the features of the characters at a span's edges, and next to them."""
        first = self._tags & features.FIRST > 0
        foreignness, nameness = sounds().foreignness[self._codes], sounds().nameness[self._codes]
        other, own = self._has(features.OTHER), self._has(features.OWN)
        proper, function = self._parts_of_speech == features.PROPER, self._parts_of_speech == features.FUNCTION
        particle = np.isin(self._codes, _PARTICLES) & ~own
        cuts = {
            "a word": ~first,
            "a proper noun": ~first & proper,
            "a listed word": self._has(features.IN_WORD),
            "an other word": self._has(features.IN_OTHER_WORD),
            "an own word": self._has(features.IN_OWN_WORD),
        }
        for name, cut in cuts.items():
            yield f"start cuts {name}", _Scope.FIRST, cut
            yield f"end cuts {name}", _Scope.AFTER, cut
        neighbours = {
            "dot": self._kinds == _DOT,
            "digit": self._kinds == _DIGIT,
            "stop": self._kinds == _STOP,
            "foreign character": np.maximum(foreignness, 0) * ~other / 2,
            "everyday character": np.minimum(nameness, 0) / 2,
            "other character": other & ~own,
            "unexplained character": self._is_unexplained & (self._kinds == _HAN) & (nameness > -1.5),
            "own character": own,
            "particle": particle,
            "proper noun": proper & ~other,
        }
        for name, values in neighbours.items():
            yield f"after {name}", _Scope.BEFORE, values
            yield f"before {name}", _Scope.AFTER, values
        inner = {"nameness": nameness * ~own / 2, "function word": function & ~own, "other character": other & ~own}
        inner |= {"verb": (self._parts_of_speech == features.VERB) & ~own, "proper noun": proper, "particle": particle}
        for name, values in inner.items():
            yield f"starts with {name}", _Scope.FIRST, values
            yield f"ends with {name}", _Scope.LAST, values
        derives = np.isin(self._codes, _DERIVATIONS) & ~self._is_work[self._owners]
        yield "ends with a derivation", _Scope.LAST, derives
        yield "before a derivation", _Scope.AFTER, derives
        yield "before a title", _Scope.AFTER, self._has(features.TITLE)
        for name, flag in (("ending", features.ENDING), ("optional ending", features.OPTIONAL)):
            yield f"has its {name}", _Scope.SPAN, self._has(flag)[self._end - 1] & (self._length > 1)
            yield f"before its {name}", _Scope.AFTER, self._has(flag)

    def _glosses(self) -> Iterator[_Feature]:
        """Yield the features of Latin words in brackets, which follow the Chinese form of a name."""
        glossed = self._has(features.GLOSSED)
        yield "before its gloss", _Scope.LAST, glossed
        yield "shortly before its gloss", _Scope.AFTER, self._is_near(glossed, range(3))
        yield "before another gloss", _Scope.LAST, self._has(features.OTHER_GLOSSED)
        yield "in a gloss", _Scope.FIRST, self._has(features.IN_GLOSS)

    def _translation(self) -> Iterator[_Feature]:
        """Yield the features of a name that is translated word by word."""
        own, head, akin = self._has(features.OWN), self._has(features.HEAD), self._has(features.AKIN)
        ends_head = head & np.roll(~head | (self._tags & features.FIRST > 0), -1)
        neighbour = self._has(features.NEIGHBOUR) & ~own
        yield "akin characters", _Scope.SUM, (akin & ~own) / 2
        yield "before an akin character", _Scope.AFTER, akin
        yield "after an akin character", _Scope.BEFORE, akin
        yield "starts with an own character", _Scope.FIRST, own
        yield "ends with an own character", _Scope.LAST, own
        yield "heads", _Scope.SUM, ends_head
        yield "ends with a head", _Scope.LAST, ends_head
        yield "starts with a head", _Scope.FIRST, head
        yield "ends shortly after a head", _Scope.LAST, self._is_near(ends_head, range(-2, 0)) & ~head & ~own
        yield "before a head", _Scope.AFTER, head
        yield "shortly before a head", _Scope.AFTER, self._is_near(ends_head, range(1, 4))
        yield "before a neighbour", _Scope.AFTER, self._is_near(neighbour, range(3))
        yield "after a neighbour", _Scope.BEFORE, self._is_near(neighbour, range(-2, 1))
        yield "particles", _Scope.SUM, np.isin(self._codes, _PARTICLES) & ~own
        inside, nearby, anywhere = np.zeros((3, len(self.owner)), np.float32)
        for bit in features.WORD_BITS:
            if (translates := self._has(bit)).any():
                is_inside = self._sum(translates) > 0
                after, before = self._is_near(translates, range(4)), self._is_near(translates, range(-3, 1))
                inside += is_inside
                nearby += (after[self._end] | before[self._start - 1]) & ~is_inside
                anywhere += np.bincount(self._owners, translates)[self.owner] > 0
        yield "words translated", _Scope.SPAN, inside
        yield "words translated nearby", _Scope.SPAN, nearby
        yield "all words translated", _Scope.SPAN, (inside == anywhere) & (inside > 1)
        words = np.array([len(content_words(context.name)) for context in self._contexts])[self.owner]
        places = np.arange(len(own))
        last = np.maximum.accumulate(places * (own | head))[self._end - 1]
        trailing = np.minimum(self._end - 1 - last, 3) * (last >= self._start) * (inside > 0)
        yield "characters after the translation", _Scope.SPAN, trailing
        yield "more than its words", _Scope.SPAN, np.minimum(self._sum(~own & ~head), 3) * (inside >= words)

    def _is_near(self, marked: NDArray[np.bool_], distances: range) -> NDArray[np.bool_]:
        """Return whether each character has a marked one at one of these distances, with no punctuation between."""
        clause, near = np.cumsum(self._kinds == _STOP), np.zeros(len(marked), bool)
        for distance in distances if marked.any() else ():
            near |= np.roll(marked, -distance) & (np.roll(clause, -distance) == clause)
        near &= self._kinds != _STOP
        return near

    def _shape(self) -> Iterator[_Feature]:
        """Yield the features of a span's length and position, against those of the English name."""
        usual = np.log(np.maximum(self._letters, 3) * 0.42, dtype=np.float32)[self.owner]
        excess = np.log(np.maximum(self._length, 1), dtype=np.float32) - usual
        yield "longer than usual", _Scope.SPAN, np.maximum(excess, 0)
        yield "shorter than usual", _Scope.SPAN, np.minimum(excess, 0)
        yield "one character", _Scope.SPAN, self._length == 1
        yield "two characters", _Scope.SPAN, self._length == 2
        places = np.array([(m.place[0], len(m.en) - m.place[1]) if m.place else (-1, -1) for m in self._contexts])
        before, sizes = self._start - self._breaks[self.owner] - 1, self._sizes[self.owner]
        english = (places[:, 0] / np.maximum(places.sum(1), 1))[self.owner]
        yield "distance", _Scope.SPAN, np.abs(before / np.maximum(sizes - self._length, 1) - english) * (english >= 0)
        yield "both first", _Scope.SPAN, (before == 0) & (english == 0)

    def _encoded(self, aligned: Floats) -> Iterator[_Feature]:
        for number, values in enumerate(aligned.T):
            share = values / np.maximum(np.bincount(self._owners, values), 0.3)[self._owners]
            yield f"encoder {number} share", _Scope.SUM, share
            yield f"encoder {number} misses", _Scope.SUM, (1 - values) / 2
            for scope in (_Scope.MEAN, _Scope.FIRST, _Scope.LAST, _Scope.BEFORE, _Scope.AFTER):
                yield f"encoder {number} {scope.name.lower()}", scope, values


def _letters(name: str) -> int:
    """Return how many letters a name has, or would have if its abbreviation were spelled out."""
    return 4 * len(abbreviation_of(name)) or len("".join(spelling(name)))


@cache
def _kinds() -> NDArray[np.uint8]:
    """Return the class of each code point."""
    kinds = np.array([_HAN if chr(code).isalnum() else _STOP for code in range(0x10000)], np.uint8)
    kinds[:0x2000] *= _LETTER
    kinds[0xFFFF] = _HAN  # stands for the rare characters beyond it
    for characters, kind in (("0123456789", _DIGIT), ("·.．-－‐–—'&", _DOT), (" ", _SPACE)):
        kinds[[ord(character) for character in characters]] = kind
    return kinds
