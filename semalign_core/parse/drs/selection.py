"""Which sentences a parser learns from."""

from collections.abc import Iterable
from typing import NamedTuple

from semalign_core.errors import SemAlignError
from semalign_core.formats import corpus
from semalign_core.formats.drs_entries import read_entries
from semalign_core.formats.sbn_writer import text_and_drs
from semalign_core.parse.drs.words import letters
from semalign_core.record import AnyRecord, Record

_NO_SENTENCES = "It has no DRS with its sentence; give a layout that has both"


class Sample(NamedTuple):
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
