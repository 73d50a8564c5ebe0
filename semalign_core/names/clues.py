"""Read one sentence for clues to one name: marks on its characters, and spans that stand out."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import rjieba
from rapidfuzz.distance import Indel

from semalign_core.names.cooccurrence import Companion
from semalign_core.names.lexicon import Meaning, key, lexicon, stems, word_stems
from semalign_core.names.mentions import KNOWLEDGE, WORD, Mention, endings, find_words, optional_endings
from semalign_core.text.chinese import fold

# The marks that a character can have. "Own" and "other" characters translate the name and the rest of the English.
OWN, OWN_WORD, OTHER, OTHER_WORD, OTHER_NAME, IN_WORD, IN_OTHER_WORD, IN_OWN_WORD, TITLE, ENDING, OPTIONAL = (
    1 << bit for bit in range(11)
)
# A character's part of speech, by jieba; FIRST is added on the first character of a word.
PROPER, NOUN, VERB, FUNCTION, NUMBER, FIRST = 1, 2, 3, 4, 5, 8
_TAGS = dict.fromkeys(("nr", "nrt", "nrfg", "ns", "nt", "nz", "j"), PROPER)
_TAG_GROUPS = {"n": NOUN, "v": VERB, "m": NUMBER, "q": NUMBER} | dict.fromkeys("upcrdyft", FUNCTION)
_TITLES = re.compile("|".join(KNOWLEDGE["titles"].split()))
_REGNAL = dict(zip("I II III IV V VI VII VIII IX X".split(), [f"{n}世" for n in "一二三四五六七八九十"], strict=True))
_ROMAJI = re.compile(r"(?=.{3})(?:(?:[kgnhbpmr]y?|s?sh|t?ch|ts|kk|ss|tt|pp|[sztdfjwy])?[aiueo]|n(?![aiueoy]))++")
_PRONOUN = re.compile("[他她它]|[这那][里儿]")
_ENGLISH_PRONOUN = re.compile(r"\b(?:s?he|hi[ms]|her|its?|the[ym]|their|t?here|\w+self)\b", re.IGNORECASE)
_QUOTED = re.compile(r"《([^《》]{1,60})》|[“「『‘\"〈]([^“”「」『』‘’\"《》〈〉]{1,60}?)[。，,.]?[”」』’\"〉]")
_LATIN = re.compile(r"[a-z0-9]+(?:[ .'&-]+[a-z0-9]+)*")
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
    "companion",
    "whole companion",
)


class Clues(NamedTuple):
    marks: list[int]
    tags: bytes
    standouts: list[Standout]


def read_clues(mention: Mention, companions: Iterable[Companion], know_names: bool = True) -> Clues:
    """`know_names` is turned off in fitting, to learn what to do with names that the lexicon lacks."""
    text, own, name_key = mention.folded, frozenset(stems(mention.name)), key(mention.name)
    words, tags, sentence_stems = _analyse(mention.en, text)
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
    for mark, listed in ((ENDING, endings("endings").get(mention.kind, ())), (OPTIONAL, optional_endings(mention))):
        for start, end in (span for ending in listed for span in occurrences(ending, text)):
            marks[start:end] = [old | mark for old in marks[start:end]]
    if numeral := _REGNAL.get(mention.name.rpartition(" ")[2]):
        for start, end in occurrences(numeral, text):
            marks[start:end] = [OWN | OWN_WORD, OWN | OWN_WORD | IN_OWN_WORD]
    standouts += _latin(mention, marks)
    for quoted in _QUOTED.finditer(text):
        standouts.append((*quoted.span(quoted.lastindex or 0), "book marks" if quoted[1] else "quoted", 1.0))
    for string, tie, whole in companions:
        for start, end in occurrences(string, text) if string in text else ():
            standouts += [(start, end, "companion", tie), (start, end, "whole companion", tie * whole)]
    return Clues(marks, tags, standouts)


@lru_cache(maxsize=100_000)
def looks_japanese(name: str) -> bool:
    """Chinese writes such a name in its own characters, and so does not keep its sound.

    >>> looks_japanese("Shizuoka"), looks_japanese("Oslo")
    (True, False)
    """
    return bool(_ROMAJI.fullmatch(fold(name).partition(" ")[0]))


def has_stray_pronoun(mention: Mention) -> bool:
    return bool(_PRONOUN.search(mention.folded)) and not _ENGLISH_PRONOUN.search(mention.en)


def occurrences(string: str, text: str) -> Iterator[tuple[int, int]]:
    start = 0
    while span := find_words(string, text, start):
        yield span
        start = span[1]


@lru_cache(maxsize=4)
def _analyse(en: str, folded: str) -> tuple[list[tuple[int, int, Meaning]], bytes, frozenset[str]]:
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
