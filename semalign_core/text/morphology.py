"""What can be told about a word from its form."""

import threading
import unicodedata
from functools import cache, lru_cache
from typing import NamedTuple

from semalign_core.text.language import Language

_LEMMATISING = threading.Lock()  # or each thread that comes early unpacks the whole dictionary for itself


class Word(NamedTuple):
    """One word's form, lemmas and stem."""

    form: str  # in lower case
    plain: str  # its letters and digits, without accents
    lemma: str
    lemmas: frozenset[str]  # the form, the lemma, and any other that the language lists
    stem: str
    is_function: bool


def plain(text: str) -> str:
    """Keep letters and digits, in lower case and without accents.

    >>> plain("Pôr-do-Sol")
    'pordosol'
    """
    return "".join(filter(str.isalnum, unicodedata.normalize("NFD", text.lower())))


class Morphology:
    """Lemmas, stems and verb endings of one language, with no download."""

    def __init__(self, language: Language) -> None:
        self.language = language
        self._lemmatiser = language.settings.get("lemmatiser")
        self._function_words = language.words("words", "function")
        self._listed_lemmas: dict[str, set[str]] = {}
        for lemma, forms in language.table("forms").items():
            for form in forms.split():
                self._listed_lemmas.setdefault(form, set()).add(lemma)
        self._persons: dict[str, set[str]] = {}
        for person, endings in language.table("verb_endings").items():
            for ending in endings.split():
                self._persons.setdefault(ending, set()).add(person)
        affixes = language.table("affixes")
        self._verb_classes = tuple(language.words("affixes", "verb_classes"))
        self._root_changes = [change.split(">") for change in affixes.get("root_changes", [])]
        self._affixes = {name: tuple(text.split()) for name, text in affixes.items() if isinstance(text, str)}
        self.word = lru_cache(maxsize=200_000)(self._analyse)

    def affixes(self, name: str) -> tuple[str, ...]:
        return self._affixes.get(name, ())

    def roots(self, infinitive: str) -> tuple[str, ...]:
        """List the spellings of a verb's root; none if this is no infinitive."""
        if len(infinitive) < 4 or not infinitive.endswith(self._verb_classes):
            return ()
        root = infinitive[:-2]
        return (root, *(root.removesuffix(old) + new for old, new in self._root_changes if root.endswith(old)))

    def persons(self, form: str, roots: tuple[str, ...]) -> set[str]:
        """Return the subjects that a regular form of the verb can carry, or `non_finite`."""
        endings = (form[len(root) :] for root in roots if form.startswith(root))
        return {person for ending in endings for person in self._persons.get(ending, ())}

    def may_carry(self, word: Word, verb: str, persons: set[str]) -> bool:
        """Say whether a form of this verb is finite, in one of these persons. An irregular form may be in any."""
        infinitives = [lemma for lemma in word.lemmas if lemma.endswith(self._verb_classes)]
        found = {p for infinitive in (*infinitives, verb) for p in self.persons(word.form, self.roots(infinitive))}
        if "non_finite" in found or word.form in infinitives:
            return False
        if found:
            return not found.isdisjoint(persons)
        return bool(infinitives) and not word.form.endswith(self.affixes("participles"))

    def _analyse(self, text: str) -> Word:
        form = text.lower().replace("’", "'")
        import simplemma  # here, since every command loads this module
        import Stemmer

        letters = plain(form)
        lemma = stem = form
        if letters and self._lemmatiser:
            with _LEMMATISING:
                lemma = simplemma.lemmatize(form, self._lemmatiser).lower()
        if letters and (algorithm := self.language.settings.get("stemmer")):
            stem = plain(Stemmer.Stemmer(algorithm, 0).stemWord(form))  # a stemmer cannot be shared by threads
        lemmas = frozenset({form, lemma, *self._listed_lemmas.get(form, ())})
        return Word(form, letters, lemma, lemmas, stem, form in self._function_words or not letters)


@cache
def morphology_of(language: Language) -> Morphology:
    """Return the language's one `Morphology`, whose caches all sentences share."""
    return Morphology(language)
