"""Mark a pronoun that no word expresses on the verb whose ending carries it."""

from collections.abc import Iterator

from semalign_core.align.default.search import Search
from semalign_core.align.default.targets import Category, Target
from semalign_core.align.default.tokens import PAUSES
from semalign_core.alignment import Alignment, Kind

_SUBJECT_ROLES = (":ARG0", ":domain", ":ARG1", ":ARG2")
_REACH = 6


def find_hidden_subjects(search: Search) -> Iterator[Alignment]:
    language = search.tokens.language
    if not language.settings["drops_subjects"]:
        return
    for target in search.targets:
        if target.category is Category.PRONOUN and not search.places[target.index]:
            person = language.settings["pronouns"].get(target.key, {}).get("person", "")
            if (verb := _carrier(target, person, search)) is not None:
                reason = (
                    f"No word expresses {target.label}; the ending of “{search.tokens.sentence.words[verb]}” carries it"
                )
                confidence = 0.9 if target.role == ":ARG0" else 0.75
                yield Alignment((verb,), frozenset(target.elements), Kind.IMPLICIT, "", confidence, reason)


def _carrier(pronoun: Target, person: str, search: Search) -> int | None:
    """Try the predicate that defines the pronoun, then those that mention it."""
    uses = [(pronoun.parent, pronoun.role), *((parent, role) for _, parent, role in pronoun.mentions)]
    for predicate, role in sorted(uses, key=lambda use: use[1] not in (":ARG0", ":domain")):
        if predicate and role in _SUBJECT_ROLES and (verb := _finite_verb(predicate, person, search)) is not None:
            return verb
    return None


def _finite_verb(predicate: Target, person: str, search: Search) -> int | None:
    place = search.places[predicate.index]
    if place is None:
        return None
    if _is_finite(place[0], predicate, person, search):
        return place[0]
    words, language = search.tokens.words, search.tokens.language
    auxiliaries, openers = language.words("words", "auxiliaries"), language.words("words", "clause_openers")
    above = {p[0]: t for t, p in zip(search.targets, search.places, strict=True) if p and t.is_predicate}
    for index in range(place[0] - 1, max(place[0] - _REACH, 0) - 1, -1):
        word = words[index]
        is_verb = index in above or not auxiliaries.isdisjoint(word.lemmas)
        if is_verb and _is_finite(index, above.get(index), person, search):
            return index
        if word.form in PAUSES or (word.form in openers and word.form != "que"):
            break
    return None


def _is_finite(index: int, predicate: Target | None, person: str, search: Search) -> bool:
    morphology, word = search.morphology, search.tokens.words[index]
    infinitives = [lemma for lemma in word.lemmas if lemma.endswith(morphology.affixes("verb_classes"))]
    if predicate and predicate.is_predicate:
        infinitives.append(predicate.key)
    persons = {p for verb in infinitives for p in morphology.persons(word.form, morphology.roots(verb))}
    if "non_finite" in persons or word.form in infinitives:
        return False
    if persons:
        return True
    is_participle = word.form.endswith(("ndo", "to", "ta", "tos", "tas", "do", "da", "dos", "das"))
    return any(verb in word.lemmas for verb in infinitives) and not is_participle
