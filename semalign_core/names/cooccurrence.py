"""Which strings keep turning up in the Chinese when a name is in the English."""

from array import array
from collections import Counter
from collections.abc import Iterable
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from semalign_core.names.mentions import WORD
from semalign_core.parallel import batched, mapped
from semalign_core.spool import Spool
from semalign_core.text.chinese import fold, unsegmented

_MOST_SENTENCES = 20
_LONGEST = 12
_KEPT = 4
_LEAST_TIE = 0.1
_BASE = np.uint64(0x9E3779B97F4A7C15)
_ROWS_A_TASK, _NAMES_A_TASK, _CHARACTERS_A_TASK = 20_000, 1000, 1_000_000
_Index = dict[str, dict[int, dict[tuple[str, ...], list[str]]]]  # names by first word, number of words, and words


class Companion(NamedTuple):
    """`tie` is the geometric mean of two shares: of the name's other sentences that have the string, and the reverse.

    `whole` is the share of its uses in which it is not part of one and the same longer string.
    """

    text: str
    tie: float
    whole: float


def companions(
    names: Iterable[str], corpus: Iterable[tuple[str, str]], processes: int = 1
) -> dict[str, list[Companion]]:
    """Count over distinct Chinese sentences, so that a repeated row is no evidence. They wait on disk."""
    by_first_word: _Index = {}
    for name in set(names):
        if words := tuple(WORD.findall(name)):
            by_first_word.setdefault(words[0], {}).setdefault(len(words), {}).setdefault(words, []).append(name)
    share = partial(mapped, processes=processes, least=10)
    with Spool[str]() as sentences:
        hashes = array("q")
        rows_with: dict[str, array[int]] = {}
        for batch in share(partial(_read, by_first_word), batched(corpus, _ROWS_A_TASK)):
            for folded, found in batch:
                for name in found:
                    rows_with.setdefault(name, array("q")).append(len(hashes))
                hashes.append(hash(folded))
                sentences.append(folded)
        _, firsts, kinds = np.unique(hashes, return_index=True, return_inverse=True)
        distinct = ((name, [*dict.fromkeys(firsts[kinds[rows]].tolist())]) for name, rows in rows_with.items())
        samples = (
            (name, len(rows), [sentences[row] for row in rows[:: len(rows) // _MOST_SENTENCES + 1]])
            for name, rows in distinct
            if len(rows) > 1
        )
        shared = Spool(chain.from_iterable(share(_all_shared, batched(samples, _NAMES_A_TASK))))
        wanted = sorted({text for _, found, *_ in shared for text in found}, key=len)
        texts = map("\n".join, batched(map(sentences.__getitem__, np.sort(firsts).data), _CHARACTERS_A_TASK, len))
        counts = sum(share(partial(_count, _hashes_by_length(wanted)), texts), np.zeros(len(wanted), np.int64))
    anywhere = dict(zip(wanted, counts.tolist(), strict=True))
    return {name: _closest(found, sampled, total, anywhere) for name, found, sampled, total in shared}


def _read(by_first_word: _Index, pairs: list[tuple[str, str]]) -> list[tuple[str, list[str]]]:
    """Give each pair's Chinese in comparable form, and the names in its English."""

    def names_in(words: list[str]) -> list[str]:
        return [
            name
            for at, word in enumerate(words)
            if word in by_first_word
            for length, listed in by_first_word[word].items()
            for name in listed.get(tuple(words[at : at + length]), ())
        ]

    return [(fold(unsegmented(zh)), names_in(WORD.findall(en))) for en, zh in pairs]


def _all_shared(samples: list[tuple[str, int, list[str]]]) -> list[tuple[str, dict[str, tuple[int, float]], int, int]]:
    return [(name, _shared_strings(sample), len(sample), total) for name, total, sample in samples]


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


def _hashes_by_length(wanted: list[str]) -> list[NDArray[np.uint64]]:
    by_length = []
    for length in range(1, max(map(len, wanted), default=0) + 1):
        strings = [string for string in wanted if len(string) == length]
        hashes = np.zeros(len(strings), np.uint64)
        for column in _codes("".join(strings)).reshape(-1, length).T:
            hashes = hashes * _BASE + column
        by_length.append(hashes)
    return by_length


def _count(wanted: list[NDArray[np.uint64]], text: str) -> NDArray[np.int64]:
    """Count strings by sorting the hashes of all the text's strings of that length."""
    codes = _codes(text + "\n" * len(wanted))
    hashes, counts = np.zeros(len(codes), np.uint64), [np.zeros(0, np.int64)]
    for length, sought in enumerate(wanted, 1):
        hashes = hashes[: len(codes) - length + 1] * _BASE + codes[length - 1 :]
        ordered = np.sort(hashes)
        counts.append(np.searchsorted(ordered, sought, "right") - np.searchsorted(ordered, sought, "left"))
    return np.concatenate(counts)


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
