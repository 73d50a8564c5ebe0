"""Tell a corpus's language from its function words."""

from collections import Counter
from collections.abc import Iterable
from itertools import islice

from semalign_core.errors import SemAlignError
from semalign_core.record import AnyRecord, Record
from semalign_core.text.language import language_codes, load_language
from semalign_core.text.tokeniser import tokenise


def likely_language(records: Iterable[AnyRecord]) -> str:
    """Return a language's code, or ask for it where no language is clearly ahead."""
    text = " ".join(record.sentence.text for record in islice(records, 200) if isinstance(record, Record))[:20_000]
    hits = Counter[str]()
    for language in map(load_language, language_codes()):
        function_words = language.words("words", "function")
        hits[language.code] = sum(word in function_words for word in tokenise(text.lower(), language).words)
    (best, most), (_, second) = hits.most_common(2)
    if most < 2 * second + 2:
        raise SemAlignError("The language cannot be told from these sentences; choose it under Language")
    return best
