"""The files that the `names` commands read."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TypeVar

import typer

from semalign_core.cli.terminal import warn
from semalign_core.errors import Problem, SemAlignError, blaming
from semalign_core.formats import name_dictionary
from semalign_core.formats import pairs as pair_files
from semalign_core.formats.decoding import read_text
from semalign_core.pair import Pair

_Read = TypeVar("_Read")


def read_pairs(file: Path, encoding: str, *others: Path | None) -> list[Pair]:
    if not any(others):
        with blaming(file):
            return pair_files.read_pairs(read_filled(file, encoding))
    if not others[1]:
        raise typer.BadParameter("Parallel text files need the English DRSs, named by --sbn")
    return pair_files.read_text_files(*(read_filled(path, encoding) for path in (file, *others)))


def read_filled(path: Path | None, encoding: str) -> str:
    with blaming(path or ""):
        text = read_text(path, encoding) if path else ""
        if path and not text.strip():
            raise SemAlignError("The file is empty")
    return text


def _read_reporting(read: Callable[[str, list[Problem]], _Read], path: Path, encoding: str) -> _Read:
    problems: list[Problem] = []
    with blaming(path):
        found = read(read_filled(path, encoding), problems)
    for problem in problems:
        warn(problem.describe(str(path)))
    return found


def read_parallel(paths: list[Path] | None, encoding: str) -> list[tuple[str, str]]:
    return [pair for path in paths or () for pair in _read_reporting(pair_files.read_parallel, path, encoding)]


def report(pairs: list[Pair], file: Path) -> None:
    for pair in pairs:
        for problem in pair.problems:
            warn(problem.describe(str(file)))


def read_dictionary(path: Path | None, encoding: str) -> Mapping[str, Mapping[str, int]]:
    return _read_reporting(name_dictionary.read_dictionary, path, encoding) if path else {}
