"""Tell a corpus's language from its words."""

from collections import Counter
from collections.abc import Iterable
from itertools import islice

import simplemma

from semalign_core.errors import SemAlignError
from semalign_core.record import AnyRecord, Record
from semalign_core.text.language import Language, language_codes, load_language
from semalign_core.text.tokeniser import tokenise

_ENOUGH = 40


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
    if dictionary := language.settings.get("lemmatiser"):
        return simplemma.is_known(word, dictionary)
    return "segmenter" in language.settings and word >= "\u3400"
