"""Tell a corpus's language from its words."""

from collections import Counter
from collections.abc import Iterable
from itertools import islice

import simplemma

from semalign_core.errors import SemAlignError
from semalign_core.record import AnyRecord, Record
from semalign_core.text.language import language_codes, load_language
from semalign_core.text.tokeniser import tokenise


def likely_language(records: Iterable[AnyRecord]) -> str:
    """Return a language's code, or ask for it where no language is clearly ahead."""
    first = list(islice(records, 200))
    text = " ".join(record.sentence.text for record in first if isinstance(record, Record))[:20_000].lower()
    if not text:
        raise SemAlignError(f"No record can be read. The first, at {first[0].problems[0].describe()}")
    hits = Counter[str]()
    for language in map(load_language, language_codes()):
        function_words, dictionary = language.words("words", "function"), language.settings.get("lemmatiser")
        for word in filter(str.isalpha, tokenise(text, language).words):
            is_known = simplemma.is_known(word, dictionary) if dictionary else word[0] >= "\u3400"  # an ideograph
            hits[language.code] += is_known + (word in function_words)
    (best, most), (_, second), *_ = [*hits.most_common(2), ("", 0), ("", 0)]
    if most <= 1.5 * second:
        raise SemAlignError("The language cannot be told from these sentences; choose it under Language")
    return best
