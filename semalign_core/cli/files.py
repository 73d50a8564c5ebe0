"""Commands from one file to another."""

from typing import Annotated

import typer

from semalign_core.align import corpus
from semalign_core.align.methods import THRESHOLD, Backend, Method, Settings
from semalign_core.cli import options
from semalign_core.cli.terminal import Source, write_records
from semalign_core.formats.corpus import Format
from semalign_core.formats.losses import EXPECTED


def align(
    file: options.CorpusFile,
    lang: options.LanguageCode,
    method: options.MethodName = Method.SEMALIGN,
    vectors: options.Vectors = None,
    encoder: options.EncoderName = "",
    threshold: options.Threshold = THRESHOLD,
    lemmatiser: options.Lemmatiser = Backend.SIMPLEMMA,
    format: options.OutputFormat = None,
    output: options.Output = None,
    encoding: options.Encoding = "utf-8",
) -> None:
    """Propose alignments for every record of a file."""
    source = Source(file, encoding, lang)
    aligner = options.chosen_aligner(lang, method, Settings(vectors, encoder, threshold, lemmatiser))
    format = options.chosen_format(format, output)
    with source.progress("Aligning") as on_record:
        holds_layers = format not in (Format.LEAMR, Format.UMR)
        write_records(corpus.align(source, aligner, on_record, keep_gold=holds_layers), format, output, EXPECTED)


def convert(
    file: options.CorpusFile,
    to: Annotated[Format, typer.Option("--to", "--format", case_sensitive=False, help="The format to write.")],
    leamr: options.LeamrFiles = None,
    output: options.Output = None,
    encoding: options.Encoding = "utf-8",
) -> None:
    """Write a file's alignments in another format, and say what that format cannot hold."""
    write_records(Source(file, encoding, leamr_files=leamr), to, output)
