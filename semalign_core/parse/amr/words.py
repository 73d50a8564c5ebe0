"""What the parser sees of each token, with no tagger."""

from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from semalign_core.text.language import Language
from semalign_core.text.morphology import morphology_of


class Word(NamedTuple):
    text: str
    form: str
    lemma: str
    stem: str
    verb: str  # the infinitive of which this may be a form
    mood: str  # that form: finite, or the ending of a non-finite one
    persons: str  # the subjects that it may carry
    case: str  # of a pronoun
    kind: str  # a rough class; a function word shares one only with its like
    cues: str  # the roles that it may signal
    paradigm: str  # the endings that its lemma takes, which tell adjectives from nouns
    is_function: bool

    @property
    def is_mark(self) -> bool:
        return not any(map(str.isalnum, self.form))


EDGE = Word("<>", "<>", "<>", "<>", "", "", "", "", "<>", "", "", True)  # stands beyond both ends of a sentence


def word_at(words: list[Word], index: int) -> Word:
    return words[index] if 0 <= index < len(words) else EDGE


@lru_cache(maxsize=200_000)
def analyse(text: str, language: Language) -> Word:
    """
    >>> from semalign_core.text.language import load_language
    >>> analyse("Nadávamos", load_language("pt"))[4:7]
    ('nadar', 'finite', 'first_plural')
    """
    morphology = morphology_of(language)
    word = morphology.word(text)
    guesses = [word.lemma, *sorted(word.lemmas), *_regular_infinitives(word.form, language)]
    verb = next((guess for guess in guesses if _is_infinitive(guess, language)), "")
    persons = morphology.persons(word.form, morphology.roots(verb))
    mood = "finite" if verb else ""
    if verb and (word.form == verb or "non_finite" in persons):
        mood, persons = "-" + (verb[-1] if word.form == verb else word.form[len(verb) - 1 :][:1] or verb[-1]), set()
    kind = mood + "?" * (verb != word.lemma) if verb else "number" if word.form.isdigit() else "word"
    case = "/".join(_pronoun_cases(language).get(word.form, ()))
    cues = _role_cues(language).get(word.form, "")
    if word.is_function:  # lemmas confuse these: *no* (in the) becomes *o*
        kind = cues or (word.lemma if morphology.word(word.lemma).is_function else word.form)
    endings = [*(e for e in morphology.affixes("derivation") if len(e) == 1), *morphology.affixes("degree")[:1]]
    paradigm = "/".join(e for e in endings if morphology.word(word.lemma[:-1] + e).lemma == word.lemma)
    spellings = (text, word.form, word.lemma, word.stem, verb)
    return Word(*spellings, mood, "/".join(sorted(persons)), case, kind, cues, paradigm, word.is_function)


def _regular_infinitives(form: str, language: Language) -> Iterator[str]:
    """The lemmatiser gives one lemma, and takes *desenho* for a noun wherever it stands."""
    for cut in range(2, len(form)):
        for ending in sorted(language.words("affixes", "verb_classes")):
            if morphology_of(language).persons(form, (form[:cut],)):
                yield form[:cut] + ending


@lru_cache(maxsize=200_000)
def _is_infinitive(word: str, language: Language) -> bool:
    """Tell *falar* from *lugar* by whether the lemmatiser knows its long non-finite forms."""
    morphology = morphology_of(language)
    if not word.endswith(morphology.affixes("verb_classes")):
        return False
    endings = (e for e in language.words("verb_endings", "non_finite") if len(e) > 3 and e[0] == word[-2])
    return any(word in morphology.word(word[:-2] + ending).lemmas for ending in endings)


@cache
def _role_cues(language: Language) -> dict[str, str]:
    roles: dict[str, str] = {}
    for role, cues in language.cues("relations").items():
        for word in (cue.words[0] for cue in cues if len(cue.words) == 1):
            roles[word] = roles.get(word, "") + role
    return roles


@cache
def _pronoun_cases(language: Language) -> dict[str, list[str]]:
    cases: dict[str, list[str]] = {}
    for case in ("subject", "object", "possessive"):
        for form in {f.lstrip("?") for forms in language.pronouns.values() for f in forms.get(case, "").split()}:
            cases.setdefault(form, []).append(case)
    return cases
