"""Words for word alignment, as Wang, Zhang and Bos (2023) cut them: Moses for English, HanLP or jieba for Chinese."""

import html
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any

import rjieba

from semalign_core.errors import SemAlignError
from semalign_core.extras import import_extra
from semalign_core.text.chinese import fold

HANLP_MODEL = "COARSE_ELECTRA_SMALL_ZH"


def unescape(token: str) -> str:
    """Undo Moses's escapes.

    >>> unescape("&apos;s"), unescape("@-@")
    ("'s", '-')
    """
    return "-" if token == "@-@" else html.unescape(token) if token[-1:] == ";" or "&apos;" in token else token


def moses_words(sentence: str) -> tuple[str, ...]:
    return tuple(_moses().tokenize(sentence, escape=False))


def chinese_words(sentences: Sequence[str], segmenter: str, model: str = "") -> list[tuple[str, ...]]:
    """Cut sentences into words. `model` is a HanLP tokeniser, by its name in HanLP or its folder."""
    if segmenter == "hanlp":
        found = _hanlp(model or HANLP_MODEL)(list(sentences)) if sentences else []
        return [tuple(" ".join(words).split()) for words in found]
    # jieba knows simplified characters only, so it cuts a simplified copy.
    return [
        tuple(sentence[start:end] for word, start, end in rjieba.tokenize(fold(sentence)) if word.strip())
        for sentence in sentences
    ]


@cache
def _moses() -> Any:
    from sacremoses import MosesTokenizer

    return MosesTokenizer("en")


@lru_cache(maxsize=1)
def _hanlp(model: str) -> Any:
    hanlp = import_extra("hanlp", "hanlp")
    try:
        return hanlp.load(model, verbose=False)
    except (Exception, SystemExit) as error:  # HanLP raises whatever its downloader or loader did
        cause = " ".join(str(error).split())[:200]
        raise SemAlignError(f"HanLP cannot load {model} ({cause}); choose another model, or jieba") from None
