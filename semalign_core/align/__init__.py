"""Aligners."""

from semalign_core.align.conventions import Convention, convention_names, load_convention
from semalign_core.align.corpus import BATCH_SIZE, Aligner, Proposed, propose, propose_in_batches, rate, with_proposal
from semalign_core.align.default.model import Model
from semalign_core.align.methods import (
    HOW_TO_GET_VECTORS,
    SETTINGS_USED,
    THRESHOLD,
    Backend,
    Method,
    Settings,
    aligner_maker,
    make_aligner,
    recognise_convention,
)

__all__ = [
    "BATCH_SIZE",
    "HOW_TO_GET_VECTORS",
    "SETTINGS_USED",
    "THRESHOLD",
    "Aligner",
    "Backend",
    "Convention",
    "Method",
    "Model",
    "Proposed",
    "Settings",
    "aligner_maker",
    "convention_names",
    "load_convention",
    "make_aligner",
    "propose",
    "propose_in_batches",
    "rate",
    "recognise_convention",
    "with_proposal",
]
