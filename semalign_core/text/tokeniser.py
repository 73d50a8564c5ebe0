"""Cut a sentence into tokens, cut it again after an edit, and tell a corpus's language from its words."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from itertools import accumulate, islice, pairwise

from rapidfuzz.distance import Levenshtein

from semalign_core.errors import SemAlignError
from semalign_core.model import AnyRecord, Record, Sentence, Token
from semalign_core.text.language import Language, language_codes, load_language

_UNBREAKABLE = r"""(?:https?://|www\.)\S*[\w/] | (?<![\w.+-])[\w.+-]{1,64}@\w[\w.-]*\w | (?:[^\W\d_]\.){2,}
    | \d+(?:[.,:/]\d+)+\w* | [A-Z]{1,2}\$"""
_WORD_OR_MARK = r"\w+(?:[-'’&]\w+)* | \.{2,} | -{2,} | `` | '' | \S"
_ENOUGH = 40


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


def recut(sentence: Sentence, words: list[str]) -> Sentence:
    """Return the same text cut into other tokens. A merged token spans the space, and its word leaves that out.

    >>> recut(Sentence.from_words(["São", "Paulo."]), ["SãoPaulo", "."]).tokens[0]
    Token(text='SãoPaulo', start=0, end=9)
    """
    if "".join(words) != "".join(sentence.words) or not all(words):
        raise SemAlignError("The tokens do not spell the sentence")
    text = sentence.text
    places = [at for token in sentence.tokens for at in range(token.start, token.end) if not text[at].isspace()]
    cuts = accumulate(map(len, words), initial=0)
    spans = [(places[first], places[following - 1] + 1) for first, following in pairwise(cuts)]
    return Sentence(text, tuple(Token("".join(text[start:end].split()), start, end) for start, end in spans))


def retype(sentence: Sentence, text: str, language: Language) -> Sentence:
    """Give the sentence a new text. Tokens that the edit did not touch stay, and the rest is tokenised.

    >>> from semalign_core.text.language import load_language
    >>> retype(Sentence.from_words(["oters", "can't"]), "The otters can't!", load_language("en")).words
    ['The', 'otters', "can't", '!']
    """
    text = " ".join(text.split())
    if text == " ".join(sentence.text.split()):
        return sentence
    is_spaced, kept = "segmenter" not in language.settings, []
    for start, new_start, size in Levenshtein.editops(sentence.text, text).as_matching_blocks():
        end, shift = start + size, new_start - start
        for word, first, last in sentence.tokens:
            touches = (first == start and _joins(text, first + shift)) or (last == end and _joins(text, last + shift))
            if start <= first and last <= end and not (is_spaced and touches):
                kept.append(Token(word, first + shift, last + shift))
    tokens, at = [], 0
    for token in [*kept, Token("", len(text), len(text))]:
        between = tokenise(text[at : token.start], language).tokens
        tokens += [*(Token(word, first + at, last + at) for word, first, last in between), token]
        at = token.end
    return Sentence(text, tuple(tokens[:-1]))


def _joins(text: str, at: int) -> bool:
    return 0 < at < len(text) and text[at - 1 : at + 1].isalnum()


def likely_language(records: Iterable[AnyRecord]) -> str:
    """Return a language's code, or ask for it where no language is clearly ahead."""
    first = list(islice(records, 200))
    text = " ".join(record.sentence.text for record in first if isinstance(record, Record))[:20_000].lower()
    if not text and first[0].problems:
        raise SemAlignError(f"No record can be read. The first, at {first[0].problems[0].describe()}")
    words = {language: tokenise(text, language).words for language in map(load_language, language_codes())}
    claims = {lang.code: [w for w in found if w in lang.words("words", "function")] for lang, found in words.items()}
    if sum(map(len, claims.values())) < _ENOUGH:  # dictionaries take a second each to load
        for language, found in words.items():
            claims[language.code] += (word for word in found if word.isalpha() and _is_known(word, language))
    claimants = Counter(word for claimed in claims.values() for word in set(claimed))
    hits = Counter({code: round(100 * sum(1 / claimants[w] for w in claimed)) for code, claimed in claims.items()})
    (best, most), (_, second), *_ = [*hits.most_common(2), ("", 0), ("", 0)]
    if most <= 1.5 * second:
        raise SemAlignError("The language cannot be told from these sentences; choose it under Language")
    return best


def _is_known(word: str, language: Language) -> bool:
    import simplemma  # here, since every command loads this module

    if dictionary := language.settings.get("lemmatiser"):
        return simplemma.is_known(word, dictionary)
    return "segmenter" in language.settings and word >= "\u3400"
