"""`semalign train drs`."""

from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console
from rich.progress import Progress

from semalign_core.cli import options
from semalign_core.cli.terminal import Source, warn
from semalign_core.errors import SemAlignError, blaming
from semalign_core.formats.decoding import read_text
from semalign_core.parse.drs import selection
from semalign_core.parse.drs.parser import require_neural
from semalign_core.parse.drs.selection import Sample
from semalign_core.parse.drs.settings import ENCODER, EPOCHS, Settings
from semalign_core.wording import counted


def drs(
    file: Annotated[Path, typer.Argument(metavar="TRAIN", help="Sentences with gold DRSs, in any layout of SBN.")],
    lang: options.LanguageCode,
    output: Annotated[Path, typer.Option("-o", "--output", metavar="MODEL", help="The folder for the model.")],
    silver: Annotated[list[Path] | None, typer.Option(help="More sentences, with automatic DRSs; repeatable.")] = None,
    english: Annotated[
        list[Path] | None, typer.Option(help="English gold, to help another language; repeatable.")
    ] = None,
    dev: Annotated[Path | None, typer.Option(help="Scored after each epoch, and kept out of training.")] = None,
    hold_out: Annotated[
        list[Path] | None, typer.Option(help="Keep these sentences out of training; repeatable.")
    ] = None,
    encoder: options.EncoderName = ENCODER,
    epochs: Annotated[int, typer.Option(min=1, max=1000, help="Passes over TRAIN.")] = EPOCHS,
    seed: Annotated[int, typer.Option(min=0, max=2**32, help="The same seed gives the same model.")] = 0,
    cache: Annotated[
        Path | None, typer.Option(help="Keep the encoder's vectors in this folder, for other runs.")
    ] = None,
    encoding: options.Encoding = "utf-8",
) -> None:
    """Train a DRS parser (neural extra). The same command resumes a run that was stopped."""
    if english and lang == "en":
        raise typer.BadParameter("An English parser takes its gold from TRAIN", param_hint="--english")

    def read(paths: list[Path] | None, language: str) -> list[Sample]:
        return [sample for path in paths or () for sample in _samples(path, encoding, language)]

    given = [read([file], lang), read(silver, lang), read(english, "en")]
    scored = read([dev], lang) if dev else []
    held_out = []
    for path in [*([dev] if dev else []), *(hold_out or ())]:
        with blaming(path):
            held_out += selection.every_sentence(read_text(path, encoding), lang)
    gold, others, helping, removed = selection.to_train_on(*given, held_out=held_out)
    if removed:
        warn(f"Left out {counted(removed, 'sentence')} with the id or the text of a held-out one")
    if not gold:
        raise SemAlignError("No sentence is left to train on")
    require_neural()
    encoder = str(Path(encoder).resolve()) if Path(encoder).is_dir() else encoder
    settings = Settings(lang, gold, others, helping, encoder, epochs, seed)

    from semalign_core.parse.drs.neural.training import Watcher, train

    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Loading", total=None)
        watcher = Watcher(
            warn, lambda doing, done, total: bar.update(task, description=doing, completed=done, total=total)
        )
        try:
            train(settings, output, watcher, scored, cache)
        except KeyboardInterrupt:
            raise SemAlignError("Stopped; the same command resumes from the last checkpoint") from None
    warn(f"Wrote {output}")


def _samples(path: Path, encoding: str, language: str) -> list[Sample]:
    source = Source(path, encoding, language)
    if not source.natural_format.is_drs:
        raise SemAlignError("It has no DRSs; for AMR, use `semalign train amr`", file=str(path))
    with blaming(path):
        return selection.samples_of(source)
