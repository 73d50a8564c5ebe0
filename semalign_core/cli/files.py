"""Commands from one file to another."""

from typing import Annotated

import typer

from semalign_core.align import corpus
from semalign_core.align.methods import THRESHOLD, Backend, Method, Settings
from semalign_core.cli import options
from semalign_core.cli.terminal import Source, write_records
from semalign_core.formats.corpus import Format
from semalign_core.formats.losses import EXPECTED
from semalign_core.formats.sbn_writer import for_release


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
    format = options.chosen_format(format, output, source.natural_format)
    with source.progress("Aligning") as on_record:
        holds_layers = format in (Format.JAMR, Format.ISI, Format.JSONL)
        write_records(corpus.align(source, aligner, on_record, keep_gold=holds_layers), format, output, EXPECTED)


def convert(
    file: options.CorpusFile,
    to: options.OutputFormat = None,
    leamr: options.LeamrFiles = None,
    lang: options.ColumnLanguage = "",
    pmb: Annotated[int | None, typer.Option(min=4, max=5, help="Write box indices as this PMB release does.")] = None,
    output: options.Output = None,
    encoding: options.Encoding = "utf-8",
) -> None:
    """Write a file's alignments in another format, and say what that format cannot hold."""
    source = Source(file, encoding, lang, leamr)
    to = options.chosen_format(to, output, source.natural_format)
    write_records((for_release(record, pmb) for record in source) if pmb else source, to, output)
