"""Commands that make and check Chinese DRSs."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Annotated, NamedTuple

import typer

from semalign_core.cli import name_inputs as inputs
from semalign_core.cli import name_tables, options
from semalign_core.cli.name_options import (
    ChineseDrsFile,
    ChineseFile,
    Dictionary,
    DrsFile,
    HanlpModel,
    LinksFile,
    MethodName,
    PairsFile,
    ParallelFiles,
    SegmenterName,
)
from semalign_core.cli.overwriting import keep_apart
from semalign_core.cli.terminal import progress_bar, warn, write_output
from semalign_core.errors import Problem, blaming
from semalign_core.formats import pair_writer
from semalign_core.formats.decoding import TextFile
from semalign_core.formats.lines import Piece
from semalign_core.formats.name_dictionary import write_dictionary
from semalign_core.formats.pair_columns import Layout
from semalign_core.formats.spreadsheet import RowWriter, row_writer
from semalign_core.formats.word_links import write_pharaoh
from semalign_core.names.settings import Method, Segmenter, Settings
from semalign_core.pair import Pair, Projection
from semalign_core.spool import Spool

app = typer.Typer(no_args_is_help=True, help="Make Chinese DRSs from English ones by replacing their names.")


@app.command()
def project(
    file: PairsFile,
    links: LinksFile = None,
    parallel: ParallelFiles = None,
    encoder: options.EncoderName = "",
    method: MethodName = None,
    dictionary: Dictionary = None,
    segmenter: SegmenterName = Segmenter.JIEBA,
    hanlp_model: HanlpModel = "",
    zh: ChineseFile = None,
    sbn: DrsFile = None,
    dictionary_out: Annotated[Path | None, typer.Option(help="Also write the name dictionary here.")] = None,
    links_out: Annotated[Path | None, typer.Option(help="Also write the word links here, as Pharaoh.")] = None,
    processes: options.Processes = options.CORES,
    output: options.Output = None,
    encoding: options.Encoding = "utf-8",
) -> None:
    """Write each row with its Chinese DRS, a risk and reasons."""
    if links and method is Method.SEMALIGN:
        raise typer.BadParameter("--method semalign does not use --links")
    outputs = [output, dictionary_out, links_out]
    for at, written in enumerate(outputs):
        keep_apart(written, *outputs[:at], file, links, dictionary, zh, sbn, *(parallel or ()))
    pairs = inputs.split_pairs(TextFile(file, encoding), encoding, zh, sbn)
    settings = Settings(
        method or Method.SEMALIGN,
        inputs.read_filled(links, encoding),
        Spool(inputs.iter_parallel(parallel, encoding)),
        encoder,
        Segmenter.HANLP if hanlp_model else segmenter,
        inputs.read_dictionary(dictionary, encoding),
        bool(links_out),
        hanlp_model,
        processes,
    )
    word_links = Spool[str]()
    spellings = _write(pairs, settings, file, output, word_links, checks=False)
    if dictionary_out:
        write_output([write_dictionary(spellings, row_writer(dictionary_out))], dictionary_out)
    if links_out:
        write_output(word_links, links_out)


@app.command()
def check(
    file: PairsFile,
    parallel: ParallelFiles = None,
    encoder: options.EncoderName = "",
    dictionary: Dictionary = None,
    zh: ChineseFile = None,
    sbn: DrsFile = None,
    sbn_zh: ChineseDrsFile = None,
    processes: options.Processes = options.CORES,
    output: options.Output = None,
    encoding: options.Encoding = "utf-8",
) -> None:
    """Keep each row's sbn_zh, and add a risk and reasons."""
    keep_apart(output, file, dictionary, zh, sbn, sbn_zh, *(parallel or ()))
    pairs = inputs.split_pairs(TextFile(file, encoding), encoding, zh, sbn, sbn_zh)
    decided = inputs.read_dictionary(dictionary, encoding)
    settings = Settings(
        parallel=Spool(inputs.iter_parallel(parallel, encoding)), encoder=encoder, decided=decided, processes=processes
    )
    _write(pairs, settings, file, output, checks=True)


@app.command("import")
def import_(
    file: PairsFile,
    corpus: Annotated[str, typer.Option(help="The name to store it under; an existing corpus is added to.")],
    links: LinksFile = None,
    method: MethodName = None,
    check: Annotated[bool, typer.Option("--check", help="Review the file's own sbn_zh, not new proposals.")] = False,
    parallel: ParallelFiles = None,
    encoder: options.EncoderName = "",
    dictionary: Dictionary = None,
    segmenter: SegmenterName = Segmenter.JIEBA,
    hanlp_model: HanlpModel = "",
    zh: ChineseFile = None,
    sbn: DrsFile = None,
    sbn_zh: ChineseDrsFile = None,
    processes: options.Processes = options.CORES,
    encoding: options.Encoding = "utf-8",
) -> None:
    """Store the rows for review on the Names page."""
    from semalign_core.store.names.importing import import_names
    from semalign_core.store.project import open_project

    if method and (check or (links and method is Method.SEMALIGN)):
        raise typer.BadParameter(f"--method {method} does not go with {'--check' if check else '--links'}")
    pairs = inputs.split_pairs(TextFile(file, encoding), encoding, zh, sbn, sbn_zh)
    settings = Settings(
        Method.PAPER if links else method or Method.SEMALIGN,
        inputs.read_filled(links, encoding),
        Spool(inputs.iter_parallel(parallel, encoding)),
        encoder,
        Segmenter.HANLP if hanlp_model else segmenter,
        inputs.read_dictionary(dictionary, encoding),
        hanlp_model=hanlp_model,
        processes=processes,
    )
    with closing(open_project(create=True)) as store, progress_bar("Importing") as on_progress:
        report = partial(_report, file)
        imported = import_names(store, corpus, pairs, settings, on_progress, keep_given=check, report=report)
    warn(imported.describe())


app.command()(name_tables.tokens)
app.command()(name_tables.split)


class _Written(NamedTuple):
    lines: str
    problems: list[Problem]
    spellings: dict[str, Counter[str]]
    links: str


def _write(
    pieces: Iterable[Piece[Pair]],
    settings: Settings,
    file: Path,
    output: Path | None,
    links: Spool[str] | None = None,
    *,
    checks: bool,
) -> dict[str, Counter[str]]:
    """Write the table, add each batch's word links to `links`, and return the name dictionary."""
    from semalign_core.names.job import Job

    def lines() -> Iterator[str]:
        layout, write_row = job.layout(), row_writer(output)
        yield from map(write_row, layout.head)
        for batch in job.finish(partial(_written, layout, write_row)):
            _report(file, batch.problems)
            for name, counts in batch.spellings.items():
                dictionary.setdefault(name, Counter()).update(counts)
            if links is not None:
                links.append(batch.links)
            yield batch.lines

    dictionary: dict[str, Counter[str]] = {}
    with progress_bar("Checking names" if checks else "Replacing names") as on_progress:
        job = Job(pieces, settings, on_progress, checks=checks)
        with blaming(file):
            job.require_readable()
        write_output(lines(), output)
    return dictionary


def _written(layout: Layout, write_row: RowWriter, projections: list[Projection]) -> _Written:
    from semalign_core.names.projecting import name_dictionary

    return _Written(
        pair_writer.projection_lines(projections, layout, write_row),
        [problem for projection in projections for problem in projection.pair.problems],
        name_dictionary(projections),
        write_pharaoh(projection.words.links for projection in projections),
    )


def _report(file: Path, problems: list[Problem]) -> None:
    for problem in problems:
        warn(problem.describe(str(file)))
