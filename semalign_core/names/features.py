"""The features that one sentence gives for one name: marks on its characters, and spans that stand out."""

import re
from bisect import bisect
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import rjieba
from rapidfuzz.distance import Indel

from semalign_core.names.cooccurrence import Companion
from semalign_core.names.lexicon import Meaning, key, lexicon, stems, word_stems
from semalign_core.names.mentions import KNOWLEDGE, WORD, Mention, endings, find_words, optional_endings
from semalign_core.text.chinese import fold

_ROMAJI = re.compile(r"(?=.{3,20}$)(?:(?:[kgnhbpmr]y?|s?sh|t?ch|ts|kk|ss|tt|pp|[sztdfjwy])?[aiueo]|n(?![aiueoy]))++")
_LONG_VOWEL = re.compile("(?<=o)(?:[ou]|h(?![aiueoy]))|(?<=u)u")
_VOICED = {"shi": "ji", "tsu": "zu", "fu": "bu", "k": "g", "s": "z", "t": "d", "h": "b"}
# The marks that a character can have. "Own" and "other" characters translate the name and the rest of the English.
OWN, OWN_WORD, OTHER, OTHER_WORD, OTHER_NAME, IN_WORD, IN_OTHER_WORD, IN_OWN_WORD, TITLE, ENDING, OPTIONAL = (
    1 << bit for bit in range(11)
)
# A character's part of speech, by jieba; FIRST is added on the first character of a word.
PROPER, NOUN, VERB, FUNCTION, NUMBER, FIRST = 1, 2, 3, 4, 5, 8
_TAGS = dict.fromkeys(("nr", "nrt", "nrfg", "ns", "nt", "nz", "j"), PROPER)
_TAG_GROUPS = {"n": NOUN, "v": VERB, "m": NUMBER, "q": NUMBER} | dict.fromkeys("upcrdyft", FUNCTION)
_TITLES = re.compile("|".join(KNOWLEDGE["titles"].split()))
_ROMAN, _CHINESE = ("I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX"), "一二三四五六七八九"
_REGNAL = {"X": "十世", "XX": "二十世"} | {
    tens + units: form.format(digit)
    for units, digit in zip(_ROMAN, _CHINESE, strict=True)
    for tens, form in (("", "{}世"), ("X", "十{0}世 十{0}"), ("XX", "二十{}世"))
}
_PARTS = {stem: listed for word, listed in KNOWLEDGE["parts"].items() for stem in stems(word)}
_PRONOUN = re.compile("[他她它]|[这那][里儿个座]")
_ENGLISH_PRONOUN = re.compile(r"\b(?:s?he|hi[ms]|her|its?|the[ym]|their|t?here|this|that|\w+self)\b", re.IGNORECASE)
_QUOTED = re.compile(r"《([^《》]{1,60})》|[“「『‘\"〈]([^“”「」『』‘’\"《》〈〉]{1,60}?)[。，,.]?[”」』’\"〉]")
_LATIN = re.compile(r"[a-z0-9]+(?:[ .'&-]+[a-z0-9]+)*")
_LONGEST_EVERYDAY_WORD = 4
_Analysis = tuple[list[tuple[int, int, Meaning]], bytes, frozenset[str]]
Standout = tuple[int, int, str, float]
STANDOUTS = (
    "listed",
    "listed name",
    "listed within",
    "listed part",
    "other listed name",
    "common word",
    "same letters",
    "like letters",
    "book marks",
    "quoted",
    "both quoted",
    "Japanese reading",
    "companion",
    "whole companion",
)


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


class Clues(NamedTuple):
    marks: list[int]
    tags: bytes
    standouts: list[Standout]


def read_clues(
    mentions: Iterable[Mention], companions: Mapping[str, Iterable[Companion]], know_names: bool = True
) -> list[Clues]:
    """`know_names` is turned off in fitting, to learn what to do with names that the lexicon lacks."""
    analyse = lru_cache(maxsize=1)(_analyse)  # the names of a row come together
    return [_read(m, analyse(m.en, m.folded), companions.get(m.name, ()), know_names) for m in mentions]


def _read(mention: Mention, analysis: _Analysis, companions: Iterable[Companion], know_names: bool) -> Clues:
    text, own, name_key = mention.folded, frozenset(stems(mention.name)), key(mention.name)
    words, tags, sentence_stems = analysis
    other_names = {stem for name in mention.row_names for stem in stems(name)} - own
    others = sentence_stems - own
    marks, standouts = [0] * len(text), list[Standout]()
    for start, end, meaning in words:
        is_long = end - start > 1
        if not is_long and own.isdisjoint(meaning.stems):
            if not others.isdisjoint(meaning.stems):
                marks[start] |= OTHER
            continue
        if meaning.is_name and not know_names:
            continue
        if not own.isdisjoint(meaning.stems):
            mark, inside = (OWN | OWN_WORD if is_long else OWN), IN_OWN_WORD
            standouts += [(start, end, clue, 1.0) for clue in _listing(meaning, own, name_key, is_long)]
        elif not others.isdisjoint(meaning.stems):
            mark, inside = OTHER | OTHER_WORD, IN_WORD | IN_OTHER_WORD
            mark |= 0 if other_names.isdisjoint(meaning.stems) else OTHER_NAME
        else:
            mark, inside = 0, IN_WORD
            is_listed = name_key in meaning.phrases
            clue = "listed" if is_listed else "other listed name" if meaning.is_name else "common word"
            standouts.append((start, end, clue, 1.0))
        marks[start] |= mark
        for at in range(start + 1, end):
            marks[at] |= mark | inside
    for title in _TITLES.finditer(text):
        marks[title.start()] |= TITLE
    _mark_endings(mention, words, marks)
    readings = list(read_as(mention.name, text)) if know_names else []
    standouts += [(start, end, "Japanese reading", 1.0) for start, end in readings if " " not in mention.name]
    for start, end in chain(readings, *(occurrences(part, text) for part in _parts(mention.name))):
        marks[start:end] = [OWN | OWN_WORD] + [OWN | OWN_WORD | IN_OWN_WORD] * (end - start - 1)
    standouts += _latin(mention, marks)
    standouts += _quotations(mention)
    for string, tie, whole in companions:
        for start, end in occurrences(string, text) if string in text else ():
            standouts += [(start, end, "companion", tie), (start, end, "whole companion", tie * whole)]
    return Clues(marks, tags, standouts)


def has_stray_pronoun(mention: Mention) -> bool:
    return bool(_PRONOUN.search(mention.folded)) and not _ENGLISH_PRONOUN.search(mention.en)


def occurrences(string: str, text: str) -> Iterator[tuple[int, int]]:
    start = 0
    while span := find_words(string, text, start):
        yield span
        start = span[1]


def _analyse(en: str, folded: str) -> _Analysis:
    tags = b"".join([_tag_bytes(tag, len(word)) for word, tag in rjieba.tag(folded)])
    english = frozenset(chain.from_iterable(map(word_stems, WORD.findall(en))))
    return lexicon().words_in(folded), tags, english


@lru_cache(maxsize=1000)
def _tag_bytes(tag: str, length: int) -> bytes:
    group = _TAGS.get(tag) or _TAG_GROUPS.get(tag[0], 0)
    return bytes([group | FIRST, *[group] * (length - 1)])


def _listing(meaning: Meaning, own: frozenset[str], name_key: str, is_long: bool) -> Iterator[str]:
    if name_key in meaning.phrases:
        yield from ["listed"] * is_long + ["listed name"] * meaning.is_name
    elif meaning.is_name:
        yield "listed within" if own <= meaning.stems else "listed part"


def _mark_endings(mention: Mention, words: list[tuple[int, int, Meaning]], marks: list[int]) -> None:
    """Mark words for the name's kind. The 城 of 城市, which is an everyday word itself, is none."""
    for mark, listed in ((ENDING, endings("endings").get(mention.kind, ())), (OPTIONAL, optional_endings(mention))):
        for start, end in (span for ending in listed for span in occurrences(ending, mention.folded)):
            near = words[bisect(words, (start - _LONGEST_EVERYDAY_WORD,)) : bisect(words, (start + 1,))]
            longer = [word for word in near if end <= word[1] and word[:2] != (start, end)]
            if not any(marks[at] & OTHER_WORD or key(mention.kind) in meaning.phrases for at, _, meaning in longer):
                marks[start:end] = [old | mark for old in marks[start:end]]


@lru_cache(maxsize=100_000)
def _parts(name: str) -> list[str]:
    listed = [_REGNAL.get(name.rpartition(" ")[2], ""), *(_PARTS.get(stem, "") for stem in stems(name))]
    return " ".join(listed).split() if " " in name else []


def _quotations(mention: Mention) -> Iterator[Standout]:
    for quoted in _QUOTED.finditer(mention.folded):
        span = quoted.span(quoted.lastindex or 0)
        yield *span, "book marks" if quoted[1] else "quoted", 1.0
        before, name, after = mention.en.partition(mention.name)
        if name and before.rstrip().endswith((*"\"“‘'",)) and after.lstrip(" ,.?!").startswith((*"\"”’'",)):
            yield *span, "both quoted", 1.0


def _latin(mention: Mention, marks: list[int]) -> Iterator[Standout]:
    """Find the name, or words of it, written as in the English."""
    name, text = fold(mention.name).strip(), mention.folded
    if not _LATIN.search(text) and name.isascii():
        return
    yield from ((*span, "same letters", 1.0) for span in occurrences(name, text) if span[1] - span[0] == len(name))
    for run in _LATIN.finditer(text):
        if (likeness := Indel.normalized_similarity(name, run[0])) > 0.5:
            yield *run.span(), "like letters", likeness
        for word in WORD.finditer(text, *run.span()):
            mark = OWN | OWN_WORD if find_words(word[0], name) else OTHER | OTHER_WORD
            marks[slice(*word.span())] = [mark] * len(word[0])
