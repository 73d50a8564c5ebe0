"""What one sentence says about where a name is: flags on its characters, and features of particular spans.

The evidence comes from the lexicon, jieba's tags, quotation marks, Latin letters and glosses in brackets, Japanese
readings and the name's collocates. `spans` turns it into a feature vector for every candidate span.
"""

import re
from bisect import bisect
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import chain, repeat
from typing import NamedTuple

import rjieba
from rapidfuzz.distance import Indel

from semalign_core.names.contexts import WORD, WORD_LISTS, NameContext, endings, find_words, optional_endings
from semalign_core.names.cooccurrence import Collocate
from semalign_core.names.lexicon import HOMELANDS, Meaning, content_words, initials, key, lexicon, stems, word_stems
from semalign_core.names.sorts import Sort, abbreviation_of, sort_of
from semalign_core.text.chinese import HAN, fold

_ROMAJI = re.compile(r"(?=.{3,20}$)(?:(?:[kgnhbpmr]y?|s?sh|t?ch|ts|kk|ss|tt|pp|[sztdfjwy])?[aiueo]|n(?![aiueoy]))++")
_LONG_VOWEL = re.compile("(?<=o)(?:[ou]|h(?![aiueoy]))|(?<=u)u")
_VOICED = {"shi": "ji", "tsu": "zu", "fu": "bu", "k": "g", "s": "z", "t": "d", "h": "b"}
# The flags that a character can have. OWN characters translate a word of the name, and OTHER ones another English
# word. *_WORD is set where they do so as part of a longer Chinese word, and IN_* after that word's first character.
OWN, OWN_WORD, OTHER, OTHER_WORD, OTHER_NAME, IN_WORD, IN_OTHER_WORD, IN_OWN_WORD, TITLE, ENDING, OPTIONAL = (
    1 << bit for bit in range(11)
)
EXPLAINED = (1 << 11) - 1  # any of those
# HEAD characters are in a word such as 协会, and AKIN ones are common in translations of a word of the name. GLOSSED is
# on the last character before the name in brackets, OTHER_GLOSSED before other Latin words, and IN_GLOSS inside either.
# NEIGHBOUR characters translate an English word next to the name, and LISTED ones the whole name.
HEAD, AKIN, GLOSSED, OTHER_GLOSSED, IN_GLOSS, NEIGHBOUR, LISTED = (1 << bit for bit in range(11, 18))
WORD_BITS = [1 << bit for bit in range(18, 26)]  # which of the name's first words a character translates
# A character's part of speech, by jieba; FIRST is added on the first character of a word.
PROPER, NOUN, VERB, FUNCTION, NUMBER, FIRST = 1, 2, 3, 4, 5, 8
_TAGS = dict.fromkeys(("nr", "nrt", "nrfg", "ns", "nt", "nz", "j"), PROPER)
_TAG_GROUPS = {"n": NOUN, "v": VERB, "m": NUMBER, "q": NUMBER} | dict.fromkeys("upcrdyft", FUNCTION)
_TITLES = re.compile("|".join(WORD_LISTS["titles"].split()))
_ROMAN, _CHINESE = ("I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX"), "一二三四五六七八九"
_REGNAL = {"X": "十世", "XX": "二十世"} | {
    tens + units: form.format(digit)
    for units, digit in zip(_ROMAN, _CHINESE, strict=True)
    for tens, form in (("", "{}世"), ("X", "十{0}世 十{0}"), ("XX", "二十{}世"))
}
_PARTS = {stem: listed for word, listed in WORD_LISTS["parts"].items() for stem in stems(word)}
_PRONOUN = re.compile("[他她它]|[这那][里儿个座]")
_ENGLISH_PRONOUN = re.compile(r"\b(?:s?he|hi[ms]|her|its?|the[ym]|their|t?here|this|that|\w+self)\b", re.IGNORECASE)
_QUOTED = re.compile(r"《([^《》]{1,60})》|[“「『‘\"〈]([^“”「」『』‘’\"《》〈〉]{1,60}?)[。，,.]?[”」』’\"〉]")
_LATIN = re.compile(r"[a-z0-9]+(?:[ .'&-]+[a-z0-9]+)*")
_HEADS = re.compile("|".join(sorted(WORD_LISTS["heads"].split(), key=len, reverse=True)))
_GLOSS = re.compile(
    rf"({HAN.pattern})(?:{_TITLES.pattern})?[》〉”」』’\" ]*"
    rf"[(（\[【] ?(?:\w{{1,6}}[:：] ?)?([a-z][^()（）\[\]【】]{{0,100}})[)）\]】]"
)
_BRACKET = re.compile(r"[(（\[【]")
_LONGEST_EVERYDAY_WORD = 4
_SHORT_SENTENCE = 25
_Word = tuple[int, int, Meaning]  # start, end and meaning of a word of the lexicon
_Analysis = tuple[list[_Word], bytes, frozenset[str]]  # the Chinese words and tags, and the English stems
SpanFeature = tuple[int, int, str, float]  # start, end, one of SPAN_FEATURES, and its value
SPAN_FEATURES = (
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
    "same initials",
    "gloss",
)


class SentenceFeatures(NamedTuple):
    """The `flags` and part-of-speech `tags` of each character, and the features that only some spans have."""

    flags: list[int]
    tags: bytes
    span_features: list[SpanFeature]


def sentence_features(
    contexts: Iterable[NameContext], collocates: Mapping[str, Iterable[Collocate]], know_names: bool = True
) -> list[SentenceFeatures]:
    """Return the features of each name's sentence.

    Training turns `know_names` off, to learn what to do with names that the lexicon lacks.
    """
    analyse = lru_cache(maxsize=1)(_analyse)  # the names of a row come together
    return [_features(m, analyse(m.en, m.folded), collocates.get(m.name, ()), know_names) for m in contexts]


def has_stray_pronoun(context: NameContext) -> bool:
    """Return whether the Chinese has a pronoun and the English none, which in a short sentence may replace the name."""
    is_short = len(context.folded) <= _SHORT_SENTENCE
    return is_short and bool(_PRONOUN.search(context.folded)) and not _ENGLISH_PRONOUN.search(context.en)


@lru_cache(maxsize=100_000)
def looks_japanese(name: str) -> bool:
    """Return whether a name's first word is made of Japanese syllables.

    >>> looks_japanese("Shizuoka"), looks_japanese("Oslo")
    (True, False)
    """
    return bool(_ROMAJI.fullmatch(fold(name).partition(" ")[0].replace("'", "")))


def _features(
    context: NameContext, analysis: _Analysis, collocates: Iterable[Collocate], know_names: bool
) -> SentenceFeatures:
    text, (words, tags, english_stems) = context.folded, analysis
    flags, span_features = _look_up_words(context, words, english_stems, know_names)
    for title in _TITLES.finditer(text):
        flags[title.start()] |= TITLE
    _flag_endings(context, words, flags)
    readings = list(_japanese_readings(context.name, text)) if know_names else []
    span_features += [(start, end, "Japanese reading", 1.0) for start, end in readings if " " not in context.name]
    parts = [(span, bit) for part, bit in _translated_parts(context.name) for span in _occurrences(part, text)]
    for (start, end), bit in chain(((span, 0) for span in readings), parts):
        for at in range(start, end):
            flags[at] &= ~EXPLAINED | IN_OWN_WORD
            flags[at] |= OWN | OWN_WORD | IN_OWN_WORD * (at > start) | bit
    if sort_of(context) != Sort.PERSON:
        _flag_descriptions(context, flags)
    span_features += _latin_features(context, flags)
    span_features += _quotation_features(context)
    for string, association, independence in collocates:
        for start, end in _occurrences(string, text) if string in text else ():
            span_features.append((start, end, "companion", association))
            span_features.append((start, end, "whole companion", association * independence))
    return SentenceFeatures(flags, tags, span_features)


def _look_up_words(
    context: NameContext, words: list[_Word], english_stems: frozenset[str], know_names: bool
) -> tuple[list[int], list[SpanFeature]]:
    """Return the flags and span features that follow from which English words each Chinese word translates."""
    bits, name_key, abbreviation = _word_bits(context.name), key(context.name), abbreviation_of(context.name)
    own, neighbours = frozenset(bits), _neighbours(context)
    other_names = {stem for name in context.row_names for stem in stems(name)} - own
    others = english_stems - own
    flags, span_features = [0] * len(context.folded), list[SpanFeature]()
    for start, end, meaning in words:
        is_long = end - start > 1
        if not is_long and own.isdisjoint(meaning.stems):
            if not others.isdisjoint(meaning.stems):
                flags[start] |= OTHER
            continue
        if meaning.is_name and not know_names:
            continue
        if abbreviation and abbreviation in meaning.initials:
            span_features.append((start, end, "same initials", 1.0))
        if not own.isdisjoint(meaning.stems):
            flag, inside = (OWN | OWN_WORD if is_long else OWN), IN_OWN_WORD
            flag |= sum({bits[stem] for stem in own & meaning.stems})
            flag |= LISTED * (is_long and (name_key in meaning.phrases or _is_short_form(meaning, name_key)))
            span_features += [(start, end, name, 1.0) for name in _lexicon_features(meaning, name_key, is_long)]
        elif not others.isdisjoint(meaning.stems):
            flag, inside = OTHER | OTHER_WORD, IN_WORD | IN_OTHER_WORD
            flag |= 0 if other_names.isdisjoint(meaning.stems) else OTHER_NAME
            flag |= 0 if neighbours.isdisjoint(meaning.stems) else NEIGHBOUR
        else:
            flag, inside = 0, IN_WORD
            is_listed = name_key in meaning.phrases
            feature = "listed" if is_listed else "other listed name" if meaning.is_name else "common word"
            span_features.append((start, end, feature, 1.0))
        flags[start] |= flag
        for at in range(start + 1, end):
            flags[at] |= flag | inside
    return flags, span_features


@lru_cache(maxsize=100_000)
def _word_bits(name: str) -> dict[str, int]:
    """Return the stems that a name's words may be translated under, each with its word's flag if there are several."""
    words = content_words(name)
    bits = zip(words, chain(WORD_BITS, repeat(0)) if len(words) > 1 else repeat(0), strict=False)
    homelands = HOMELANDS if len(words) > 1 else {}
    return {stem: bit for word, bit in bits for stem in stems(f"{word} {homelands.get(word, '')}")}


def _neighbours(context: NameContext) -> set[str]:
    """Return the stems of the two English words on either side of the name."""
    start, end = context.place or (0, 0)
    words = WORD.findall(context.en[max(start - 30, 0) : start])[-2:] + WORD.findall(context.en[end : end + 30])[:2]
    return {stem for word in words for stem in word_stems(word)} if context.place else set()


def _flag_descriptions(context: NameContext, flags: list[int]) -> None:
    """Flag the words that end names of institutions and places, and the characters akin to the name's words."""
    for head in _HEADS.finditer(context.folded):
        for at in range(*head.span()):
            flags[at] |= HEAD
    if sort_of(context) == Sort.DESCRIPTION:
        akin = _akin_characters(context.name)
        for at, character in enumerate(context.folded):
            flags[at] |= AKIN * (character in akin)


@lru_cache(maxsize=10_000)
def _akin_characters(name: str) -> frozenset[str]:
    return frozenset().union(*map(lexicon().characters_of, _word_bits(name)))


def _occurrences(string: str, text: str) -> Iterator[tuple[int, int]]:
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


def _lexicon_features(meaning: Meaning, name_key: str, is_long: bool) -> Iterator[str]:
    """Yield the features of a word that translates the name, or part of it."""
    if name_key in meaning.phrases:
        yield from ["listed"] * is_long + ["listed name"] * meaning.is_name
    elif meaning.is_name:
        yield "listed within" if meaning.stems.issuperset(name_key.split()) else "listed part"


def _is_short_form(meaning: Meaning, name_key: str) -> bool:
    """Return whether a name of several words is part of a listed one, as Manchester United is of its club's."""
    return meaning.is_name and " " in name_key and meaning.stems.issuperset(name_key.split())


def _flag_endings(context: NameContext, words: list[_Word], flags: list[int]) -> None:
    """Flag words for the name's kind. The 城 of 城市, which is an everyday word itself, is not one."""
    for flag, listed in ((ENDING, endings("endings").get(context.kind, ())), (OPTIONAL, optional_endings(context))):
        for start, end in (span for ending in listed for span in _occurrences(ending, context.folded)):
            near = words[bisect(words, (start - _LONGEST_EVERYDAY_WORD,)) : bisect(words, (start + 1,))]
            longer = [word for word in near if end <= word[1] and word[:2] != (start, end)]
            if not any(flags[at] & OTHER_WORD or key(context.kind) in meaning.phrases for at, _, meaning in longer):
                flags[start:end] = [old | flag for old in flags[start:end]]


@lru_cache(maxsize=100_000)
def _translated_parts(name: str) -> list[tuple[str, int]]:
    """Return the Chinese for words of a name that go by meaning, such as the II of a king, with their flags."""
    listed = [(_REGNAL.get(name.rpartition(" ")[2], ""), 0)]
    listed += [(_PARTS.get(stem, ""), bit) for stem, bit in _word_bits(name).items()]
    return [(part, bit) for parts, bit in listed for part in parts.split()] if " " in name else []


def _quotation_features(context: NameContext) -> Iterator[SpanFeature]:
    for quoted in _QUOTED.finditer(context.folded):
        span = quoted.span(quoted.lastindex or 0)
        yield *span, "book marks" if quoted[1] else "quoted", 1.0
        before, name, after = context.en.partition(context.name)
        if name and before.rstrip().endswith((*"\"“‘'",)) and after.lstrip(" ,.?!").startswith((*"\"”’'",)):
            yield *span, "both quoted", 1.0


def _latin_features(context: NameContext, flags: list[int]) -> Iterator[SpanFeature]:
    """Yield the spans where the name is written as in the English, and flag the Latin words.

    In 庫恩（Kühn） the Latin is only a gloss, which shows where the Chinese name ends.
    """
    name, text = fold(context.name).strip(), context.folded
    if not _LATIN.search(text) and name.isascii():
        return
    for gloss in _GLOSS.finditer(text) if _BRACKET.search(text) else ():
        is_own = _is_gloss_of(context.name, gloss[2])
        flags[gloss.start()] |= GLOSSED if is_own else OTHER_GLOSSED
        flags[slice(*gloss.span(2))] = [IN_GLOSS] * len(gloss[2])
        if is_own:
            yield *gloss.span(2), "gloss", 1.0
    for start, end in _occurrences(name, text):
        if end - start == len(name) > 0 and not flags[start] & IN_GLOSS:
            yield start, end, "same letters", 1.0
    for run in _LATIN.finditer(text):
        if flags[run.start()] & IN_GLOSS:
            continue
        if (similarity := Indel.normalized_similarity(name, run[0])) > 0.5:
            yield *run.span(), "like letters", similarity
        for word in WORD.finditer(text, *run.span()):
            flag = OWN | OWN_WORD if find_words(word[0], name) else OTHER | OTHER_WORD
            flags[slice(*word.span())] = [flag | _word_bits(context.name).get(key(word[0]), 0)] * len(word[0])


def _is_gloss_of(name: str, gloss: str) -> bool:
    """Return whether Latin words in brackets are the name, a part of it or its abbreviation, or the reverse.

    >>> _is_gloss_of("Rossi", "valentino rossi"), _is_gloss_of("Bank of Japan", "bank of england")
    (True, False)
    """
    latin = _LATIN.findall(gloss)[0]
    ours, theirs = content_words(name), content_words(latin)
    if set(ours) <= set(theirs) or set(theirs) <= set(ours) or Indel.normalized_similarity(fold(name), latin) > 0.8:
        return True
    return latin == initials(name) or abbreviation_of(name) == "".join(word[0] for word in theirs)


def _japanese_readings(name: str, folded: str) -> Iterator[tuple[int, int]]:
    """Yield the spans that Japanese reads as a word of the name.

    >>> list(_japanese_readings("Taro Kinoshita", "木下太郎来了"))
    [(2, 4), (0, 2)]
    """
    for word in _japanese_words(name):
        for start, character in enumerate(folded):
            if word.startswith(_READINGS.get(character, ())) and (end := _reading_end(word, folded, start)):
                yield start, end


@lru_cache(maxsize=100_000)
def _japanese_words(name: str) -> tuple[str, ...]:
    words = [word for word in WORD.findall(fold(name).replace("'", "")) if _ROMAJI.fullmatch(word)]
    return tuple(dict.fromkeys(form for word in words for form in (word, _LONG_VOWEL.sub("", word))))


def _reading_end(letters: str, text: str, at: int) -> int:
    """Return the furthest end of the characters from `at` that spell the letters, or 0.

    The particle no, as in Kinoshita, is often unwritten.
    """
    if not letters:
        return at
    rests = {letters[len(sound) :] for sound in _READINGS.get(text[at : at + 1], ()) if letters.startswith(sound)}
    rests |= {rest[2:] for rest in rests if rest.startswith("no") and rest != "no"}
    return max((_reading_end(rest, text, at + 1) for rest in rests), default=0)


def _with_voicing(listed: str) -> tuple[str, ...]:
    """Return the listed readings and the forms that they take inside a name, as ta does in Yamada."""
    plain = listed.split(",")
    voiced = [re.sub(f"^(?:{'|'.join(_VOICED)})", lambda start: _VOICED[start[0]], reading) for reading in plain]
    return tuple(dict.fromkeys(plain + voiced))


_READINGS = {entry[0]: _with_voicing(entry[2:]) for entry in WORD_LISTS["japanese"].split()}
