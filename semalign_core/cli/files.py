"""Commands from one file to another."""

from collections.abc import Iterator
from functools import partial
from typing import Annotated

import typer

from semalign_core.align.corpus import Proposed, with_proposal
from semalign_core.align.methods import THRESHOLD, Backend, Method, Settings
from semalign_core.cli import options
from semalign_core.cli.batches import Written, aligned, reported, write_batches, written
from semalign_core.cli.overwriting import is_same_file, keep_apart
from semalign_core.cli.terminal import Source
from semalign_core.errors import Problem
from semalign_core.formats.corpus import Format
from semalign_core.formats.lines import Piece
from semalign_core.formats.losses import EXPECTED
from semalign_core.formats.sbn_writer import for_release
from semalign_core.parallel import batched, mapped
from semalign_core.record import AnyRecord

_BATCH_SIZE = 1000


def align(
    file: options.CorpusFile,
    lang: options.LanguageCode,
    method: options.MethodName = Method.SEMALIGN,
    vectors: options.Vectors = None,
    encoder: options.EncoderName = "",
    threshold: options.Threshold = THRESHOLD,
    lemmatiser: options.Lemmatiser = Backend.SIMPLEMMA,
    format: options.OutputFormat = None,
    processes: options.Processes = options.CORES,
    output: options.Output = None,
    encoding: options.Encoding = "utf-8",
) -> None:
    """Propose alignments for every record of a file."""
    keep_apart(output, vectors)
    source = Source(file, encoding, lang)
    chosen = (lang, method, Settings(vectors, encoder, threshold, lemmatiser))
    aligner, format = options.chosen_aligner(*chosen), options.chosen_format(format, output, source.natural_format)
    batches = aligned(source, aligner, chosen, partial(_with_proposals, format), processes)
    write_batches(reported(source, "Aligning", batches), format, output, EXPECTED, is_same_file(file, output))


def convert(
    file: options.CorpusFile,
    to: options.OutputFormat = None,
    leamr: options.LeamrFiles = None,
    lang: options.ColumnLanguage = "",
    pmb: Annotated[int | None, typer.Option(min=4, max=5, help="Write box indices as this PMB release does.")] = None,
    processes: options.Processes = options.CORES,
    output: options.Output = None,
    encoding: options.Encoding = "utf-8",
) -> None:
    """Write a file's alignments in another format, and say what that format cannot hold."""
    keep_apart(output, *(leamr or ()))
    source = Source(file, encoding, lang, leamr)
    to = options.chosen_format(to, output, source.natural_format)
    batches = mapped(partial(_converted, to, pmb), batched(source.pieces(), _BATCH_SIZE), processes, least=5)
    write_batches(reported(source, "Converting", batches), to, output, in_place=is_same_file(file, output))


def _with_proposals(to: Format, proposals: Iterator[Proposed]) -> Written:
    holds_layers = to in (Format.JAMR, Format.ISI, Format.JSONL)
    return written(to, (with_proposal(record, layer, keep_gold=holds_layers) for record, layer in proposals))


def _converted(to: Format, pmb: int | None, pieces: list[Piece[AnyRecord]]) -> tuple[list[Problem], Written]:
    records = [piece.read() for piece in pieces]
    problems = [problem for record in records for problem in record.problems]
    return problems, written(to, (for_release(record, pmb) for record in records) if pmb else records)
