"""Commands on stored corpora, and on the whole project."""

from contextlib import closing
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Annotated, Literal

import typer

from semalign_core.align.methods import THRESHOLD, Backend, Method, Settings
from semalign_core.cli import options
from semalign_core.cli.batches import aligned, reported, write_batches, written
from semalign_core.cli.terminal import Source, warn, write_output
from semalign_core.errors import SemAlignError
from semalign_core.formats.losses import EXPECTED
from semalign_core.formats.table import row_writer


def import_(
    file: options.CorpusFile,
    corpus: Annotated[str, typer.Option(help="The name to store it under; an existing corpus is added to.")],
    lang: options.LanguageCode,
    method: options.MethodName = Method.SEMALIGN,
    vectors: options.Vectors = None,
    encoder: options.EncoderName = "",
    threshold: options.Threshold = THRESHOLD,
    lemmatiser: options.Lemmatiser = Backend.SIMPLEMMA,
    leamr: options.LeamrFiles = None,
    processes: options.Processes = options.CORES,
    encoding: options.Encoding = "utf-8",
) -> None:
    """Store a corpus for review. Alignments in the file become its proposals."""
    from semalign_core.project.imports import Shape, import_rows, stored_rows
    from semalign_core.project.project import open_project

    source, chosen = (
        Source(file, encoding, lang, leamr),
        (lang, method, Settings(vectors, encoder, threshold, lemmatiser)),
    )
    aligner, shape = options.chosen_aligner(*chosen), Shape(lang, source.natural_format.is_drs)
    batches = reported(source, "Importing", aligned(source, aligner, chosen, stored_rows, processes))
    with closing(open_project(create=True)) as store:
        warn(import_rows(store, corpus, shape, chain.from_iterable(batches), aligner, processes).describe())


def undo_import(name: Annotated[str, typer.Argument(metavar="NAME", help="The stored corpus.")]) -> None:
    """Take back the latest import into a corpus. Records that someone has worked on since stay as they are."""
    from semalign_core.project import journal
    from semalign_core.project.corpora import find_corpus
    from semalign_core.project.project import open_project

    with closing(open_project()) as store:
        warn(journal.undo_import(store, find_corpus(store, name)))


def export(
    name: Annotated[str, typer.Argument(metavar="NAME", help="The stored corpus.")],
    format: options.OutputFormat = None,
    what: Annotated[
        Literal["gold", "current"],
        typer.Option(help="gold: accepted sentences only. current: all, with decisions or else proposals."),
    ] = "gold",
    annotator: Annotated[str, typer.Option(help="One person's decisions, in place of the team's gold.")] = "",
    settled_only: Annotated[
        bool, typer.Option("--settled-only", help="Write the team's gold although some records await adjudication.")
    ] = False,
    part: Annotated[
        Literal["corpus", "dictionary", "corrections"] | None, typer.Option(help="Which table of a names corpus.")
    ] = None,
    processes: options.Processes = options.CORES,
    output: options.Output = None,
) -> None:
    """Write a stored corpus with its alignments or its Chinese names."""
    from semalign_core.model.decision import FINAL
    from semalign_core.project.corpora import find_corpus
    from semalign_core.project.exports import What, choose_annotator, export_format, export_in_batches
    from semalign_core.project.names.exports import Part, names_rows
    from semalign_core.project.project import open_project
    from semalign_core.project.review import progress_of
    from semalign_core.project.team.gold import count_standings, describe, gold_count

    store = open_project()
    corpus = find_corpus(store, name)
    if format if corpus.is_names else part:
        raise typer.BadParameter("A names corpus is written as the table that --part names, and any other by --format")
    annotator = choose_annotator(store, corpus, annotator, settled_only=settled_only)
    standings = count_standings(store, corpus) if annotator == FINAL else None
    gold = progress_of(store, corpus, annotator).gold_count if standings is None else gold_count(standings)
    only_gold = what == "gold" and part in (None, "corpus")
    if only_gold and not gold and output and output.is_file() and output.stat().st_size:
        raise SemAlignError("No record has been accepted yet, so it is left as it was", file=str(output))
    if corpus.is_names:
        rows = names_rows(store, corpus, annotator, Part(part or Part.CORPUS), What(what), processes)
        write_output(map(row_writer(output), rows), output)
    else:
        to = export_format(store, corpus, gold, format, output)
        batches = export_in_batches(store, corpus, annotator, What(what), partial(written, to), processes)
        write_batches(batches, to, output, EXPECTED)
    if standings is not None:
        warn(describe(standings))
        return
    hint = "; --what current writes the others too" if only_gold and gold < corpus.item_count else ""
    warn(f"{gold:,} of {corpus.item_count:,} records have been accepted{hint}")


def backup(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="This project's earlier backup there is replaced.")],
) -> None:
    """Write the whole project, history included, to one file. People can go on working."""
    from semalign_core.project import backup
    from semalign_core.store.database import Store

    with closing(Store(create=False)) as store:
        warn(f"Backed up {backup.describe(backup.back_up(store, file))} from {store.description}")


def restore(file: Annotated[Path, typer.Argument(metavar="FILE", help="What `semalign backup` wrote.")]) -> None:
    """Put a backup into a SQLite or PostgreSQL database that holds no work."""
    from semalign_core.project import backup
    from semalign_core.store.database import Store

    with closing(Store()) as store:
        warn(f"Restored {backup.describe(backup.restore(store, file))} into {store.description}")
