"""Find where two files that should be in step part: from there on, their lines fit their neighbours better.

One line proves little, since a translation may be free. So evidence adds up over lines, and each line that fits its own
partner best takes some away again (Page's cumulative sum).
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain

from semalign_core.names.lexicon import lexicon, stems, word_stems
from semalign_core.names.mentions import WORD
from semalign_core.text.chinese import fold

REACH = 2  # how many lines up and down a partner is looked for
_PROOF, _LEAST_PROOF = 15, 2
_LATIN = re.compile(r"[0-9a-z]+")
_DRS_WORD = re.compile(r'([^\s"]+)\.[nvar]\.\d\d|"([^"]*)"| (\d+)(?!\S)')
_IN_MOST_DRSS = frozenset(stems("time person entity male female"))


@dataclass
class Parting:
    """The `evidence` that two files have been out of step since line `start`. `fits` is about the latest line."""

    start: int = 0
    evidence: int = 0
    fits: bool = False
    weighed: int = 0

    def add(self, number: int, own: int, others: Iterable[int], *, must_share: bool = False) -> None:
        """Weigh how many words a line shares with its partner, and with the partner's neighbours.

        `must_share` says that both lines are too long to have nothing in common.
        """
        best = max(others, default=0)
        self.fits, self.weighed = own > best, self.weighed + 1
        if self.fits:
            self.evidence = max(self.evidence - 2, 0)
        elif best > 1.5 * own or (must_share and not own):
            self.start = self.start if self.evidence else number
            self.evidence += 1

    def is_proved(self, *, at_end: bool = False) -> bool:
        """Say whether the files have parted. At the end of short ones, half of their lines will do."""
        return self.evidence >= (min(_PROOF, max(_LEAST_PROOF, self.weighed / 2)) if at_end else _PROOF)


def english_words(text: str) -> frozenset[str]:
    return frozenset(chain.from_iterable(map(word_stems, WORD.findall(text))))


def chinese_words(text: str) -> frozenset[str]:
    """Return the English words that the Chinese may translate, or has as they are."""
    folded = fold(text)
    meanings = (meaning.stems for _, _, meaning in lexicon().words_in(folded))
    return frozenset(chain(*map(stems, _LATIN.findall(folded)))).union(*meanings)


def drs_words(sbn: str) -> frozenset[str]:
    return frozenset(chain.from_iterable(stems("".join(found)) for found in _DRS_WORD.findall(sbn))) - _IN_MOST_DRSS


@lru_cache(maxsize=100_000)
def are_translations(english: str, chinese: str) -> bool:
    return not english_words(english).isdisjoint(chinese_words(chinese))
