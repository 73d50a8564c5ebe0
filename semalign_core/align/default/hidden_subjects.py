"""Mark a pronoun that no word expresses on the verb whose ending carries it."""

from collections.abc import Iterator

from semalign_core.align.default.search import Search
from semalign_core.align.default.targets import Category, Target
from semalign_core.align.default.tokens import PAUSES
from semalign_core.alignment import Alignment, Kind

_LIKELY_SUBJECTS = (":ARG0", ":domain")
_POSSIBLE_SUBJECTS = (*_LIKELY_SUBJECTS, ":ARG1", ":ARG2")
_REACH = 8


def find_hidden_subjects(search: Search) -> Iterator[Alignment]:
    language = search.tokens.language
    if not language.settings["drops_subjects"]:
        return
    for target in search.targets:
        if target.category is Category.PRONOUN and not search.places[target.index]:
            persons = set(language.pronouns.get(target.key, {}).get("person", "").split())
            verbs = (_finite_verb(predicate, persons, search) for predicate in _predicates(target))
            if (verb := next((verb for verb in verbs if verb is not None), None)) is not None:
                word = search.tokens.sentence.words[verb]
                reason = f"No word expresses {target.label}; the ending of “{word}” carries it"
                confidence = 0.95 if target.role == ":ARG0" else 0.85
                yield Alignment((verb,), frozenset(target.elements), Kind.IMPLICIT, "", confidence, reason)


def _predicates(pronoun: Target) -> Iterator[Target]:
    """Yield what the pronoun may be the subject of: where it is defined, then where it is mentioned."""
    uses = [(pronoun.parent, pronoun.role), *((parent, role) for _, parent, role in pronoun.mentions)]
    uses += [(child, child.role.removesuffix("-of")) for child in pronoun.children if child.role.endswith("-of")]
    for predicate, role in sorted(uses, key=lambda use: use[1] not in _POSSIBLE_SUBJECTS[:3]):
        if predicate and role in _POSSIBLE_SUBJECTS:
            yield predicate.child(":op1") or predicate if predicate.category is Category.COORDINATION else predicate


def _finite_verb(predicate: Target, persons: set[str], search: Search) -> int | None:
    """Find the predicate's own word if it is finite, else the auxiliary or governing verb before it."""
    place = search.places[predicate.index]
    if place is None:
        return None
    words, language = search.tokens.words, search.tokens.language
    auxiliaries, openers = language.words("words", "auxiliaries"), language.words("words", "clause_openers")
    predicates = {p[0]: t.key for t, p in zip(search.targets, search.places, strict=True) if p and t.is_predicate}
    is_bare = not predicate.is_predicate and predicate.key.endswith(search.morphology.affixes("verb_classes"))
    if is_bare:  # a verb written without its sense number
        predicates[place[0]] = predicate.key
    for index in range(place[0], max(place[0] - _REACH, 0) - 1, -1):
        word = words[index]
        is_verb = index in predicates or not auxiliaries.isdisjoint(word.lemmas)
        if is_verb and search.morphology.may_carry(word, predicates.get(index, ""), persons):
            return index
        if word.form in PAUSES or word.form in openers:
            break
    return None
