"""For each target, the spans that there is some evidence for."""

from collections.abc import Iterator

from semalign_core.align.default.names import find_name
from semalign_core.align.default.quantities import find_clock, find_number
from semalign_core.align.default.spelling import Evidence, Spelling, spelling_of
from semalign_core.align.default.targets import Category, Target
from semalign_core.align.default.tokens import SEPARATORS, Span, Tokens
from semalign_core.text.morphology import plain

Matches = dict[Span, Evidence]
_SPELLED = (Category.CONCEPT, Category.STRING, Category.COORDINATION)
_ABSTRACT = (Category.FRAME, Category.SILENT)


def find_matches(targets: list[Target], tokens: Tokens) -> list[Matches]:
    spelling = spelling_of(tokens.language)
    found: list[Matches] = []
    for target in targets:
        matches: Matches = {}
        for span, evidence in _candidates(target, targets, tokens, spelling):
            matches.setdefault(span, evidence)
        found.append(matches)
    for target in targets:
        if target.key == "tense" and (verb := target.parent) and verb.is_predicate:
            _leave_to_verb(found[target.index], found[verb.index], len(verb.twins))
    return found


def _leave_to_verb(tense: Matches, verb: Matches, uses: int) -> None:
    """Take from a DRS's tense the words that its verb needs: *is* is an auxiliary only beside another verb."""
    words = [span for span, evidence in verb.items() if evidence.kind in ("same word", "lemma", "cue")]
    for span in words if len(words) <= uses else ():
        tense.pop(span, None)


def _candidates(
    target: Target, targets: list[Target], tokens: Tokens, spelling: Spelling
) -> Iterator[tuple[Span, Evidence]]:
    """Yield the surest kinds of evidence first."""
    category, key = target.category, target.key
    if category is Category.NAME:
        yield from find_name(key, tokens)
    elif category is Category.NUMBER:
        yield from find_number(target, tokens)
    elif category is Category.CLOCK:
        yield from find_clock(target, tokens, {other.key for other in targets})
    else:
        sure = tokens.with_lemma.get(key, []) if category in _SPELLED + _ABSTRACT else []
        for index in sure:
            yield (index, index + 1), spelling.compare(key, tokens.forms[index]) or Evidence("lemma")
        for cue, evidence in spelling.cues.get(key, ()):
            if cue.words[0] in tokens.with_lemma:
                for start, end in tokens.find_phrase(cue.words):
                    # The lemma of every pronoun is another pronoun, so only the form itself counts.
                    if category is not Category.PRONOUN or tokens.forms[start] == cue.words[0]:
                        yield (start, end), evidence
        if category is Category.COORDINATION:
            separators = (index for index, form in enumerate(tokens.forms) if form in SEPARATORS)
            yield from (((index, index + 1), Evidence("separator")) for index in separators)
        elif category in _SPELLED and len(sure) < len(target.twins):
            yield from _respellings(key, tokens, spelling)
        elif category in _ABSTRACT and "-" in key:  # get-rid-of only ends like an abstract concept
            phrases = _inflected_phrase(key.split("-"), tokens, spelling)
            yield from ((span, evidence) for span, evidence in phrases if evidence.kind == "phrase")


def _respellings(key: str, tokens: Tokens, spelling: Spelling) -> Iterator[tuple[Span, Evidence]]:
    letters = plain(key)
    is_phrase = len(letters) < len(key) and not key.isalpha()
    for start, end in tokens.find_letters(letters):
        if is_phrase or end - start > 1:
            yield (start, end), Evidence("phrase")
    if is_phrase:
        yield from _inflected_phrase(key.replace("-", " ").split(), tokens, spelling)
    compare = spelling.compare
    for index, form in enumerate(tokens.forms):
        if evidence := compare(key, form):
            yield (index, index + 1), evidence
        elif "-" in form and len(form) > 3 and any(compare(key, part) for part in form.split("-") if part):
            yield (index, index + 1), Evidence("compound", is_part=True)


def _inflected_phrase(parts: list[str], tokens: Tokens, spelling: Spelling) -> Iterator[tuple[Span, Evidence]]:
    """Find the longest runs of a phrase's words: *putting off*, or *put* alone in *put it out*."""

    def fits(part: str, index: int) -> bool:
        word = tokens.words[index]
        if spelling.morphology.word(part).is_function:
            return (
                part in word.lemmas
                or part == word.stem
                or (word.is_function and len(word.form) < 5 and word.form[0] == part[0])
            )
        evidence = spelling.compare(part, word.form)
        return evidence is not None and dict(evidence.details).get("whole root", evidence.kind != "inside") > 0

    content = [not spelling.morphology.word(part).is_function for part in parts]
    unhyphenated = [index for index, form in enumerate(tokens.forms) if form != "-"]
    for first in range(min(len(parts), 8)):
        for at, start in enumerate(unhyphenated):
            run = []
            for part, index in zip(parts[first:], unhyphenated[at : at + len(parts)], strict=False):
                if not fits(part, index):
                    break
                run.append(index)
            if len(run) == len(parts):
                yield (start, run[-1] + 1), Evidence("phrase")
            elif any(content[first : first + len(run)]):
                details = (("share of the phrase", len(run) / len(parts)), ("head of the phrase", first == 0))
                yield (start, run[-1] + 1), Evidence("part of a phrase", details)
