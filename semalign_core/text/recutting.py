"""Change a sentence's text or its tokens, and keep the rest as it is."""

from itertools import accumulate, pairwise

from rapidfuzz.distance import Levenshtein

from semalign_core.errors import SemAlignError
from semalign_core.sentence import Sentence, Token
from semalign_core.text.language import Language
from semalign_core.text.tokeniser import tokenise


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
