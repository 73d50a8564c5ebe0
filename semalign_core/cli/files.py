"""Commands from one file to another."""

from typing import Annotated

import typer

from semalign_core.cli.options import CorpusFile, Encoding, LanguageCode, LeamrFiles, Output, OutputFormat
from semalign_core.cli.terminal import Source, write_records
from semalign_core.formats.corpus import Format
from semalign_core.formats.losses import EXPECTED
from semalign_core.text.language import load_language


def align(
    file: CorpusFile,
    lang: LanguageCode,
    format: OutputFormat = Format.JAMR,
    output: Output = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Propose alignments for every record of a file."""
    from semalign_core.align import corpus
    from semalign_core.align.default.aligner import DefaultAligner

    source, aligner = Source(file, encoding, lang), DefaultAligner(load_language(lang))
    with source.progress("Aligning") as on_record:
        holds_layers = format not in (Format.LEAMR, Format.UMR)
        write_records(corpus.align(source, aligner, on_record, keep_gold=holds_layers), format, output, EXPECTED)


def convert(
    file: CorpusFile,
    to: Annotated[Format, typer.Option(case_sensitive=False, help="The format to write.")],
    leamr: LeamrFiles = None,
    output: Output = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Write a file's alignments in another format, and say what that format cannot hold."""
    write_records(Source(file, encoding, leamr_files=leamr), to, output)
