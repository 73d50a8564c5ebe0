"""Which of a file's alignments can judge others: those of the highest standing that it has."""

from collections.abc import Sequence
from enum import IntEnum

from semalign_core.alignment import Layer
from semalign_core.record import AnyRecord, Record


class Standing(IntEnum):
    PROPOSAL = 0  # by one of SemAlign's aligners
    UNMARKED = 1
    GOLD = 2

    @staticmethod
    def of(layer: Layer) -> "Standing":
        return Standing.GOLD if layer.gold else Standing.PROPOSAL if layer.is_proposal else Standing.UNMARKED


def has_work(layer: Layer) -> bool:
    """Return whether anyone aligned the record; an unaligned UMR has a layer all the same."""
    return layer.is_proposal or layer.is_peoples_work


def reference_layers(records: Sequence[AnyRecord], least: Standing = Standing.PROPOSAL) -> list[Layer | None]:
    """Return each record's layer, or None where it stands below `least` or below another record's."""
    layers = [record.layer() if isinstance(record, Record) else None for record in records]
    standings = {Standing.of(layer) for layer in layers if layer and has_work(layer)}
    highest = max((standing for standing in standings if standing >= least), default=None)
    return [layer if layer and Standing.of(layer) is highest else None for layer in layers]
