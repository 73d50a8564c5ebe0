"""Which sentences a parser learns from."""

from collections.abc import Iterable
from typing import NamedTuple

from semalign_core.parse.drs.words import letters


class Sample(NamedTuple):
    id: str
    text: str
    sbn: str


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
