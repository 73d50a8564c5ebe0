"""Run a trained parser."""

from pathlib import Path

from semalign.arguments import FileName
from semalign_core.parse import Parser, find_model


def load_parser(folder: FileName) -> Parser:
    """Load a model that `semalign train` wrote. Its `parse` takes a list of sentences, and returns their records."""
    return find_model(Path(folder)).load()
