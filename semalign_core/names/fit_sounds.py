"""Learn which letters each pinyin initial and final spells, from the names in the lexicon."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from typing import Any

from semalign_core.names.lexicon import lexicon
from semalign_core.names.sound import LONGEST_CHUNK, spelling, units, unseen_score
from semalign_core.text.chinese import fold

_NAME = re.compile(r"[A-Z][a-z]+")
_HAN = re.compile(r"[\u4e00-\u9fff]+")
_ROUNDS = 10
_Step = tuple[str, str]  # a unit, and the chunk that it spells


def fit_sounds(ordinary_text: Iterable[str]) -> dict[str, Any]:
    """Return the contents of `names-sounds.json`, trained by expectation maximisation.

    `ordinary_text` is Chinese without names, to tell which characters are typical of one.
    """
    foreign = sorted({pair for pair in name_pairs() if pair[0] != _pinyin(pair[1])})
    syllables = {_pinyin(character): character for word in sorted(lexicon().names) for character in word}
    pairs = foreign + 2 * [pair for pair in syllables.items() if pair[0]]
    letters = Counter("".join(name for name, _ in pairs))
    unigram = {letter: count / letters.total() for letter, count in letters.items()}
    ratios: dict[_Step, float] = {}

    def ratio(step: _Step) -> float:
        unit, chunk = step
        if ratios:
            return ratios.get(step, math.exp(unseen_score(len(chunk))))
        shared = sum(letter in unit for letter in chunk)
        return float(3**shared * 0.3 ** (len(chunk) - shared) * (1 if chunk else 0.3))

    for _ in range(_ROUNDS):
        counts: dict[_Step, float] = defaultdict(float)
        posteriors = [_add_expected_counts(name, word, ratio, counts) for name, word in pairs]
        totals: dict[str, float] = defaultdict(lambda: 3.0)
        for (unit, _chunk), count in counts.items():
            totals[unit] += count
        ratios = {
            (unit, chunk): (count - 0.6) / totals[unit] / math.prod(unigram[letter] for letter in chunk)
            for (unit, chunk), count in counts.items()
            if count > 0.9
        }
    spells: dict[str, dict[str, float]] = {}
    for (unit, chunk), value in sorted(ratios.items()):
        spells.setdefault(unit, {})[chunk] = round(max(math.log(value), unseen_score(len(chunk))), 1)
    ordinary = Counter(fold("".join(ordinary_text)))
    by_sound = Counter(
        "".join(word for (_, word), posterior in zip(foreign, posteriors, strict=False) if posterior > 0.9)
    )
    any_name = Counter("".join(word for word in lexicon().names if len(word) <= 4))
    return {"spells": spells, "foreign": _log_odds(by_sound, ordinary), "name": _log_odds(any_name, ordinary)}


def name_pairs() -> Iterable[tuple[str, str]]:
    """Yield the English letters and the Chinese of each word of the lexicon's names."""
    for word in lexicon().names:
        for translation in lexicon().translations(word):
            english, chinese = translation.split(), re.sub("(?<=..)[州市县省]$", "", word).split("·")
            for name, part in zip(english, chinese, strict=True) if len(english) == len(chinese) else ():
                if _NAME.fullmatch(name) and _HAN.fullmatch(part):
                    yield spelling(name)[0], part


def _pinyin(word: str) -> str:
    return "".join(unit for character in word for unit in units(character)).replace("-ih", "i").replace("-", "")


def _add_expected_counts(name: str, word: str, ratio: Callable[[_Step], float], counts: dict[_Step, float]) -> float:
    """Add each step's expected count by forward-backward, and return the posterior of a transliteration."""
    sounds = [unit for character in word for unit in units(character)]
    moves = [
        (at, start, end, step, ratio(step))
        for at, unit in enumerate(sounds)
        for start in range(min(at * LONGEST_CHUNK, len(name)) + 1)
        for end in range(start, min(start + LONGEST_CHUNK, len(name)) + 1)
        for step in [(unit, name[start:end])]
    ]
    forward, backward = ([[0.0] * (len(name) + 1) for _ in range(len(sounds) + 1)] for _ in range(2))
    forward[0][0] = backward[-1][-1] = 1.0
    for at, start, end, _, value in moves:
        forward[at + 1][end] += forward[at][start] * value
    total = forward[-1][-1] + 1  # the 1 stands for a name translated by its meaning
    for at, start, end, step, value in reversed(moves):
        backward[at][start] += value * backward[at + 1][end]
        counts[step] += forward[at][start] * value * backward[at + 1][end] / total
    return 1 - 1 / total


def _log_odds(inside: Counter[str], outside: Counter[str]) -> dict[str, str]:
    """Return the characters grouped by their log odds, rounded to halves. One that is rare on both sides scores 0."""
    inside_total, outside_total, floor = inside.total(), outside.total(), 1e-4
    grouped: dict[float, str] = defaultdict(str)
    for character in sorted(filter(_HAN.fullmatch, inside | outside)):
        odds = (inside[character] / inside_total + floor) / (outside[character] / outside_total + floor)
        grouped[round(2 * math.log(odds)) / 2] += character
    return {str(score): characters for score, characters in sorted(grouped.items()) if score}
