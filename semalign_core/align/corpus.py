"""Run any aligner over a corpus."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import islice
from typing import Protocol

from semalign_core.alignment import Layer
from semalign_core.errors import SemAlignError
from semalign_core.record import AnyRecord, Record
from semalign_core.text.language import Language

BATCH_SIZE = 5000  # enough to learn from, and small enough to keep memory flat
OnRecord = Callable[[AnyRecord], None]


class Aligner(Protocol):
    name: str
    language: Language

    def prepare(self, record: Record, /) -> Record:
        """Tokenise the record unless its file gave tokens."""

    def align_batch(self, records: list[Record]) -> Iterable[Layer]:
        """Propose a layer for each prepared record; a method may learn from the batch first."""


def propose(
    records: Iterable[AnyRecord], aligner: Aligner, on_record: OnRecord = lambda _: None
) -> Iterator[tuple[AnyRecord, Layer | None]]:
    """Yield each record, tokenised, with its proposal; a bad record has none."""
    remaining = map(_with_sentence, records)
    while batch := [aligner.prepare(r) if isinstance(r, Record) else r for r in islice(remaining, BATCH_SIZE)]:
        layers = iter(aligner.align_batch([record for record in batch if isinstance(record, Record)]))
        for record in batch:
            on_record(record)
            yield record, next(layers) if isinstance(record, Record) else None


def align(
    records: Iterable[AnyRecord], aligner: Aligner, on_record: OnRecord = lambda _: None, *, keep_gold: bool = True
) -> Iterator[AnyRecord]:
    """Replace each record's alignments with the aligner's. Layers marked gold stay, ahead of the new one.

    Without `keep_gold` they lose that mark, so that a format with room for one layer takes the new one.
    """
    for record, layer in propose(records, aligner, on_record):
        if isinstance(record, Record) and layer:
            yield replace(record, layers=(*(replace(old, gold=keep_gold) for old in record.layers if old.gold), layer))
        else:
            yield record


def _with_sentence(record: AnyRecord) -> AnyRecord:
    if isinstance(record, Record) and not record.sentence.text:
        raise SemAlignError("These DRSs come without their sentences, so there is nothing to align; they can be scored")
    return record
