"""`semalign train` and `semalign parse`."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated

import typer

from semalign_core.cli import options, train_amr
from semalign_core.cli.terminal import progress_bar, warn, write_records
from semalign_core.errors import blaming
from semalign_core.formats.corpus import Format
from semalign_core.formats.decoding import read_text
from semalign_core.parse.lines import parse_lines, read_sentences
from semalign_core.parse.models import find_model
from semalign_core.record import AnyRecord

train_app = typer.Typer(no_args_is_help=True, help="Train a parser on a corpus.")
train_app.command("amr")(train_amr.train_amr)
train_app.command()(train_amr.by_aligner)


def parse(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="The folder that `semalign train` wrote.")],
    file: Annotated[Path, typer.Argument(metavar="SENTENCES", help="Text with one sentence a line.")],
    format: options.OutputFormat = None,
    output: options.Output = None,
    encoding: options.Encoding = "utf-8",
) -> None:
    """Write a graph for each line of a file."""
    if output and output.resolve() == file.resolve():
        raise typer.BadParameter(f"{output} holds the sentences; the graphs would replace them", param_hint="--output")
    found = find_model(model)
    format = options.chosen_format(format, output, Format.SBN if found.kind == "drs" else Format.JAMR)
    with blaming(file):
        sentences = read_sentences(read_text(file, encoding))
    parser = found.load()
    with progress_bar("Parsing") as on_progress:
        write_records(_reported(parse_lines(parser, sentences, on_progress), file), format, output)


def _reported(records: Iterable[AnyRecord], file: Path) -> Iterator[AnyRecord]:
    for record in records:
        for problem in record.problems:
            warn(problem.describe(str(file)))
        yield record
