"""What decides a training run."""

from collections.abc import Sequence
from dataclasses import dataclass

from semalign_core.parse.drs.selection import Sample

ENCODER = "google-bert/bert-base-multilingual-cased"
EPOCHS = 15


@dataclass(frozen=True)
class Settings:
    """The parser learns to write as `gold` does. `english` is gold too, for a parser of another language."""

    language: str
    gold: Sequence[Sample]
    silver: Sequence[Sample] = ()
    english: Sequence[Sample] = ()
    encoder: str = ENCODER
    epochs: int = EPOCHS
    seed: int = 0
