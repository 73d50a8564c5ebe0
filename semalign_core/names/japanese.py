"""Japanese names, which Chinese writes in their own characters and so without their sound."""

import re
from collections.abc import Iterator
from functools import lru_cache

from semalign_core.names.mentions import KNOWLEDGE, WORD
from semalign_core.text.chinese import fold

_ROMAJI = re.compile(r"(?=.{3,20}$)(?:(?:[kgnhbpmr]y?|s?sh|t?ch|ts|kk|ss|tt|pp|[sztdfjwy])?[aiueo]|n(?![aiueoy]))++")
_LONG_VOWEL = re.compile("(?<=o)(?:[ou]|h(?![aiueoy]))|(?<=u)u")
_VOICED = {"shi": "ji", "tsu": "zu", "fu": "bu", "k": "g", "s": "z", "t": "d", "h": "b"}


def _with_voicing(listed: str) -> tuple[str, ...]:
    """Add the forms that readings take inside a name, as ta does in Yamada."""
    plain = listed.split(",")
    voiced = [re.sub(f"^(?:{'|'.join(_VOICED)})", lambda start: _VOICED[start[0]], reading) for reading in plain]
    return tuple(dict.fromkeys(plain + voiced))


_READINGS = {entry[0]: _with_voicing(entry[2:]) for entry in KNOWLEDGE["japanese"].split()}


@lru_cache(maxsize=100_000)
def looks_japanese(name: str) -> bool:
    """Say whether a name's first word is made of Japanese syllables.

    >>> looks_japanese("Shizuoka"), looks_japanese("Oslo")
    (True, False)
    """
    return bool(_ROMAJI.fullmatch(fold(name).partition(" ")[0].replace("'", "")))


def read_as(name: str, folded: str) -> Iterator[tuple[int, int]]:
    """Find the characters that Japanese reads as a word of the name.

    >>> list(read_as("Taro Kinoshita", "木下太郎来了"))
    [(2, 4), (0, 2)]
    """
    for word in _japanese_words(name):
        for start, character in enumerate(folded):
            if word.startswith(_READINGS.get(character, ())) and (end := _end(word, folded, start)):
                yield start, end


@lru_cache(maxsize=100_000)
def _japanese_words(name: str) -> tuple[str, ...]:
    words = [word for word in WORD.findall(fold(name).replace("'", "")) if _ROMAJI.fullmatch(word)]
    return tuple(dict.fromkeys(form for word in words for form in (word, _LONG_VOWEL.sub("", word))))


def _end(letters: str, text: str, at: int) -> int:
    """Give the furthest end of characters from `at` that spell the letters, or 0. A joining no is often unwritten."""
    if not letters:
        return at
    rests = {letters[len(sound) :] for sound in _READINGS.get(text[at : at + 1], ()) if letters.startswith(sound)}
    rests |= {rest[2:] for rest in rests if rest.startswith("no") and rest != "no"}
    return max((_end(rest, text, at + 1) for rest in rests), default=0)
