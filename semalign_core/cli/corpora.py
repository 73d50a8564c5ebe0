"""Commands on stored corpora."""

from typing import Annotated, Literal

import typer

from semalign_core.align.methods import THRESHOLD, Backend, Method, Settings
from semalign_core.cli import options
from semalign_core.cli.terminal import Source, warn, write_records
from semalign_core.formats.corpus import Format
from semalign_core.formats.losses import EXPECTED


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
    encoding: options.Encoding = "utf-8",
) -> None:
    """Store a corpus for review. Alignments in the file become its proposals."""
    from semalign_core.store.database import Store
    from semalign_core.store.importing import import_corpus

    source = Source(file, encoding, lang, leamr)
    aligner = options.chosen_aligner(lang, method, Settings(vectors, encoder, threshold, lemmatiser))
    with source.progress("Importing") as on_record:
        imported = import_corpus(Store(), corpus, source, aligner, on_record)
    warn(imported.describe())


def export(
    name: Annotated[str, typer.Argument(metavar="NAME", help="The stored corpus.")],
    format: options.OutputFormat = None,
    what: Annotated[
        Literal["gold", "current"],
        typer.Option(help="gold: accepted sentences only. current: all, with decisions or else proposals."),
    ] = "gold",
    annotator: Annotated[str, typer.Option(help="Whose decisions, where several people have some.")] = "",
    output: options.Output = None,
) -> None:
    """Write a stored corpus with its alignments."""
    from semalign_core.store.corpora import find_corpus
    from semalign_core.store.database import Store
    from semalign_core.store.exporting import What, choose_annotator, export_records
    from semalign_core.store.progress import Progress, progress_by_annotator

    store = Store()
    corpus = find_corpus(store, name)
    annotator = choose_annotator(store, corpus, annotator)
    write_records(
        export_records(store, corpus, annotator, What(what)),
        options.chosen_format(format, output, Format.SBN if corpus.is_drs else Format.JAMR),
        output,
        EXPECTED,
    )
    gold = progress_by_annotator(store, corpus).get(annotator, Progress()).gold_count
    hint = "; --what current writes the others too" if what == "gold" and gold < corpus.item_count else ""
    warn(f"{gold:,} of {corpus.item_count:,} records have been accepted{hint}")
