"""The senses that a lexicon lists: PropBank-style frames with their arguments, or WordNet's synsets."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from itertools import takewhile
from typing import Self

import msgspec

_SENSE = re.compile(r"(.+)[-.]([0-9]{2,3})")
_SYNSET = re.compile(r"(.+)\.[nvar]\.[0-9]+")


class Sense(msgspec.Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    """A frame such as `want-01`, or a synset such as `otter.n.02`. `arguments` pairs each role with its meaning."""

    label: str
    gloss: str
    example: str = ""
    arguments: tuple[tuple[str, str], ...] = ()


class Lexicon:
    """Senses by lemma. Of two with one label the first is kept, with the arguments of both."""

    def __init__(self, senses: Iterable[Sense] = ()) -> None:
        self.near = lru_cache(maxsize=10_000)(self._near)
        self.senses: dict[str, Sense] = {}
        for sense in senses:
            if (first := self.senses.setdefault(sense.label, sense)) is not sense:
                arguments = tuple(sorted((dict(sense.arguments) | dict(first.arguments)).items()))
                self.senses[sense.label] = msgspec.structs.replace(first, arguments=arguments)

    @classmethod
    def from_json(cls, *texts: str) -> Self:
        """Return one lexicon with all that these texts of `to_json` hold."""
        return cls(sense for text in texts for sense in msgspec.json.decode(text, type=list[Sense]))

    def to_json(self) -> str:
        return msgspec.json.encode([self.senses[label] for label in self._labels]).decode()

    def __len__(self) -> int:
        return len(self.senses)

    def __reduce__(self) -> tuple[object, tuple[str]]:
        return self.from_json, (self.to_json(),)  # several times faster than pickling each sense

    @cached_property
    def has_frames(self) -> bool:
        return any(not _SYNSET.fullmatch(label) for label in self.senses)

    @cached_property
    def has_synsets(self) -> bool:
        return any(map(_SYNSET.fullmatch, self.senses))

    def sense(self, concept: str) -> Sense | None:
        """Return the sense that a concept names, be it written `look-up-05`, `look_up.05` or `Look-up-05`."""
        return self.senses.get(concept) or self.senses.get(normal_label(concept))

    def senses_of(self, concept: str) -> list[Sense]:
        """List the frames, or for a synset the synsets of any part of speech, that have a concept's lemma."""
        label = normal_label(concept)
        stem, mark = stem_of(label), "." if _SYNSET.fullmatch(label) else "-"
        return [sense for sense in self.beginning_with(stem + mark) if stem_of(sense.label) == stem]

    def beginning_with(self, start: str) -> Iterator[Sense]:
        """Yield the senses whose labels begin so, in alphabetical order."""
        labels = self._labels
        later = map(labels.__getitem__, range(bisect_left(labels, start), len(labels)))
        return map(self.senses.__getitem__, takewhile(lambda label: label.startswith(start), later))

    def _near(self, concept: str) -> tuple[str, ...]:
        """Return a few senses that a concept may be a slip for: they differ by one letter, or by a swap of two."""
        from rapidfuzz import process
        from rapidfuzz.distance import OSA

        label, labels = normal_label(concept), self._labels
        bounds = (
            (bisect_left(labels, one), bisect_left(labels, f"{one}\U0010ffff")) for one in dict.fromkeys(label[:2])
        )
        alike = [other for first, end in bounds for other in labels[first:end]]  # comparing all takes ten times as long
        return tuple(found for found, *_ in process.extract(label, alike, scorer=OSA.distance, score_cutoff=1, limit=3))

    @cached_property
    def _labels(self) -> list[str]:
        return sorted(self.senses)


NO_LEXICON = Lexicon()


@lru_cache(maxsize=50_000)
def sense_number(concept: str) -> str:
    """Return the number of a frame, or nothing for any other concept."""
    found = _SENSE.fullmatch(concept)
    return found[2] if found and not _SYNSET.fullmatch(concept) else ""


def stem_of(concept: str) -> str:
    """Return a concept without its sense.

    >>> [stem_of(concept) for concept in ("look-up-05", "gör.01", "sea_otter.n.01", "date-entity")]
    ['look-up', 'gör', 'sea_otter', 'date-entity']
    """
    found = _SYNSET.fullmatch(concept) or _SENSE.fullmatch(concept)
    return found[1] if found else concept


def normal_label(concept: str) -> str:
    """Return a concept as a lexicon lists it.

    >>> normal_label("Look_up.05"), normal_label("sea_otter.n.1")
    ('look-up-05', 'sea_otter.n.01')
    """
    concept = unicodedata.normalize("NFC", concept).lower()
    if _SYNSET.fullmatch(concept):
        start, _, number = concept.rpartition(".")
        return f"{start}.{number.zfill(2)}"
    return _SENSE.sub(r"\1-\2", concept).replace("_", "-") if _SENSE.fullmatch(concept) else concept.replace("_", "-")
