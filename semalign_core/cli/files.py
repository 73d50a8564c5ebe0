"""The commands `align` and `convert`, which make one file from another."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from semalign_core.align import THRESHOLD, Backend, Method, Proposed, Settings, with_proposal
from semalign_core.cli import options
from semalign_core.cli.batches import Written, aligned, reported, write_batches, written
from semalign_core.cli.terminal import Source, is_in_place, keep_apart
from semalign_core.errors import Problem, SemAlignError
from semalign_core.formats import EXPECTED, Format, Piece, choose_format, source_format
from semalign_core.formats.sbn.writer import for_release
from semalign_core.model import AnyRecord, Layer
from semalign_core.parallel import batched, mapped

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
    aligner, to = options.chosen_aligner(*chosen), _chosen_format(source, format, output, with_links=True)
    if not format and not to.codec.holds_links:
        ending = source.natural_format.codec.suffix
        raise SemAlignError(
            f"Its ending names {to}, which has no room for links; write a {ending} file", file=str(output)
        )
    batches = aligned(source, aligner, chosen, partial(_with_proposals, to, is_in_place(file, output)), processes)
    write_batches(reported(source, "Aligning", batches), to, output, EXPECTED, source)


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
    to = _chosen_format(source, to, output, with_links=bool(leamr))
    batches = mapped(partial(_converted, to, pmb), batched(source.pieces(), _BATCH_SIZE), processes, least=5)
    write_batches(reported(source, "Converting", batches), to, output, source=source)


def _chosen_format(source: Source, named: Format | None, output: Path | None, *, with_links: bool) -> Format:
    """Return the format to write. In place, the input's own ending asks for no other than the one that came in."""
    came = source_format(source.first)
    if source.is_replaced_by(output) and not named and (came.codec.holds_links or not with_links):
        return came
    return choose_format(named, output, source.natural_format, came, with_links=with_links)


def _with_proposals(to: Format, in_place: bool, proposals: Iterator[Proposed]) -> Written:
    def keeps(layer: Layer) -> bool:
        return to.codec.holds_layers and (layer.is_peoples_work if in_place else layer.gold)

    return written(to, (with_proposal(record, layer, keeps) for record, layer in proposals))


def _converted(to: Format, pmb: int | None, pieces: list[Piece[AnyRecord]]) -> tuple[list[Problem], Written]:
    problems: list[Problem] = []

    def records() -> Iterator[AnyRecord]:  # one at a time, so that the writer finds each graph still parsed
        for piece in pieces:
            problems.extend((record := piece.read()).problems)
            yield for_release(record, pmb) if pmb else record

    return problems, written(to, records())
