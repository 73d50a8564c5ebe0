"""A sentence's words, indexed for the searches that the aligner makes."""

from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate

from semalign_core.model import Sentence
from semalign_core.text import Language, morphology_of
from semalign_core.text.numbers import Number, find_numbers

Span = tuple[int, int]
PAUSES = frozenset(",;:.!?，；：。！？、…") | {"...", "--", "—"}
SEPARATORS = frozenset(",;，；、")


class Tokens:
    """A sentence's words with their lemmas, numbers and pauses."""

    def __init__(self, sentence: Sentence, language: Language) -> None:
        self.sentence, self.language = sentence, language
        self.words = list(map(morphology_of(language).word, sentence.words))
        self.forms = [word.form for word in self.words]
        self.with_lemma: dict[str, list[int]] = {}
        for index, word in enumerate(self.words):
            for lemma in word.lemmas:
                self.with_lemma.setdefault(lemma, []).append(index)

    def find_phrase(self, phrase: tuple[str, ...]) -> Iterator[Span]:
        """Find words in a row, each in any inflection."""
        for start in self.with_lemma.get(phrase[0], ()):
            end = start + len(phrase)
            if end <= len(self.words) and all(
                phrase[offset] in self.words[start + offset].lemmas for offset in range(1, len(phrase))
            ):
                yield start, end

    def find_letters(self, letters: str) -> Iterator[Span]:
        """Find tokens that spell these letters together, however they are cut or punctuated."""
        text, starts, ends = self._run_together
        at = text.find(letters) if letters else -1
        while at >= 0:
            if at in starts and at + len(letters) in ends:
                yield starts[at], ends[at + len(letters)]
            at = text.find(letters, at + 1)

    def pauses_between(self, one: int, other: int) -> int:
        return abs(self._pauses_before[one] - self._pauses_before[other])

    @cached_property
    def content_words(self) -> list[int]:
        return [index for index, word in enumerate(self.words) if not word.is_function]

    @cached_property
    def shortness(self) -> list[float]:
        """How far each word falls short of the mean length, from 0 to 1. Function words do, in any script."""
        lengths = [len(word.plain) for word in self.words]
        mean = max(sum(lengths), 1) / max(len(lengths) - lengths.count(0), 1)
        return [max(1 - length / mean, 0) for length in lengths]

    @cached_property
    def numbers(self) -> list[Number]:
        return find_numbers(self.forms, self.language)

    @cached_property
    def _pauses_before(self) -> list[int]:
        return list(accumulate((form in PAUSES for form in self.forms), initial=0))

    @cached_property
    def _run_together(self) -> tuple[str, dict[int, int], dict[int, int]]:
        starts, ends, length = {}, {}, 0
        for index, word in enumerate(self.words):
            if word.plain:
                starts[length] = index
                length += len(word.plain)
                ends[length] = index + 1
        return "".join([word.plain for word in self.words]), starts, ends
