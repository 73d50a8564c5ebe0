"""Find each name's collocates: Chinese strings that keep turning up where the English has the name.

Candidates come from a sample of the name's sentences. They are then counted in the whole corpus, so that a string
which is common everywhere scores low.
"""

from array import array
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from semalign_core.names.contexts import WORD
from semalign_core.parallel import batched, mapped
from semalign_core.spool import Spool
from semalign_core.text.chinese import fold, unsegmented

_MOST_SENTENCES = 20
_LONGEST = 12
_KEPT = 4
_LEAST_ASSOCIATION = 0.1
_BASE = np.uint64(0x9E3779B97F4A7C15)
_ROWS_A_TASK, _NAMES_A_TASK, _CHARACTERS_A_TASK = 20_000, 1000, 1_000_000
_Index = dict[str, dict[int, dict[tuple[str, ...], list[str]]]]  # names by first word, number of words, and words


class Collocate(NamedTuple):
    """A Chinese string that goes with an English name.

    `association` is the geometric mean of P(string | name) and P(name | string), with one sentence held out.
    `independence` is the share of its uses in which it is not part of one and the same longer string.
    """

    text: str
    association: float
    independence: float


def find_collocates(
    names: Iterable[str], corpus: Iterable[tuple[str, str]], processes: int = 1
) -> dict[str, list[Collocate]]:
    """Return each name's strongest collocates. A repeated Chinese sentence counts once, since it is no evidence."""
    in_parallel = partial(mapped, processes=processes, least=10)
    with Spool[str]() as sentences:
        hashes = array("q")
        rows_with: dict[str, array[int]] = {}
        for batch in in_parallel(partial(_names_by_pair, _index(names)), batched(corpus, _ROWS_A_TASK)):
            for folded, found in batch:
                for name in found:
                    rows_with.setdefault(name, array("q")).append(len(hashes))
                hashes.append(hash(folded))
                sentences.append(folded)
        _, first_rows, sentence_of_row = np.unique(hashes, return_index=True, return_inverse=True)

        def samples() -> Iterator[_Sample]:
            for name, all_rows in rows_with.items():
                rows = [*dict.fromkeys(first_rows[sentence_of_row[all_rows]].tolist())]
                if len(rows) > 1:
                    yield _Sample(
                        name, len(rows), [sentences[row] for row in rows[:: len(rows) // _MOST_SENTENCES + 1]]
                    )

        candidates = Spool(chain.from_iterable(in_parallel(_candidates, batched(samples(), _NAMES_A_TASK))))
        wanted = sorted({text for each in candidates for text in each.strings}, key=len)
        distinct = map(sentences.__getitem__, np.sort(first_rows).data)
        texts = map("\n".join, batched(distinct, _CHARACTERS_A_TASK, len))
        counts = sum(in_parallel(partial(_count, _hashes_by_length(wanted)), texts), np.zeros(len(wanted), np.int64))
    frequencies = dict(zip(wanted, counts.tolist(), strict=True))
    return {each.name: _strongest(each, frequencies) for each in candidates}


class _Sample(NamedTuple):
    """Some of the `total` Chinese sentences whose English has a name."""

    name: str
    total: int
    sentences: list[str]


class _Candidates(NamedTuple):
    """The strings that a sample's sentences share, each with its count and its independence."""

    name: str
    total: int
    sampled: int
    strings: dict[str, tuple[int, float]]


def _index(names: Iterable[str]) -> _Index:
    index: _Index = {}
    for name in set(names):
        if words := tuple(WORD.findall(name)):
            index.setdefault(words[0], {}).setdefault(len(words), {}).setdefault(words, []).append(name)
    return index


def _names_by_pair(by_first_word: _Index, pairs: list[tuple[str, str]]) -> list[tuple[str, list[str]]]:
    """Return each pair's folded Chinese, and the names in its English."""

    def names_in(words: list[str]) -> list[str]:
        return [
            name
            for at, word in enumerate(words)
            if word in by_first_word
            for length, listed in by_first_word[word].items()
            for name in listed.get(tuple(words[at : at + length]), ())
        ]

    return [(fold(unsegmented(zh)), names_in(WORD.findall(en))) for en, zh in pairs]


def _candidates(samples: list[_Sample]) -> list[_Candidates]:
    return [_Candidates(name, total, len(sentences), _shared_strings(sentences)) for name, total, sentences in samples]


def _shared_strings(sentences: list[str]) -> dict[str, tuple[int, float]]:
    """Return the count and independence of the strings that are in two sentences or more, and in a fifth of them.

    As in the Apriori algorithm, only frequent strings are grown by another character.
    """
    counts: dict[str, int] = {}
    least = max(2, len(sentences) / 5)
    characters = Counter(chain.from_iterable(map(set, sentences)))
    common = {piece: count for piece, count in characters.items() if count >= least and piece.isalnum()}
    starts = [[at for at, character in enumerate(sentence) if character in common] for sentence in sentences]
    longer: dict[str, int] = {}  # the count of each string's commonest extension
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
    """Return the rolling hashes of the strings of length 1, of those of length 2, and so on."""
    by_length = []
    for length in range(1, max(map(len, wanted), default=0) + 1):
        strings = [string for string in wanted if len(string) == length]
        hashes = np.zeros(len(strings), np.uint64)
        for column in _codes("".join(strings)).reshape(-1, length).T:
            hashes = hashes * _BASE + column
        by_length.append(hashes)
    return by_length


def _count(wanted: list[NDArray[np.uint64]], text: str) -> NDArray[np.int64]:
    """Return how often the text has each wanted string, found among the sorted hashes of all of that length."""
    codes = _codes(text + "\n" * len(wanted))
    hashes, counts = np.zeros(len(codes), np.uint64), [np.zeros(0, np.int64)]
    for length, sought in enumerate(wanted, 1):
        hashes = hashes[: len(codes) - length + 1] * _BASE + codes[length - 1 :]
        ordered = np.sort(hashes)
        counts.append(np.searchsorted(ordered, sought, "right") - np.searchsorted(ordered, sought, "left"))
    return np.concatenate(counts)


def _codes(text: str) -> NDArray[np.uint64]:
    return np.frombuffer(text.encode("utf-32-le"), np.uint32).astype(np.uint64)


def _strongest(candidates: _Candidates, frequencies: dict[str, int]) -> list[Collocate]:
    found, (_, total, sampled, strings) = [], candidates
    for text, (count, independence) in strings.items():
        given_name = (count - 1) / sampled
        given_string = min((count * total / sampled - 1) / frequencies[text], 1)
        if (association := (given_name * given_string) ** 0.5) > _LEAST_ASSOCIATION:
            found.append(Collocate(text, association, independence))
    return sorted(found, key=lambda each: (-each.association, each.text))[:_KEPT]
