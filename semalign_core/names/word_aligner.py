"""A word aligner: IBM Model 2 with fast_align's preference for the diagonal, trained in both directions to agree."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from semalign_core.formats.pairs.word_links import Links
from semalign_core.names.lexicon import lexicon, word_stems
from semalign_core.names.sound import Floats, Integers
from semalign_core.text.chinese import fold

_ROUNDS = 5
_MOST_WORDS = 100  # as in GIZA++
_BLOCK = 2000
_KEY = 1 << 32  # a couple of words is numbered English * _KEY + Chinese
_TENSION = 2.0
_UNLINKED = 2e-4
_LISTED_COUNT = 1.0
_SMOOTHING = 0.002
_SURE = 0.3
Words = Sequence[str]


def align_words(en: Sequence[Words], zh: Sequence[Words]) -> list[Links]:
    """Link each pair's words as (English, Chinese). Translations in the lexicon get a head start.

    >>> align_words([["Lena", "swims"]], [["莉娜", "游泳"]])
    [((0, 0), (1, 1))]
    """
    en_words, zh_words = dict[str, int](), dict[str, int]()
    blocks = [
        _Block(_numbered(en[start : start + _BLOCK], en_words), _numbered(zh[start : start + _BLOCK], zh_words))
        for start in range(0, len(en), _BLOCK)
    ]
    if not any(len(block.couples) for block in blocks):
        return [() for _ in en]
    couples = np.unique(np.concatenate([block.couples for block in blocks]))
    places = [np.searchsorted(couples, block.couples) for block in blocks]
    listed = _LISTED_COUNT * np.isin(couples, _translations([*en_words], [*zh_words]))
    counts, givens = listed + 0.05, np.divmod(couples, _KEY)[::-1]
    links = []
    for round_ in range(_ROUNDS):
        tables = [(counts / (np.bincount(given, counts)[given] + 1)).astype(np.float32) for given in givens]
        counts = listed + _SMOOTHING
        for block, place in zip(blocks, places, strict=True):
            # Model 1 comes first, or word order would settle the links before the words do.
            forward, backward = block.beliefs([table[place] for table in tables], by_order=round_ > 0)
            counts[place] += np.bincount(block.couple, forward * backward)
            if round_ == _ROUNDS - 1:
                links += block.links((np.maximum(forward, backward) > 0.5) & (np.sqrt(forward * backward) > _SURE))
    return links


class _Block:
    """Some pairs, few enough to keep working arrays small. A cell is an English and a Chinese word of one pair."""

    def __init__(self, en: tuple[Integers, Integers], zh: tuple[Integers, Integers]) -> None:
        (en_ids, self._en_sizes), (zh_ids, self._zh_sizes) = en, zh
        en_at, zh_at = self._cells()
        self.couples, couple = np.unique(en_ids[en_at] * _KEY + zh_ids[zh_at], return_inverse=True)
        self.couple = couple.astype(np.int32)

    def beliefs(self, tables: list[Floats], *, by_order: bool) -> list[Floats]:
        """Give each cell's chance of being a link, in both directions."""
        en_at, zh_at = self._cells()
        distance = np.abs(_shares(self._en_sizes)[en_at] - _shares(self._zh_sizes)[zh_at])
        nearness = np.exp(-_TENSION * by_order * distance)
        found = [table[self.couple] * nearness for table in tables]
        for chances, at in zip(found, (en_at, zh_at), strict=True):
            chances /= (np.bincount(at, chances) + _UNLINKED).astype(np.float32)[at]
        return found

    def links(self, is_linked: NDArray[np.bool_]) -> list[Links]:
        en_at, zh_at = (at[is_linked] for at in self._cells())
        row = np.repeat(np.arange(len(self._en_sizes)), self._en_sizes)[en_at]
        en, zh = en_at - _starts(self._en_sizes)[row], zh_at - _starts(self._zh_sizes)[row]
        links = list(zip(en.tolist(), zh.tolist(), strict=True))
        bounds = np.searchsorted(row, np.arange(len(self._en_sizes) + 1)).tolist()
        return [tuple(links[first:last]) for first, last in pairwise(bounds)]

    def _cells(self) -> tuple[Integers, Integers]:
        """Give the positions of each cell's two words in the block."""
        widths = np.repeat(self._zh_sizes, self._en_sizes)
        shifts = np.repeat(_starts(self._zh_sizes), self._en_sizes) - _starts(widths)
        return np.repeat(np.arange(len(widths)), widths), np.arange(widths.sum()) + np.repeat(shifts, widths)


def _numbered(sentences: Sequence[Words], numbers: dict[str, int]) -> tuple[Integers, Integers]:
    ids = [numbers.setdefault(fold(word), len(numbers)) for words in sentences for word in words[:_MOST_WORDS]]
    return np.array(ids, np.intp), np.array([min(len(words), _MOST_WORDS) for words in sentences], np.intp)


def _starts(sizes: Integers) -> Integers:
    return np.cumsum(sizes) - sizes


def _shares(sizes: Integers) -> Floats:
    """Give each word's place in its sentence, from 0 to 1."""
    places = np.arange(sizes.sum()) - np.repeat(_starts(sizes), sizes)
    shares: Floats = ((places + 0.5) / np.repeat(sizes, sizes)).astype(np.float32)
    return shares


def _translations(en_words: list[str], zh_words: list[str]) -> list[int]:
    by_stem: dict[str, set[int]] = {}
    for number, word in enumerate(en_words):
        for stem in (word, *word_stems(word)):
            by_stem.setdefault(stem, set()).add(number)
    punctuation = str.maketrans("。，？！：；“”", '.,?!:;""')
    return [
        english * _KEY + number
        for number, word in enumerate(zh_words)
        for stem in (word.translate(punctuation), *(lexicon().meaning(word).stems if word in lexicon().glosses else ()))
        for english in by_stem.get(stem, ())
    ]
