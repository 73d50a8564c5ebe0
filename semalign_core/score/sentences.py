"""Whether two files have the same sentence, however a parser has tokenised it."""

import html
import re
import unicodedata

from rapidfuzz.distance import Indel, Levenshtein

_ESCAPE = re.compile(r"-[lr][rsc]b-")  # the Penn Treebank's brackets
_UNKNOWN = re.compile(r"<unk>|\[unk\]")
_ANY = "\ufffd"  # stands for what a tokeniser could not write
_ACCENT_OR_APOSTROPHE = re.compile(r"[\u0300-\u036f'’]")
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3041-\u30fa\u3400-\u9fff\U00020000-\U0003134f"
_VOWEL_SIGNS = "\u0900-\u0963\u0966-\u0dff\u3099\u309a"  # which \w leaves out
_WORD = re.compile(rf"[{_UNSPACED}{_ANY}]|(?:[^\W_{_UNSPACED}]|[{_VOWEL_SIGNS}])+")
_LONGEST_CONTRACTION, _MOST_EDITS = 8, 4  # from "won't" to "will not"


def sentence_key(text: str) -> str:
    """Return the letters and digits, without case or accents.

    >>> sentence_key("Lena (São Paulo) doesn't.") == sentence_key("lena -LRB- Sao Paulo -RRB- does n&apos;t .")
    True
    """
    return "".join(_words(text))


def is_same_sentence(one: str, other: str) -> bool:
    """Return whether the two have one key, but for contractions that one spells out and words marked as unknown.

    >>> is_same_sentence("Nada no rio", "nada em o rio"), is_same_sentence("Nada no rio", "Nada no mar")
    (True, False)
    """
    ours, theirs = _words(one), _words(other)
    if "".join(ours) == "".join(theirs):
        return True
    shared = Indel.opcodes(ours, theirs).as_matching_blocks()  # ends with an empty one
    start = other_start = 0
    for end, other_end, size in shared:
        if not _is_respelled(ours[start:end], theirs[other_start:other_end]):
            return False
        start, other_start = end + size, other_end + size
    return len(shared) > 1


def _words(text: str) -> list[str]:
    text = unicodedata.normalize("NFKD", html.unescape(text)).casefold()
    return _WORD.findall(_ACCENT_OR_APOSTROPHE.sub("", _UNKNOWN.sub(_ANY, _ESCAPE.sub(" ", text))))


def _is_respelled(one: list[str], other: list[str]) -> bool:
    fewer, more = sorted((one, other), key=len)
    short, long = "".join(fewer), "".join(more)
    if short == long or {_ANY} in (set(short), set(long)):
        return True
    added = len(more) - len(fewer)
    return (
        0 < added <= 2 * len(fewer)
        and all(character.islower() for character in short + long)
        and len(short) <= len(long)
        and min(map(len, fewer)) <= _LONGEST_CONTRACTION
        and Levenshtein.distance(short, long) <= _MOST_EDITS * min(added, len(fewer))
    )
