"""A word aligner: IBM Model 2 with fast_align's preference for the diagonal, trained in both directions to agree."""

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np

from semalign_core.formats.word_links import Links
from semalign_core.names.lexicon import lexicon, word_stems
from semalign_core.names.sound import Floats, Integers
from semalign_core.text.chinese import fold

ROUNDS = 5
_MOST_WORDS = 100  # as in GIZA++
_TENSION = 2.0
_UNLINKED = 2e-4
_LISTED_COUNT = 1.0
_SMOOTHING = 0.002
_SURE = 0.3
Words = Sequence[str]


def align_words(en: Sequence[Words], zh: Sequence[Words], advance: Callable[[], None] = lambda: None) -> list[Links]:
    """Link each pair's words as (English, Chinese). Translations in the lexicon get a head start.

    >>> align_words([["Lena", "swims"]], [["莉娜", "游泳"]])
    [((0, 0), (1, 1))]
    """
    (en_ids, en_sizes, en_words), (zh_ids, zh_sizes, zh_words) = _numbered(en), _numbered(zh)
    cells = en_sizes * zh_sizes
    if not cells.any():
        return [() for _ in en]
    # A cell is one English word with one Chinese word of the same pair.
    en_starts, zh_starts = np.cumsum(en_sizes) - en_sizes, np.cumsum(zh_sizes) - zh_sizes
    widths = np.repeat(zh_sizes, en_sizes)
    en_at = np.repeat(np.arange(len(en_ids), dtype=np.int32), widths)
    shifts = (np.repeat(zh_starts, en_sizes) - np.cumsum(widths) + widths).astype(np.int32)
    zh_at = np.arange(len(en_at), dtype=np.int32) + shifts[en_at]
    nearness = np.exp(-_TENSION * np.abs(_shares(en_sizes)[en_at] - _shares(zh_sizes)[zh_at]))
    couple, couples = _factorised(en_ids[en_at] * len(zh_words) + zh_ids[zh_at])
    sides = list(zip((en_at, zh_at), reversed(np.divmod(couples, len(zh_words))), strict=True))
    listed = _LISTED_COUNT * np.isin(couples, _translations(en_words, zh_words))
    counts = listed + 0.05
    for round_ in range(ROUNDS):
        prior = nearness if round_ else 1  # Model 1 first, or word order would settle the links before the words do
        beliefs = []
        for at, given in sides:
            chances = (counts / (np.bincount(given, counts)[given] + 1)).astype(np.float32)[couple] * prior
            chances /= (np.bincount(at, chances) + _UNLINKED).astype(np.float32)[at]
            beliefs.append(chances)
        counts = np.bincount(couple, beliefs[0] * beliefs[1]) + listed + _SMOOTHING
        advance()
    linked = np.flatnonzero((np.maximum(*beliefs) > 0.5) & (np.sqrt(beliefs[0] * beliefs[1]) > _SURE))
    row = np.repeat(np.arange(len(en)), en_sizes)[en_at[linked]]
    links = list(zip((en_at[linked] - en_starts[row]).tolist(), (zh_at[linked] - zh_starts[row]).tolist(), strict=True))
    bounds = np.searchsorted(row, np.arange(len(en) + 1)).tolist()
    return [tuple(links[first:last]) for first, last in pairwise(bounds)]


def _factorised(keys: Integers) -> tuple[Integers, Integers]:
    import pandas as pd  # it numbers by hashing, in a third of the memory that sorting takes

    numbers, distinct = pd.factorize(keys)
    return numbers, distinct


def _numbered(sentences: Sequence[Words]) -> tuple[Integers, Integers, list[str]]:
    numbers: dict[str, int] = {}
    ids = [numbers.setdefault(fold(word), len(numbers)) for words in sentences for word in words[:_MOST_WORDS]]
    return np.array(ids, np.intp), np.array([min(len(words), _MOST_WORDS) for words in sentences], np.intp), [*numbers]


def _shares(sizes: Integers) -> Floats:
    """Give each word's place in its sentence, from 0 to 1."""
    places = np.arange(sizes.sum()) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    shares: Floats = ((places + 0.5) / np.repeat(sizes, sizes)).astype(np.float32)
    return shares


def _translations(en_words: list[str], zh_words: list[str]) -> list[int]:
    by_stem: dict[str, set[int]] = {}
    for number, word in enumerate(en_words):
        for stem in (word, *word_stems(word)):
            by_stem.setdefault(stem, set()).add(number)
    punctuation = str.maketrans("。，？！：；“”", '.,?!:;""')
    return [
        english * len(zh_words) + number
        for number, word in enumerate(zh_words)
        for stem in (word.translate(punctuation), *(lexicon().meaning(word).stems if word in lexicon().glosses else ()))
        for english in by_stem.get(stem, ())
    ]
