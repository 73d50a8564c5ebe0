"""The interlinear lines of a UMR sentence: each word's morphemes and glosses, and the translations.

Files lay these lines out by eye, so columns and gaps cannot be trusted. Morphemes are matched with the words by their
letters, and the other lines are cut as the morphemes are.
"""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from rapidfuzz.distance import LCSseq

from semalign_core.model import Record

_BOUNDARIES = ("-", "=")
_MORPHEMES = "morphemes"
_MOST_LETTERS = 5000  # beyond any sentence; matching letters takes their square


class Interlinear(NamedTuple):
    """The lines that have a cell for each word, and those about the whole sentence, each under its name in the file."""

    tiers: dict[str, list[str]]
    free_lines: dict[str, str]

    def cells(self, word: int, *, of_morphemes: bool) -> list[str]:
        """Return a word's cells in the tier of its morphemes, or else in those that gloss or classify it."""
        return [cells[word] for name, cells in self.tiers.items() if (name.lower() == _MORPHEMES) == of_morphemes]


def interlinear(record: Record) -> Interlinear:
    """Return a record's interlinear lines. One that cannot be cut into a cell for each word is kept whole."""
    found, words = Interlinear({}, {}), record.sentence.words
    word_of: list[int] = []  # the word that each morpheme belongs to
    for line in record.umr.glosses.splitlines() if record.umr else ():
        name, _, text = (part.strip() for part in line.partition(":"))
        if not text:
            continue
        morphemes = _morphemes(text)
        if name.lower() == _MORPHEMES:
            word_of = _match_letters(morphemes, words)
        if not re.search("translation|sentence", name, re.I) and (cells := _cells(text, word_of, len(words))):
            found.tiers[name] = cells
        else:
            found.free_lines[name] = " ".join(text.split())
    return found


def _morphemes(text: str) -> list[str]:
    """Cut a line at its spaces. A boundary sign that stands alone goes with the morpheme after it.

    >>> _morphemes("un- do - able")
    ['un-', 'do', '-able']
    """
    return re.sub(r"(?<!\S)([-=]) (?=\w)", r"\1", text).split()


def _match_letters(morphemes: list[str], words: Sequence[str]) -> list[int]:
    """Return the word that has most of each morpheme's letters, or nothing if the line does not spell the words."""
    morpheme_at = [index for index, morpheme in enumerate(morphemes) for _ in morpheme + " "]
    word_at = [index for index, word in enumerate(words) for _ in word + " "]
    if max(len(morpheme_at), len(word_at)) > _MOST_LETTERS:
        return []
    votes = [Counter[int]() for _ in morphemes]
    line = "".join(c if len(c.lower()) > 1 else c.lower() for c in " ".join(morphemes))
    spelled = "".join(c if len(c.lower()) > 1 else c.lower() for c in "\t".join(words))
    for start, word_start, size in LCSseq.editops(line, spelled).as_matching_blocks():
        for offset in range(size):
            votes[morpheme_at[start + offset]][word_at[word_start + offset]] += 1
    if 2 * sum(map(bool, votes)) <= len(votes):
        return []
    word_of = [vote.most_common(1)[0][0] if vote else -1 for vote in votes]
    for index in reversed(range(len(morphemes) - 1)):  # a prefix of a letter or two says little, and follows its stem
        if morphemes[index].endswith(_BOUNDARIES) and len(morphemes[index]) > 1 and votes[index].total() < 3:
            word_of[index] = word_of[index + 1]
    for index, morpheme in enumerate(morphemes):
        is_suffix = morpheme.startswith(_BOUNDARIES) and len(morpheme) > 1
        if word_of[index] < 0 or (is_suffix and index):
            word_of[index] = word_of[index - 1] if index else 0
    return word_of


def _cells(text: str, word_of: list[int], count: int) -> list[str] | None:
    """Cut a line into a cell for each word: as the morphemes are, between bound morphemes, or at wide gaps."""
    parts = _morphemes(text)
    cells: list[list[str]] = [[] for _ in range(count)]
    if len(parts) == len(word_of):
        for part, word in zip(parts, word_of, strict=True):
            cells[word].append(part)
        return list(map(" ".join, cells))
    bound: list[str] = []
    for part in parts:
        if bound and (part.startswith(_BOUNDARIES) or bound[-1].endswith(_BOUNDARIES)):
            bound[-1] += f" {part}"
        else:
            bound.append(part)
    return next((cut for cut in (re.split(r"\s*\t\s*|\s{2,}", text), bound, parts) if len(cut) == count), None)
