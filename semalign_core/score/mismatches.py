"""Evidence that two files do not belong together: sentences that differ, and lines that are shifted."""

import html
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from rapidfuzz.distance import Indel, Levenshtein

_ESCAPE = re.compile(r"-[lr][rsc]b-")  # the Penn Treebank's brackets
_UNKNOWN = re.compile(r"<unk>|\[unk\]")
_ANY = "\ufffd"  # stands for what a tokeniser could not write
_ACCENT_OR_APOSTROPHE = re.compile(r"[\u0300-\u036f'’]")
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3041-\u30fa\u3400-\u9fff\U00020000-\U0003134f"
_VOWEL_SIGNS = "\u0900-\u0963\u0966-\u0dff\u3099\u309a"  # which \w leaves out
_WORD = re.compile(rf"[{_UNSPACED}{_ANY}]|(?:[^\W_{_UNSPACED}]|[{_VOWEL_SIGNS}])+")
_LONGEST_CONTRACTION, _MOST_EDITS = 8, 4  # from "won't" to "will not"
_AMR_CONCEPT = re.compile(r"/\s*([^\s()]+)")
# Evidence adds up over a stretch. A right prediction in the wrong place gives about 1, less the toll.
_TOLL, _GIVE_UP = 0.1, 1.5
_AT_BLANK_END, _AT_BLANK, _ANYWHERE = 0.2, 0.8, 2.5  # what convinces: a blank line is itself a sign
_STRIDE, _LONGEST_STEP = 3, 10


def sentence_key(text: str) -> str:
    """Return the letters and digits, without case or accents.

    >>> sentence_key("Lena (São Paulo) doesn't.") == sentence_key("lena -LRB- Sao Paulo -RRB- does n&apos;t .")
    True
    """
    return "".join(_words(text))


def is_same_sentence(one: str, other: str) -> bool:
    """Return whether the two have one key, but for contractions that one spells out and words marked as unknown.

    >>> is_same_sentence("Nada no rio", "nada em o rio"), is_same_sentence("Nada no rio", "Nada no mar")
    (True, False)
    """
    ours, theirs = _words(one), _words(other)
    if "".join(ours) == "".join(theirs):
        return True
    shared = Indel.opcodes(ours, theirs).as_matching_blocks()  # ends with an empty one
    start = other_start = 0
    for end, other_end, size in shared:
        if not _is_respelled(ours[start:end], theirs[other_start:other_end]):
            return False
        start, other_start = end + size, other_end + size
    return len(shared) > 1


def _words(text: str) -> list[str]:
    text = unicodedata.normalize("NFKD", html.unescape(text)).casefold()
    return _WORD.findall(_ACCENT_OR_APOSTROPHE.sub("", _UNKNOWN.sub(_ANY, _ESCAPE.sub(" ", text))))


def _is_respelled(one: list[str], other: list[str]) -> bool:
    fewer, more = sorted((one, other), key=len)
    short, long = "".join(fewer), "".join(more)
    if short == long or {_ANY} in (set(short), set(long)):
        return True
    added = len(more) - len(fewer)
    return (
        0 < added <= 2 * len(fewer)
        and all(character.islower() for character in short + long)
        and len(short) <= len(long)
        and min(map(len, fewer)) <= _LONGEST_CONTRACTION
        and Levenshtein.distance(short, long) <= _MOST_EDITS * min(added, len(fewer))
    )


class Shift(NamedTuple):
    """From this place on, each prediction answers the gold graph that is `step` further."""

    place: int
    step: int


def find_shift(gold: Sequence[str], pred: Sequence[str], blanks: Sequence[int]) -> Shift | None:
    """Return a shifted stretch of two equally long lists of graphs. `blanks` are the places of empty predictions."""
    sides = _Sides(gold, pred)
    for first, last in _runs(blanks):
        needed = _AT_BLANK_END if last == len(pred) - 1 else _AT_BLANK
        steps = range(1, min(last - first + 1, _LONGEST_STEP) + 1)
        (evidence, place), step = max((sides.walk(first - 1, -1, step), step) for step in steps)
        if evidence >= needed:
            return Shift(place, step)
        (evidence, _), step = max((sides.walk(last + 1, 1, -step), -step) for step in steps)
        if evidence >= needed:
            return Shift(last + 1, step)
    for probe in range(0, len(pred), _STRIDE):
        if sides.similarity(probe, probe) > 0.6:
            continue
        for step in (1, -1):
            if sides.gain(probe, step) > _TOLL:
                before, place = sides.walk(probe, -1, step)
                if before + sides.walk(probe + 1, 1, step)[0] >= _ANYWHERE:
                    return Shift(place, step)
    return None


def place_of_gap(longer: Sequence[str], shorter: Sequence[str]) -> int | None:
    """Return the place at which the shorter list seems to lack graphs, unless that is its end."""
    evidence, place = _Sides(longer, shorter).walk(len(shorter) - 1, -1, len(longer) - len(shorter))
    return place if evidence >= _AT_BLANK_END else None


class _Sides:
    def __init__(self, gold: Sequence[str], pred: Sequence[str]) -> None:
        self._gold, self._pred, self._size = _concepts_at(gold), _concepts_at(pred), len(pred)

    def similarity(self, gold_place: int, pred_place: int) -> float:
        wanted, given = self._gold(gold_place), self._pred(pred_place)
        return 2 * len(wanted & given) / (len(wanted) + len(given) or 1)

    def gain(self, place: int, step: int) -> float:
        """Return how much better a prediction fits `step` further than in its place, or than by chance."""
        rivals = (self.similarity(place + times * step, place) for times in (0, -3, 4))
        return self.similarity(place + step, place) - max(rivals)

    def walk(self, start: int, direction: int, step: int) -> tuple[float, int]:
        """Return the most evidence that a stretch from `start` gives, and its other end."""
        best, total, place = (0.0, start), 0.0, start
        while 0 <= place < self._size and total > best[0] - _GIVE_UP:
            total += self.gain(place, step) - _TOLL
            if total > best[0]:
                best = total, place
            place += direction
        return best


def _concepts_at(graphs: Sequence[str]) -> Callable[[int], set[str]]:
    @lru_cache(maxsize=64)
    def concepts(place: int) -> set[str]:
        graph = graphs[place] if 0 <= place < len(graphs) else ""
        if graph.lstrip().startswith("("):
            return set(_AMR_CONCEPT.findall(graph))
        return {token for token in graph.split() if "." in token or token[0] == '"'}

    return concepts


def _runs(places: Sequence[int]) -> Iterator[tuple[int, int]]:
    for _, run in groupby(enumerate(places), lambda numbered: numbered[1] - numbered[0]):
        found = [place for _, place in run]
        yield found[0], found[-1]
