"""What decides a training run: its settings, its sentences, and the schedule of its steps."""

import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from semalign_core.errors import SemAlignError
from semalign_core.formats import corpus
from semalign_core.formats.sbn.entries import read_entries
from semalign_core.formats.sbn.writer import text_and_drs
from semalign_core.model import AnyRecord, Record
from semalign_core.parse.drs.phrases import letters

_NO_SENTENCES = "It has no DRS with its sentence; give a layout that has both"
ENCODER = "google-bert/bert-base-multilingual-cased"
EPOCHS = 15
_BATCH = 48
_FEWEST_STEPS = 8  # in an epoch; a small corpus gets smaller batches
_WARM_UP, _COOL_DOWN = 0.04, 0.7
_WITH_SILVER = 0.8  # of the epochs; the last ones are left to gold


class Sample(NamedTuple):
    """A sentence and its SBN, as a training file gives them."""

    id: str
    text: str
    sbn: str


def samples_of(records: Iterable[AnyRecord]) -> list[Sample]:
    samples = [Sample(r.id, *text_and_drs(r)) for r in records if isinstance(r, Record) and r.sentence.text.strip()]
    if not samples:
        raise SemAlignError(_NO_SENTENCES)
    return samples


def every_sentence(text: str, language: str) -> list[Sample]:
    """List a held-out file's sentences in this language and in English, also those whose DRS cannot be read."""
    found = []
    for code in dict.fromkeys((language, "en")):
        samples = [Sample(entry.id, entry.text, "") for entry in read_entries(text, code)]
        if not any(sample.text for sample in samples):  # multi-line SBN has its sentence only in its comments
            samples += [Sample(r.id, r.sentence.text, "") for r in corpus.read(text, code) if isinstance(r, Record)]
        if not any(sample.text for sample in samples):
            raise SemAlignError(_NO_SENTENCES)
        found += samples
    return found


def to_train_on(*given: list[Sample], held_out: list[Sample]) -> tuple[list[Sample], list[Sample], list[Sample], int]:
    """Return what is left of the gold, the silver and the English, and how many sentences were held out."""
    gold, silver, english = kept = [without(samples, held_out) for samples in given]
    # An English twin would give away its sentence's lemmas and senses, as it cannot for a new sentence.
    return gold, silver, without(english, gold), sum(map(len, given)) - sum(map(len, kept))


def without(samples: Iterable[Sample], held_out: Iterable[Sample]) -> list[Sample]:
    """Drop the samples that have the id or the text of a held-out one.

    >>> without([Sample("1", "Otters swim.", ""), Sample("2", "Rain!", "")], [Sample("7", "otters swim", "")])
    [Sample(id='2', text='Rain!', sbn='')]
    """
    held_out = list(held_out)
    # A bare number is a place in one file, and names no sentence in another.
    ids = {sample.id for sample in held_out if sample.id and not sample.id.isdigit()}
    texts = {letters(sample.text) for sample in held_out}
    return [sample for sample in samples if sample.id not in ids and letters(sample.text) not in texts]


@dataclass(frozen=True)
class Settings:
    """The data and options of a training run.

    The parser learns to write as `gold` does. `english` is gold too, for a parser of another language.
    """

    language: str
    gold: Sequence[Sample]
    silver: Sequence[Sample] = ()
    english: Sequence[Sample] = ()
    encoder: str = ENCODER
    epochs: int = EPOCHS
    seed: int = 0


def plan(sizes: Sequence[tuple[int, int]], gold: int, silver: int, epochs: int, seed: int) -> list[list[list[int]]]:
    """List each epoch's batches. `sizes` has the lines and tokens of the gold, then the silver, then the English.

    An epoch has all of the gold, and alternate halves of the rest.
    """
    generator = random.Random(seed)
    others = generator.sample(range(gold, len(sizes)), len(sizes) - gold)
    planned = []
    for epoch in range(epochs):
        half = (at for at in others[epoch % 2 :: 2] if epoch < _WITH_SILVER * epochs or at >= gold + silver)
        # Examples of like size go together, so that little time is spent on padding.
        order = sorted([*range(gold), *half], key=lambda at: (sizes[at][0], sizes[at][1] + 3 * generator.random()))
        size = max(1, min(_BATCH, len(order) // _FEWEST_STEPS))
        batches = [order[start : start + size] for start in range(0, len(order), size)]
        planned.append(generator.sample(batches, len(batches)))
    return planned


def pace(step: int, steps: int) -> float:
    """Return the share of the full learning rate, which rises, holds, and falls to nothing.

    >>> [round(pace(step, 100), 2) for step in (0, 10, 65, 99)]
    [0.25, 1, 0.5, 0.01]
    """
    return min(1, (step + 1) / (_WARM_UP * steps), (steps - step) / (_COOL_DOWN * steps))
