"""Find the words for a number, a month or a time of day."""

from collections.abc import Iterator
from fractions import Fraction

from semalign_core.align import amr
from semalign_core.align.default.spelling import Evidence
from semalign_core.align.default.targets import Target
from semalign_core.align.default.tokens import Span, Tokens
from semalign_core.text.language import read_cues
from semalign_core.text.numbers import month_numbers


def find_number(target: Target, tokens: Tokens) -> Iterator[tuple[Span, Evidence]]:
    value = float(Fraction(target.key))
    if target.role == ":month":
        months = month_numbers(tokens.language)
        yield from (((i, i + 1), Evidence("month")) for i, form in enumerate(tokens.forms) if months.get(form) == value)
    short_year = value % 100 if target.role in (":year", ":decade") else value
    tails = tokens.language.words("words", "date_tails")
    for start, end, values, whole in tokens.numbers:
        is_article = end - start == 1 and tokens.words[start].is_function
        if value in values or short_year in values:
            end += target.role in amr.DATE_PARTS and not tails.isdisjoint(tokens.forms[end : end + 1])
            yield (start, end), Evidence("number", (("part of a number", not whole), ("article", is_article)))
        elif whole and not is_article:
            yield (start, end), Evidence("other number")
    if target.role in (":day", ":month", ":year"):
        for index, form in enumerate(tokens.forms):
            parts = form.replace("-", "/").split("/")
            if (
                len(parts) > 1
                and all(part.isdecimal() and len(part) < 5 for part in parts)
                and value in map(float, parts)
            ):
                yield (index, index + 1), Evidence("date")


def find_clock(target: Target, tokens: Tokens, keys: set[str]) -> Iterator[tuple[Span, Evidence]]:
    """Find the hour, with what completes it (*o'clock*) unless that is a concept of its own."""
    hour = int(target.key.partition(":")[0])
    tails = read_cues(tokens.language.table("words").get("clock_tails", ""))
    for start, end, values, _ in tokens.numbers:
        if {hour, hour % 12 or 12, hour or 24} & set(values):
            for cue in tails:
                if tuple(tokens.forms[end : end + len(cue.words)]) == cue.words:
                    end += len(cue.words) * keys.isdisjoint(tokens.words[end + len(cue.words) - 1].lemmas)
            yield (start, end), Evidence("clock")
