"""Fragments of graphs, and the patterns that make them for words never seen."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from babel.numbers import get_decimal_symbol

from semalign_core.parse.amr.words import Word, opens_sentence
from semalign_core.text import Language
from semalign_core.text.numbers import Number, find_numbers

_SENSE = re.compile(r"(?<=[^\W\d])-\d{2,3}$")
_LONGEST_NAME = 5
# No label in PENMAN has a bracket outside quotes, so these cannot clash with one.
FORM, LEMMA, VERB, NUMBER, NAME = "(form)", "(lemma)", "(verb)", "(number)", "(name)"
Fillers = dict[str, str]


class Part(NamedTuple):
    """A node under the part numbered `parent`. The first part of a fragment is its top."""

    label: str
    is_constant: bool = False
    parent: int = 0
    role: str = ""


Fragment = tuple[Part, ...]


class Piece(NamedTuple):
    """A span of tokens, its end excluded, and the fragment that it stands for."""

    start: int
    end: int
    fragment: Fragment

    @property
    def top(self) -> Part:
        return self.fragment[0]


def without_sense(label: str) -> str:
    return _SENSE.sub("", label)


def is_frame(label: str) -> bool:
    return without_sense(label) != label


def describe(fragment: Fragment) -> str:
    return ",".join(part.role + part.label for part in fragment)


def as_concept(text: str) -> str:
    """Spell a word so that PENMAN can hold it.

    >>> as_concept("km/h"), as_concept(":)")
    ('km-h', '')
    """
    return re.sub(r'[\s"()/:~#\\]+', "-", text).strip("-") if any(map(str.isalnum, text)) else ""


def find_fillers(words: list[Word], language: Language) -> dict[tuple[int, int], Fillers]:
    """Find what each span could put in a pattern's gap."""
    found: dict[tuple[int, int], Fillers] = {}
    for index, word in enumerate(words):
        spellings = {VERB: word.verb, LEMMA: word.lemma, FORM: word.form}
        found[index, index + 1] = {gap: label for gap, text in spellings.items() if (label := as_concept(text))}
    for number in find_numbers([word.form for word in words], language):
        if number.whole:
            found.setdefault((number.start, number.end), {})[NUMBER] = _in_digits(number, words, language)
    for start, end in _name_spans(words):
        found.setdefault((start, end), {})[NAME] = " ".join(word.text for word in words[start:end])
    return found


def _in_digits(number: Number, words: list[Word], language: Language) -> str:
    form = words[number.start].form
    if number.end == number.start + 1 and form.isascii() and form.isdigit():
        return form.lstrip("0") or "0"  # a float would change a long one
    # Of the two readings of 1,500, the one with a decimal comma comes first.
    value = number.values[0 if language.locale and get_decimal_symbol(language.locale) == "," else -1]
    return f"{Decimal(f'{value:.6g}' if '/' in form else f'{value:.15g}'):f}"


def _name_spans(words: list[Word]) -> Iterator[tuple[int, int]]:
    """Yield the spans that may be names: capitalised runs, or any word in a text without capitals."""
    for start, word in enumerate(words):
        if word.text[0].isalnum() and not word.text[0].islower():
            yield start, start + 1
        is_ordinary = word.is_function or word.verb == word.lemma
        if not word.text[0].isupper() or (is_ordinary and opens_sentence(words, start)):
            continue
        for last in range(start + 1, min(len(words), start + _LONGEST_NAME)):
            if words[last].text[0].isupper() or (words[last].text.isdigit() and not words[last - 1].text.islower()):
                yield start, last + 1
            elif ":poss" not in words[last].cues:
                break


def patterns_of(fragment: Fragment, fillers: Fillers) -> Iterator[tuple[str, Fragment]]:
    """Yield each gap that could stand for what the span spells, with the fragment that has it.

    >>> list(patterns_of((Part("swim-02"),), {LEMMA: "swim", FORM: "swam"}))[0][1][0].label
    '(lemma)-01'
    """
    for gap, text in fillers.items():
        if gap == NAME:
            strings = [part for part in fragment if part.is_constant and part.role.startswith(":op")]
            is_spelled = " ".join(part.label.strip('"') for part in strings).lower() == text.lower()
            if is_spelled and fragment[-len(strings) :] == tuple(strings):
                rest = (p._replace(label="-") if p.role == ":wiki" else p for p in fragment[: -len(strings)])
                yield gap, (*rest, Part(NAME, True, strings[0].parent, ":op"))
            continue
        for index, part in enumerate(fragment):
            if without_sense(part.label) == text and part.is_constant == (gap == NUMBER):
                gapped = part._replace(label=gap + "-01" * is_frame(part.label))
                yield gap, (*fragment[:index], gapped, *fragment[index + 1 :])
                break


def fill(pattern: Fragment, gap: str, text: str) -> Fragment:
    """Return the fragment with its gap filled."""
    if gap == NAME:
        return (*pattern[:-1], *_strings(text.split(), pattern[-1].parent))
    return tuple(p._replace(label=text + p.label[len(gap) :]) if p.label.startswith(gap) else p for p in pattern)


def _strings(words: Sequence[str], parent: int) -> Iterator[Part]:
    for number, word in enumerate(words, 1):
        yield Part('"{}"'.format(re.sub(r'["\\]', r"\\\g<0>", word)), True, parent, f":op{number}")
