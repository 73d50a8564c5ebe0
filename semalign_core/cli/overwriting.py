"""Keep a command's output from replacing its own input."""

import os
from pathlib import Path

import typer

from semalign_core.formats.decoding import STANDARD_STREAM


def is_same_file(one: Path | None, other: Path | None) -> bool:
    if not one or not other or one == STANDARD_STREAM or (one.exists() and not one.is_file()):  # a device holds nothing
        return False
    return one.samefile(other) if one.exists() and other.exists() else os.path.realpath(one) == os.path.realpath(other)


def keep_apart(output: Path | None, *others: Path | None) -> None:
    if any(is_same_file(output, other) for other in others):
        raise typer.BadParameter(f"{output} is named twice, and writing it would replace what it holds")
