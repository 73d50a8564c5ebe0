"""The parser's units of text: words, numbers, marks and single Chinese characters."""

import re

from semalign_core.sentence import Token
from semalign_core.text.chinese import HAN, fold

MAX_TOKENS = 120
_WORD = re.compile(r"[0-9]+(?:[.,:][0-9]+)*|[^\W0-9_\u3400-\u9fff]+|\S")


def cut(text: str) -> list[Token]:
    """Cut finely, so that any name is a run of whole tokens.

    >>> [token.text for token in cut("Lena's 水獭, 2:30")]
    ['Lena', "'", 's', '水', '獭', ',', '2:30']
    """
    return [Token(found[0], *found.span()) for found in _WORD.finditer(text)]


def simplified(text: str) -> str:
    """Put Chinese in one script, so that what is learned in either serves both. Offsets stay true."""
    return HAN.sub(lambda found: fold(found[0]), text)


def letters(text: str) -> str:
    """Return what two copies of a sentence share, whatever their case, script, spacing and punctuation."""
    return "".join(filter(str.isalnum, fold(text))) or text
