"""The `semalign` command. Commands import the slow parts of the library only when they run."""

import gc
import io
import os
import signal
import sys
from typing import Annotated

import typer

from semalign_core.cli import check, corpora, files, names, parse, score, serve, team, train
from semalign_core.errors import SemAlignError
from semalign_core.version import VERSION

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
app.command()(serve.serve)
app.command()(files.align)
app.command()(score.compare)
app.command()(files.convert)
app.command()(check.check)
app.add_typer(check.frames_app, name="frames")
app.command("import")(corpora.import_)
app.command()(corpora.undo_import)
app.command()(corpora.export)
app.command()(team.assign)
app.command()(team.progress)
app.command()(score.agree)
app.add_typer(team.accounts_app, name="accounts")
app.command()(corpora.backup)
app.command()(corpora.restore)
app.add_typer(score.app, name="score")
app.add_typer(names.app, name="names")
parse.train_app.command()(train.aligner)
app.add_typer(parse.train_app, name="train")
app.command()(parse.parse)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"semalign {VERSION}")
        raise typer.Exit


@app.callback()
def _common_options(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Align sentences with their meaning graphs, review the links and save gold."""


def main() -> None:
    gc.set_threshold(50_000)  # a batch of records is long-lived; scanning it often takes a fifth of the time
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # stop workers, and remove unfinished files
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # help may have a character that the locale lacks
    try:
        app(prog_name="semalign")
    except SemAlignError as error:
        print(f"semalign: {error}", file=sys.stderr)
        sys.exit(1)
    except MemoryError:
        print("semalign: There is not enough memory; split the input", file=sys.stderr)
        sys.exit(1)
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
