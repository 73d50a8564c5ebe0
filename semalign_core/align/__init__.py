"""Aligners."""

from semalign_core.align.corpus import BATCH_SIZE, Aligner, Proposed, propose, propose_in_batches, rate, with_proposal
from semalign_core.align.methods import (
    HOW_TO_GET_VECTORS,
    SETTINGS_USED,
    THRESHOLD,
    Backend,
    Method,
    Settings,
    aligner_maker,
    make_aligner,
)

__all__ = [
    "BATCH_SIZE",
    "HOW_TO_GET_VECTORS",
    "SETTINGS_USED",
    "THRESHOLD",
    "Aligner",
    "Backend",
    "Method",
    "Proposed",
    "Settings",
    "aligner_maker",
    "make_aligner",
    "propose",
    "propose_in_batches",
    "rate",
    "with_proposal",
]
