"""Keep a command's output from replacing its own input."""

import os
import sys
from contextlib import suppress
from pathlib import Path

import typer

from semalign_core.formats.decoding import STANDARD_STREAM


def is_same_file(one: Path | None, other: Path | None) -> bool:
    if not one or not other or one == STANDARD_STREAM or (one.exists() and not one.is_file()):  # a device holds nothing
        return False
    return one.samefile(other) if one.exists() and other.exists() else os.path.realpath(one) == os.path.realpath(other)


def is_in_place(file: Path, output: Path | None) -> bool:
    """Return whether the output is the input, be that named or given on standard input."""
    if file == STANDARD_STREAM and output and output.is_file():
        with suppress(OSError, ValueError):
            return os.path.samestat(os.fstat(sys.stdin.fileno()), output.stat())
    return is_same_file(file, output)


def keep_apart(output: Path | None, *others: Path | None) -> None:
    if any(other and output != STANDARD_STREAM and is_in_place(other, output) for other in others):
        raise typer.BadParameter(f"{output} is named twice, and writing it would replace what it holds")
