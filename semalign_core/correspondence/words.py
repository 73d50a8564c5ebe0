"""Find the characters of one version of a sentence in another, however each is cut into tokens."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

from rapidfuzz.distance import OSA, LCSseq

from semalign_core.sentence import Sentence
from semalign_core.text.morphology import plain

_Piece = tuple[range, range]  # old tokens, and the new ones that cover the same characters
_WIDEST_GAP = 8  # tokens; in a longer rewritten stretch, a likeness is chance


def is_respelt(one: str, other: str) -> bool:
    """Tell a mended slip from another word.

    >>> is_respelt("oters", "Otters"), is_respelt("nao", "não"), is_respelt("house", "mouse")
    (True, True, False)
    """
    one, other = plain(one) or one, plain(other) or other
    longest = max(len(one), len(other))
    is_word = longest > 3 and one[:1] == other[:1] and not re.search(r"\d", one + other)
    return one == other or (is_word and OSA.distance(one, other) <= 1 + longest // 9)


class WordMap:
    """Old tokens to new ones. A token that is gone, or could be either of two, maps to nothing."""

    def __init__(self, old: Sentence, new: Sentence) -> None:
        self._pieces = {token: piece for piece in _pieces(old.words, new.words) for token in piece[0]}
        self._new_count = len(new.tokens)

    def has(self, token: int) -> bool:
        return token in self._pieces

    def find(self, tokens: Sequence[int]) -> tuple[int, ...] | None:
        """Return the new tokens that cover just these, if there are such."""
        if not all(self.has(token) and set(self._pieces[token][0]) <= set(tokens) for token in tokens):
            return None
        return tuple(sorted({new for token in tokens for new in self._pieces[token][1]}))

    def carry(self, cells: Sequence[str]) -> list[str]:
        """Carry a row with a cell for each token. A merged token joins its cells; one with none gets `_`."""
        carried = ["_"] * self._new_count
        for old, new in self._pieces.values():
            carried[new[0]] = "+".join(cells[token] for token in old)
        return carried


def _pieces(old: list[str], new: list[str]) -> Iterator[_Piece]:
    # Repeated words can be paired in several ways, so only what both directions agree on counts.
    backwards = {
        (range(len(old) - a.stop, len(old) - a.start), range(len(new) - b.stop, len(new) - b.start))
        for a, b in _in_order([word[::-1] for word in reversed(old)], [word[::-1] for word in reversed(new)])
    }
    found = [piece for piece in _in_order(old, new) if piece in backwards]
    taken_old, taken_new = ({token for piece in found for token in piece[side]} for side in (0, 1))
    yield from found
    in_old, in_new, place = Counter(old), Counter(new), {word: at for at, word in enumerate(new)}
    moved = {word for word in old if in_old[word] == in_new[word] == 1}
    for at, word in enumerate(old):
        if word in moved and at not in taken_old and place[word] not in taken_new:
            yield range(at, at + 1), range(place[word], place[word] + 1)
    ends = [(range(0), range(0)), *found, (range(len(old), 0), range(len(new), 0))]
    for before, after in pairwise(ends):
        gap_old, gap_new = (range(before[side].stop, after[side].start) for side in (0, 1))
        alike = [
            (a, b)
            for a in gap_old[:_WIDEST_GAP]
            for b in gap_new[:_WIDEST_GAP]
            if old[a] not in moved and new[b] not in moved and is_respelt(old[a], new[b])
        ]
        firsts, seconds = Counter(a for a, _ in alike), Counter(b for _, b in alike)
        for a, b in alike:
            is_clear = firsts[a] == seconds[b] == 1 and (old[a] != new[b] or in_old[old[a]] == in_new[new[b]])
            if is_clear and max(len(gap_old), len(gap_new)) <= _WIDEST_GAP:
                yield range(a, a + 1), range(b, b + 1)


def _in_order(old: list[str], new: list[str]) -> Iterator[_Piece]:
    if "".join(old) == "".join(new):
        yield from _recut(old, new, 0, 0)
        return
    at_old = at_new = 0
    for start_old, start_new, size in LCSseq.editops(old, new).as_matching_blocks():
        yield from _recut(old[at_old:start_old], new[at_new:start_new], at_old, at_new)
        at_old, at_new = start_old + size, start_new + size
        yield from _recut(old[start_old:at_old], new[start_new:at_new], start_old, start_new)


def _recut(old: list[str], new: list[str], first_old: int, first_new: int) -> Iterator[_Piece]:
    """Yield the shortest stretches that have the same characters, and a boundary at each end in both versions."""
    starts_old, starts_new = (
        {offset: token for token, offset in enumerate(accumulate(map(len, words), initial=0), first)}
        for words, first in ((old, first_old), (new, first_new))
    )
    for start_old, start_new, size in LCSseq.editops("".join(old), "".join(new)).as_matching_blocks():
        cuts = [
            (starts_old[start_old + step], starts_new[start_new + step])
            for step in range(size + 1)
            if start_old + step in starts_old and start_new + step in starts_new
        ]
        yield from ((range(a, next_a), range(b, next_b)) for (a, b), (next_a, next_b) in pairwise(cuts))
