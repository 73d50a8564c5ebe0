"""The files that the `names` commands read."""

from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path

import typer

from semalign_core.cli.terminal import warn
from semalign_core.errors import Problem, SemAlignError, blaming
from semalign_core.formats import name_dictionary, parallel_text
from semalign_core.formats import pairs as pair_files
from semalign_core.formats.decoding import TextFile, read_text
from semalign_core.formats.lines import Piece, Text, with_head
from semalign_core.pair import Pair


def read_pairs(file: Path, encoding: str, *others: Path | None) -> list[Pair]:
    pairs = [piece.read() for piece in split_pairs(TextFile(file, encoding), encoding, *others)]
    with blaming(file):
        pair_files.require_readable(pairs)
    return pairs


def split_pairs(file: TextFile, encoding: str, *others: Path | None) -> Iterator[Piece[Pair]]:
    """Cut a table into rows, or with `others` the English text, the Chinese text and their files of DRSs."""
    if not any(others):
        with blaming(file.path):
            yield from pair_files.split_pairs(filled(file))
    elif others[1]:
        from semalign_core.names.text_files import split_text_files

        beside = (filled(TextFile(path, encoding)) if path else "" for path in others)
        yield from split_text_files(filled(file), *beside)
    else:
        raise typer.BadParameter("Parallel text files need the English DRSs, named by --sbn")


def filled(file: TextFile) -> Text:
    head, text = with_head(file)
    if not head.strip():
        raise SemAlignError("The file is empty", file=str(file.path))
    return text


def read_filled(path: Path | None, encoding: str) -> str:
    text = read_text(path, encoding) if path else ""
    if path and not text.strip():
        raise SemAlignError("The file is empty", file=str(path))
    return text


def iter_parallel(paths: list[Path] | None, encoding: str) -> Iterator[tuple[str, str]]:
    for path in paths or ():
        with blaming(path):
            yield from parallel_text.iter_parallel(filled(TextFile(path, encoding)), partial(_warn_of, path))


def report(pairs: Iterable[Pair], file: Path) -> None:
    for pair in pairs:
        for problem in pair.problems:
            _warn_of(file, problem)


def read_dictionary(path: Path | None, encoding: str) -> Mapping[str, Mapping[str, int]]:
    if not path:
        return {}
    problems: list[Problem] = []
    with blaming(path):
        found = name_dictionary.read_dictionary(filled(TextFile(path, encoding)), problems)
    for problem in problems:
        _warn_of(path, problem)
    return found


def _warn_of(file: Path, problem: Problem) -> None:
    warn(problem.describe(str(file)))
