"""Cut a sentence into tokens."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache

from semalign_core.record import Record
from semalign_core.sentence import Sentence, Token
from semalign_core.text.language import Language

_UNBREAKABLE = r"""(?:https?://|www\.)\S*[\w/] | (?<![\w.+-])[\w.+-]{1,64}@\w[\w.-]*\w | (?:[^\W\d_]\.){2,}
    | \d+(?:[.,:/]\d+)+\w* | [A-Z]{1,2}\$"""
_WORD_OR_MARK = r"\w+(?:[-'’&]\w+)* | \.{2,} | -{2,} | `` | '' | \S"


def tokenise(text: str, language: Language) -> Sentence:
    """Split off punctuation, clitics and contractions, and keep compounds whole.

    >>> from semalign_core.text.language import load_language
    >>> tokenise("Ouvi-la na segunda-feira.", load_language("pt")).words
    ['Ouvi', '-', 'la', 'na', 'segunda-feira', '.']
    """
    if language.settings.get("segmenter") == "jieba":
        import rjieba

        return Sentence(text, tuple(Token(*found) for found in rjieba.tokenize(text) if found[0].strip()))
    pattern, clitics, contraction, whole = _patterns(language)
    tokens = []
    for match in pattern.finditer(text):
        word, start = match[0], match.start()
        if word.isalpha() or match.lastgroup == "unbreakable" or word.lower() in whole:
            tokens.append(Token(word, start, match.end()))
            continue
        for piece in _pieces(word, clitics, contraction):
            tokens.append(Token(piece, start, start + len(piece)))
            start += len(piece)
    return Sentence(text, tuple(tokens))


def with_tokens(record: Record, language: Language) -> Record:
    """Tokenise a record unless its file gave tokens."""
    if record.sentence.tokens:
        return record
    sentence = tokenise(record.sentence.text, language)
    if "segmenter" in language.settings:
        sentence = _cut_out(sentence, {node.label.strip('"').rstrip("-0123456789") for node in record.graph.nodes})
    return replace(record, sentence=sentence)


def _cut_out(sentence: Sentence, concepts: set[str]) -> Sentence:
    """Free the concepts that a segmenter buried in a longer word, as 老 and 猫 in 老猫."""
    buried = sorted((c for c in concepts - set(sentence.words) if not c.isascii()), key=lambda c: (-len(c), c))
    if not buried:
        return sentence
    pattern, tokens = re.compile("({})".format("|".join(map(re.escape, buried)))), []
    for word, start, _ in sentence.tokens:
        for piece in filter(None, [word] if word in concepts else pattern.split(word)):
            tokens.append(Token(piece, start, start := start + len(piece)))
    return Sentence(sentence.text, tuple(tokens))


def _pieces(word: str, clitics: re.Pattern[str], contraction: re.Pattern[str]) -> Iterator[str]:
    if match := clitics.search(word):
        yield word[: match.start()]
        yield from re.findall(r"-|[^-]+", match[0])
    elif match := contraction.search(word):
        yield from (word[: match.start()], match[0])
    else:
        yield word


@cache
def _patterns(language: Language) -> tuple[re.Pattern[str], re.Pattern[str], re.Pattern[str], frozenset[str]]:
    def any_of(name: str) -> str:
        entries = sorted(language.words("tokens", name))
        return "(?:{})".format("|".join(re.escape(entry).replace("'", "['’]") for entry in entries) or "(?!)")

    abbreviation = rf"(?i:{any_of('abbreviations')})\.(?=\s+\S)"
    return (
        re.compile(rf"(?P<unbreakable>{_UNBREAKABLE} | {abbreviation}) | {_WORD_OR_MARK}", re.VERBOSE),
        re.compile(rf"(?<=[^\W\d])(?:-{any_of('clitics')}){{1,2}}(?:-{any_of('after_clitic')})?$", re.IGNORECASE),
        re.compile(rf"(?<=\w){any_of('contractions')}$", re.IGNORECASE),
        language.words("tokens", "whole"),
    )
