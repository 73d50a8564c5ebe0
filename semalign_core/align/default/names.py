"""Find a name in the sentence: spelled out, misspelled, shortened, or as its adjective."""

from collections.abc import Iterator
from functools import cache

from babel import Locale
from rapidfuzz.distance import Indel

from semalign_core.align.default.spelling import Evidence, spelling_of
from semalign_core.align.default.tokens import Span, Tokens
from semalign_core.text.language import Language, read_cues
from semalign_core.text.morphology import plain


def find_name(name: str, tokens: Tokens) -> Iterator[tuple[Span, Evidence]]:
    letters = plain(name)
    exact = list(tokens.find_letters(letters))
    yield from ((span, Evidence("name")) for span in exact)
    if exact or not letters:
        return
    aliases = _aliases(tokens.language).get(letters, [])
    for alias in aliases:
        yield from ((span, Evidence("name alias")) for span in tokens.find_phrase(alias))
    parts = name.split()
    yield from _near_spellings(letters, len(parts), tokens)
    initials = {"".join(plain(part)[:1] for part in parts if len(part) > shortest) for shortest in (0, 2, 3)}
    compare = spelling_of(tokens.language).compare
    for index, word in enumerate(tokens.words):
        span, written = (index, index + 1), tokens.sentence.words[index]
        if word.is_function:
            continue
        if len(word.plain) > 1 and word.plain in initials and written.isupper():
            yield span, Evidence("name initials")
        elif len(parts) > 1 and word.form in parts:
            yield span, Evidence("name part")
        else:
            for part in (*parts, *(alias[-1] for alias in aliases)):
                if evidence := compare(part, word.form):
                    yield span, Evidence("name adjective", evidence.details[:3] or (("shared start", 1),))
                    break


def _near_spellings(letters: str, part_count: int, tokens: Tokens) -> Iterator[tuple[Span, Evidence]]:
    best: tuple[float, Span] = (0, (0, 0))
    for start, first in enumerate(tokens.words):
        spelled = ""
        for end in range(start + 1, min(start + part_count + 3, len(tokens.words) + 1) if first.plain else 0):
            spelled += tokens.words[end - 1].plain
            if len(spelled) > 2 * len(letters):
                break
            if (similarity := Indel.normalized_similarity(letters, spelled, score_cutoff=0.65)) > best[0]:
                best = (similarity, (start, end))
    if best[0]:
        yield best[1], Evidence("name misspelled", (("closeness", 10 * (best[0] - 0.75)),))


@cache
def _aliases(language: Language) -> dict[str, list[tuple[str, ...]]]:
    """Map a place's letters to its other names: listed adjectives, and a country's name in this language."""
    aliases: dict[str, list[tuple[str, ...]]] = {}
    for group in language.table("meanings").get("demonyms", []):
        names = [cue.words for cue in read_cues(group)]
        for name in names:
            aliases.setdefault(plain("".join(name)), []).extend(names)
    local = language.locale.territories if language.locale else {}
    for code, english in Locale("en").territories.items():
        if code in local and local[code] != english:
            known = aliases.get(plain(local[code]), [])
            aliases.setdefault(plain(english), []).extend([tuple(local[code].lower().split()), *known])
    return aliases
