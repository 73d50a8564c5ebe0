"""`semalign train drs`."""

from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console
from rich.progress import Progress

from semalign_core.cli import options
from semalign_core.cli.terminal import Source, warn
from semalign_core.errors import SemAlignError, blaming
from semalign_core.formats import corpus
from semalign_core.formats.decoding import read_text
from semalign_core.formats.drs_entries import read_entries
from semalign_core.formats.sbn_writer import text_and_drs
from semalign_core.parse.drs.parser import require_neural
from semalign_core.parse.drs.selection import Sample, without
from semalign_core.parse.drs.settings import ENCODER, EPOCHS, Settings
from semalign_core.record import Record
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
    held_out = [*([dev] if dev else []), *(hold_out or ())]
    banned = [s for path in held_out for code in (lang, "en") for s in _every_sentence(path, encoding, code)]
    gold, others, helping = kept = [without(samples, banned) for samples in given]
    if removed := sum(map(len, given)) - sum(map(len, kept)):
        warn(f"Left out {counted(removed, 'sentence')} with the id or the text of a held-out one")
    if not gold:
        raise SemAlignError("No sentence is left to train on")
    helping = without(helping, gold)  # a twin would give away its sentence's lemmas and senses, as no new one can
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
        samples = [Sample(r.id, *text_and_drs(r)) for r in source if isinstance(r, Record) and r.sentence.text.strip()]
        if not samples:
            raise SemAlignError("It has no DRS with its sentence; give a layout that has both")
    return samples


def _every_sentence(path: Path, encoding: str, language: str) -> list[Sample]:
    """List a held-out file's sentences, also those whose DRS cannot be read."""
    with blaming(path):
        text = read_text(path, encoding)
        samples = [Sample(entry.id, entry.text, "") for entry in read_entries(text, language)]
        if not any(sample.text for sample in samples):  # multi-line SBN has its sentence only in its comments
            samples += [Sample(r.id, r.sentence.text, "") for r in corpus.read(text, language) if isinstance(r, Record)]
        if not any(sample.text for sample in samples):
            raise SemAlignError("It has no DRS with its sentence; give a layout that has both")
    return samples
