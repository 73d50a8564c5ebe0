"""A transliteration model: how much a run of Chinese characters sounds like a name.

Each pinyin initial and final (a unit) spells up to three letters of the name (a chunk). The score is the log ratio of
the letters' probability given the characters to their unigram probability. Whole words of the name may be left out,
as a first name often is.
"""

import json
import re
from collections.abc import Sequence
from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray

from semalign_core.names.contexts import WORD_LISTS
from semalign_core.paths import RESOURCES
from semalign_core.text.chinese import fold

SOUNDS_FILE = RESOURCES / "zh" / "names-sounds.json"
LONGEST_CHUNK = 3
Floats = NDArray[np.float32]
Integers = NDArray[np.intp]
_SYLLABLE = re.compile(r"([zcs]h|[^aeiouv]?)(.*)")
_MOST_LETTERS = 40
_UNSPELLED_WORD = -1.5
_IMPOSSIBLE = -50.0


def unseen_score(letters: int) -> float:
    """Return the score of a chunk of this many letters that a unit never spelled in training."""
    return -4.0 - letters / 2


@lru_cache(maxsize=100_000)
def spelling(name: str) -> tuple[str, ...]:
    """Return the letters of each word of a name, with doubled consonants single, and without "the" or "of".

    >>> spelling("Anne-Zoë O'Neill"), spelling("the Po")
    (('ane', 'zoe', 'oneil'), ('po',))
    """
    return tuple(re.findall("[a-z]+", re.sub(r"([^aeiou])\1|'|\b(?:the|of|and|for) ", r"\1", fold(name))))


@cache
def units(character: str) -> tuple[str, str]:
    """Return a character's initial and final. The final of si or zhi is not the vowel of li.

    >>> units("斯"), units("安")
    (('s-', '-ih'), ('-', '-an'))
    """
    from pypinyin import lazy_pinyin

    syllable = WORD_LISTS["readings"].get(character) or lazy_pinyin(character)[0]
    match = _SYLLABLE.fullmatch(syllable)
    if not match or syllable == character:
        return "", ""
    return f"{match[1]}-", "-ih" if match[2] == "i" and match[1][:1] in tuple("zcsr") else f"-{match[2]}"


class Sounds:
    """The trained model, from `names-sounds.json`."""

    def __init__(self) -> None:
        fitted = json.loads(SOUNDS_FILE.read_text("utf-8"))
        spells: dict[str, dict[str, float]] = fitted["spells"]
        self._units = {unit: number for number, unit in enumerate(spells, 1)}
        unseen = ["?" * length for length in range(LONGEST_CHUNK + 1)]
        chunks = dict.fromkeys([*unseen, *(chunk for scores in spells.values() for chunk in scores)])
        self._chunks = {chunk: number for number, chunk in enumerate(chunks)}
        rows = [[scores.get(chunk, unseen_score(len(chunk))) for chunk in chunks] for scores in ({}, *spells.values())]
        self._table = np.array(rows, np.float32)
        self._by_character = np.full((0x110000, 2), -1, np.int8)
        self._chunks_of = lru_cache(maxsize=50_000)(self._cut)
        # For each code point, how typical it is of names spelled by sound, and of any name.
        self.foreignness, self.nameness = (self._by_code(fitted[name]) for name in ("foreign", "name"))

    def similarity(
        self, names: Sequence[str], owners: Integers, codes: Integers, free: NDArray[np.bool_], longest: int
    ) -> Floats:
        """Return the score of every run of characters against the name of its sentence, by length and start.

        `owners` gives each character's name, and `free` marks a character that need not spell anything.
        """
        for code in set(codes[self._by_character[codes, 0] < 0].tolist()):
            self._by_character[code] = [self._units.get(unit, 0) for unit in units(chr(code))]
        sounds = self._by_character[codes].astype(np.intp)
        scores = np.zeros((longest, len(codes)), np.float32)
        cut = [self._chunks_of(name) for name in names]
        sizes = np.array([chunks.shape[1] for chunks, _ in cut])
        for size in np.unique(sizes[sizes > 0]).tolist():
            members, at = np.flatnonzero(sizes == size), np.flatnonzero(sizes[owners] == size)
            member = np.searchsorted(members, owners[at])
            chunks = np.stack([cut[m][0] for m in members], -1).take(member, -1)
            breaks = np.stack([cut[m][1] for m in members], -1).take(member, -1)
            found = self._align(sounds[at], chunks, breaks, free[at], min(longest, max(size // 2 + 5, 6), len(at)))
            scores[:, at] = _IMPOSSIBLE
            scores[: len(found), at] = found
        return scores

    def _align(
        self, sounds: Integers, chunks: Integers, breaks: NDArray[np.bool_], free: NDArray[np.bool_], longest: int
    ) -> Floats:
        """Return the Viterbi scores from every start at once. `best[n, start]` is that of having spelled n letters."""
        size, count = chunks.shape[1:]
        rows = sounds.T * self._table.shape[1]
        steps = [(self._table.take(row), self._table.take(row + chunks)) for row in rows]
        best = np.full((size + 1, count), _IMPOSSIBLE, np.float32)
        best[0] = 0
        scores = np.full((longest, count), _IMPOSSIBLE, np.float32)
        passing = np.where(free, 0, _IMPOSSIBLE).astype(np.float32)
        has_words = breaks[1:-1].any()
        _skip_words(best, breaks)
        for length in range(longest):
            before = best = best[:, : count - length]
            for silent, spelled in steps:
                after = best + silent[length:]
                for letters in range(1, min(LONGEST_CHUNK, size) + 1):
                    moved = best[:-letters] + spelled[letters - 1, : size + 1 - letters, length:]
                    np.maximum(after[letters:], moved, out=after[letters:])
                best = after
            np.maximum(best, before + passing[length:], out=best)
            if has_words:
                _skip_words(best, breaks[:, : count - length])
            scores[length, : count - length] = best[-1]
        return scores

    def _cut(self, name: str) -> tuple[Integers, NDArray[np.bool_]]:
        """Return the numbers of the chunks that start at each letter, and where the name's words meet."""
        words = spelling(name)
        letters = "".join(words)[:_MOST_LETTERS]
        lengths = range(1, LONGEST_CHUNK + 1)
        chunks = [[self._chunks.get(letters[at : at + n], n) for at in range(len(letters))] for n in lengths]
        breaks = np.zeros(len(letters) + 1, bool)
        breaks[np.minimum(np.cumsum([0, *map(len, words)]), len(letters))] = len(words) > 1
        return np.array(chunks, np.intp), breaks

    @staticmethod
    def _by_code(by_score: dict[str, str]) -> Floats:
        table = np.zeros(0x110000, np.float32)
        for score, characters in by_score.items():
            table[[ord(character) for character in characters]] = float(score)
        return table


def _skip_words(best: Floats, breaks: NDArray[np.bool_]) -> None:
    """Raise the score at each break between words to that of leaving out the word before it."""
    several = np.flatnonzero(breaks[0])
    scores, breaks = best[:, several], breaks[:, several]
    carried = scores[0] + _UNSPELLED_WORD
    for at in np.flatnonzero(breaks[1:].any(1)) + 1:
        np.maximum(scores[at], carried, out=scores[at], where=breaks[at])
        carried = np.where(breaks[at], scores[at] + _UNSPELLED_WORD, carried)
    best[:, several] = scores


@cache
def sounds() -> Sounds:
    return Sounds()
