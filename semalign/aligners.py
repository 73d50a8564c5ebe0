"""Fit the default aligner to gold."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from semalign.arguments import FileName, loaded
from semalign_core.align import load_convention
from semalign_core.model import AnyRecord
from semalign_core.text import choose_language

if TYPE_CHECKING:
    from semalign_core.align.default.learner import Training


def train_aligner(records: Iterable[AnyRecord], lang: str | Path, *, convention: FileName = "") -> "Training":
    """Fit a `model` for `align` to the records' links, and give its cross-validated `f1` beside the `untrained_f1`.

    The `convention` is a shipped one's name or a TOML file, and by default the one that the links follow.
    """
    from semalign_core.align.default.learner import train

    return train(loaded(records), choose_language(lang), load_convention(str(convention)) if convention else None)
