"""Which strings keep turning up in the Chinese when a name is in the English."""

from collections import Counter
from collections.abc import Iterable
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from semalign_core.names.mentions import WORD
from semalign_core.text.chinese import fold, unsegmented

_MOST_SENTENCES = 20
_LONGEST = 12
_KEPT = 4
_LEAST_TIE = 0.1
_BASE = np.uint64(0x9E3779B97F4A7C15)


class Companion(NamedTuple):
    """`tie` is the geometric mean of two shares: of the name's other sentences that have the string, and the reverse.

    `whole` is the share of its uses in which it is not part of one and the same longer string.
    """

    text: str
    tie: float
    whole: float


def companions(names: Iterable[str], corpus: Iterable[tuple[str, str]]) -> dict[str, list[Companion]]:
    """Count over distinct Chinese sentences, so that a repeated row is no evidence."""
    by_first_word: dict[str, dict[int, dict[tuple[str, ...], list[str]]]] = {}
    for name in set(names):
        if words := tuple(WORD.findall(name)):
            by_first_word.setdefault(words[0], {}).setdefault(len(words), {}).setdefault(words, []).append(name)
    sentences: dict[str, None] = {}
    with_name: dict[str, dict[str, None]] = {}
    for en, zh in corpus:
        sentences[folded := fold(unsegmented(zh))] = None
        found = WORD.findall(en)
        for at in [at for at, word in enumerate(found) if word in by_first_word]:
            for length, listed in by_first_word[found[at]].items():
                for name in listed.get(tuple(found[at : at + length]), ()):
                    with_name.setdefault(name, {})[folded] = None
    samples = {name: list(found)[:: len(found) // _MOST_SENTENCES + 1] for name, found in with_name.items()}
    shared = {name: _shared_strings(sample) for name, sample in samples.items() if len(sample) > 1}
    anywhere = _count({text for found in shared.values() for text in found}, "\n".join(sentences))
    return {name: _closest(found, len(samples[name]), len(with_name[name]), anywhere) for name, found in shared.items()}


def _shared_strings(sentences: list[str]) -> dict[str, tuple[int, float]]:
    """Give the count and wholeness of strings in at least two sentences and a fifth of them, growing those that are."""
    counts: dict[str, int] = {}
    least = max(2, len(sentences) / 5)
    characters = Counter(chain.from_iterable(map(set, sentences)))
    common = {piece: count for piece, count in characters.items() if count >= least and piece.isalnum()}
    starts = [[at for at, character in enumerate(sentence) if character in common] for sentence in sentences]
    longer: dict[str, int] = {}
    for length in range(2, _LONGEST + 2):
        counts |= common
        pieces = [
            {at: text[at : at + length] for at in kept if at + length <= len(text)}
            for text, kept in zip(sentences, starts, strict=True)
        ]
        found = Counter(chain.from_iterable([set(each.values()) for each in pieces]))
        if not (common := {piece: count for piece, count in found.items() if count >= least}):
            break
        starts = [[at for at, piece in each.items() if piece in common] for each in pieces]
        for piece, count in common.items():
            for part in (piece[1:], piece[:-1]) if piece[-1].isalnum() else ():
                if count > longer.get(part, 0):
                    longer[part] = count
    return {
        text: (count, 1 - (longer.get(text, 1) - 1) / (count - 1))
        for text, count in counts.items()
        if longer.get(text, 1) < count and text[-1].isalnum()
    }


def _count(wanted: set[str], corpus: str) -> dict[str, int]:
    """Count strings by sorting the hashes of all the corpus's strings of that length."""
    counts: dict[str, int] = {}
    codes = _codes(corpus)
    hashes = np.zeros(len(codes), np.uint64)
    for length in range(1, max(map(len, wanted), default=0) + 1):
        hashes = hashes[: len(codes) - length + 1] * _BASE + codes[length - 1 :]
        strings = [string for string in wanted if len(string) == length]
        sought = np.zeros(len(strings), np.uint64)
        for column in _codes("".join(strings)).reshape(-1, length).T:
            sought = sought * _BASE + column
        ordered = np.sort(hashes)
        found = np.searchsorted(ordered, sought, "right") - np.searchsorted(ordered, sought, "left")
        counts.update(zip(strings, found.tolist(), strict=True))
    return counts


def _codes(text: str) -> NDArray[np.uint64]:
    return np.frombuffer(text.encode("utf-32-le"), np.uint32).astype(np.uint64)


def _closest(
    shared: dict[str, tuple[int, float]], sampled: int, total: int, anywhere: dict[str, int]
) -> list[Companion]:
    found = [
        Companion(text, ((count - 1) / sampled * min((count * total / sampled - 1) / anywhere[text], 1)) ** 0.5, whole)
        for text, (count, whole) in shared.items()
    ]
    return sorted((each for each in found if each.tie > _LEAST_TIE), key=lambda each: (-each.tie, each.text))[:_KEPT]
