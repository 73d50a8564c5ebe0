"""Input files, output, progress and warnings, the same for every command."""

import os
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from rich.cells import cell_len
from rich.console import Console
from rich.progress import Progress

from semalign_core.errors import SemAlignError, blaming
from semalign_core.formats import corpus, leamr
from semalign_core.formats.decoding import read_text
from semalign_core.formats.losses import Loss, describe
from semalign_core.record import AnyRecord


def warn(message: str) -> None:
    print(message, file=sys.stderr)


@contextmanager
def progress_bar(doing: str) -> Iterator[Callable[[int, int], None]]:
    """Show a bar on a terminal; call what this yields with the steps done and their total."""
    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal, redirect_stdout=False) as bar:
        task = bar.add_task(doing, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


class Source:
    """A corpus file that reports its bad records as they are read."""

    def __init__(self, path: Path, encoding: str, language: str = "", leamr_files: list[Path] | None = None) -> None:
        self.path = path
        with blaming(path):
            text = read_text(path, encoding)
            first, self._records = corpus.peek(corpus.read(text, language))
        self.natural_format = corpus.natural_format(first)
        self._lines = text.count("\n") + 1
        if leamr_files:
            entries = []
            for file in leamr_files:
                with blaming(file):
                    entries.append(leamr.read(read_text(file, encoding)))
            self._records = leamr.attach(self._records, entries)

    def __iter__(self) -> Iterator[AnyRecord]:
        for record in self._records:
            for problem in record.problems:
                warn(problem.describe(str(self.path)))
            yield record

    @contextmanager
    def progress(self, doing: str) -> Iterator[Callable[[AnyRecord], None]]:
        """Call what this yields with each finished record."""
        with progress_bar(doing) as update:
            yield lambda record: update(record.line, self._lines)


def aligned_table(rows: list[list[str]]) -> str:
    """Set the first column to the left, and the others to the right."""
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    lines = []
    for row in rows:
        pads = [" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)]
        lines.append("  ".join([row[0] + pads[0], *map(str.__add__, pads[1:], row[1:])]) + "\n")
    return "".join(lines)


def write_records(
    records: Iterable[AnyRecord], to: corpus.Format, output: Path | None, quiet: Iterable[Loss] = ()
) -> None:
    """Write a corpus, and say what the format cannot hold, apart from the `quiet` losses."""
    losses: Counter[Loss] = Counter()
    write_output(corpus.write(records, to, losses), output)
    for loss in quiet:
        del losses[loss]
    for line in describe(losses, to.name):
        warn(line)


def write_output(pieces: Iterable[str], output: Path | None) -> None:
    """Write UTF-8. A file is replaced only once the whole of it has been written."""
    if output is None:
        sys.stdout.buffer.writelines(piece.encode() for piece in pieces)
        sys.stdout.flush()
        return
    is_device = output.exists() and not output.is_file()
    output = output if is_device else output.resolve()
    partial = output if is_device else output.with_name(f".{output.name}.{os.getpid()}.part")
    try:
        with partial.open("w", encoding="utf-8", newline="\n") as file:
            file.writelines(pieces)
        if not is_device:
            partial.replace(output)
    except OSError as error:
        raise SemAlignError(f"Cannot write it: {error.strerror}", file=str(output)) from None
    finally:
        if not is_device and partial.exists():
            partial.unlink()
