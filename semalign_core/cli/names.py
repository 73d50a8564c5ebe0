"""Commands that make and check Chinese DRSs."""

import os
from pathlib import Path
from typing import Annotated

import typer

from semalign_core.cli import name_inputs as inputs
from semalign_core.cli import options
from semalign_core.cli.terminal import progress_bar, warn, write_output
from semalign_core.errors import SemAlignError
from semalign_core.files import write_whole
from semalign_core.formats import pairs as pair_files
from semalign_core.formats.name_dictionary import write_dictionary
from semalign_core.formats.word_links import write_pharaoh
from semalign_core.names.settings import Method, Segmenter, Settings
from semalign_core.pair import Projection
from semalign_core.wording import counted

app = typer.Typer(no_args_is_help=True, help="Make Chinese DRSs from English ones by replacing their names.")

PairsFile = Annotated[
    Path, typer.Argument(metavar="PAIRS", help="A table with id, en, zh and sbn_en; or, with --sbn, the English text.")
]
ChineseFile = Annotated[Path | None, typer.Option("--zh", help="The Chinese text, one sentence a line.")]
DrsFile = Annotated[Path | None, typer.Option("--sbn", help="The English DRSs of parallel text files.")]
ParallelFiles = Annotated[
    list[Path] | None, typer.Option("--parallel", help="More English and Chinese sentences to learn from; repeatable.")
]
Dictionary = Annotated[Path | None, typer.Option(help="Earlier decisions: english, chinese and count.")]
SegmenterName = Annotated[Segmenter, typer.Option(case_sensitive=False, help="Cuts Chinese for word links.")]
HanlpModel = Annotated[str, typer.Option(help="A HanLP tokeniser, by name or folder; implies --segmenter hanlp.")]
LinksFile = Annotated[Path | None, typer.Option(help="A3.final or Pharaoh links; implies --method paper.")]
MethodName = Annotated[Method | None, typer.Option(case_sensitive=False, help="By default semalign.")]
ChineseDrsFile = Annotated[Path | None, typer.Option(help="The Chinese DRSs of parallel text files.")]
Processes = Annotated[int, typer.Option(min=1, help="How many share a large corpus; each takes about 300 MB.")]
_PROCESSES = min(os.cpu_count() or 1, 3)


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
    processes: Processes = _PROCESSES,
    output: options.Output = None,
    encoding: options.Encoding = "utf-8",
) -> None:
    """Write each row with its Chinese DRS, a risk and reasons."""
    from semalign_core.names import projecting

    if links and method is Method.SEMALIGN:
        raise typer.BadParameter("--method semalign does not use --links")
    pairs = inputs.read_pairs(file, encoding, zh, sbn)
    settings = Settings(
        method or Method.SEMALIGN,
        inputs.read_filled(links, encoding),
        inputs.read_parallel(parallel, encoding),
        encoder,
        Segmenter.HANLP if hanlp_model else segmenter,
        inputs.read_dictionary(dictionary, encoding),
        bool(links_out),
        hanlp_model,
        processes,
    )
    with progress_bar("Replacing names") as on_progress:
        projections = projecting.project(pairs, settings, on_progress)
    _write(projections, file, output)
    if dictionary_out:
        write_output([write_dictionary(projecting.name_dictionary(projections))], dictionary_out)
    if links_out:
        write_output([write_pharaoh(projection.words.links for projection in projections)], links_out)


@app.command()
def check(
    file: PairsFile,
    parallel: ParallelFiles = None,
    encoder: options.EncoderName = "",
    dictionary: Dictionary = None,
    zh: ChineseFile = None,
    sbn: DrsFile = None,
    sbn_zh: ChineseDrsFile = None,
    processes: Processes = _PROCESSES,
    output: options.Output = None,
    encoding: options.Encoding = "utf-8",
) -> None:
    """Keep each row's sbn_zh, and add a risk and reasons."""
    from semalign_core.names import projecting

    pairs = inputs.read_pairs(file, encoding, zh, sbn, sbn_zh)
    decided = inputs.read_dictionary(dictionary, encoding)
    settings = Settings(
        parallel=inputs.read_parallel(parallel, encoding), encoder=encoder, decided=decided, processes=processes
    )
    with progress_bar("Checking names") as on_progress:
        projections = projecting.check(pairs, settings, on_progress)
    _write(projections, file, output)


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
    encoding: options.Encoding = "utf-8",
) -> None:
    """Store the rows for review on the Names page."""
    from semalign_core.store.database import Store
    from semalign_core.store.names.importing import import_names

    if method and (check or (links and method is Method.SEMALIGN)):
        raise typer.BadParameter(f"--method {method} does not go with {'--check' if check else '--links'}")
    pairs = inputs.read_pairs(file, encoding, zh, sbn, sbn_zh)
    inputs.report(pairs, file)
    settings = Settings(
        Method.PAPER if links else method or Method.SEMALIGN,
        inputs.read_filled(links, encoding),
        inputs.read_parallel(parallel, encoding),
        encoder,
        Segmenter.HANLP if hanlp_model else segmenter,
        inputs.read_dictionary(dictionary, encoding),
        hanlp_model=hanlp_model,
    )
    with progress_bar("Importing") as on_progress:
        warn(import_names(Store(), corpus, pairs, settings, on_progress, keep_given=check).describe())


@app.command()
def tokens(
    file: PairsFile,
    segmenter: SegmenterName = Segmenter.JIEBA,
    hanlp_model: HanlpModel = "",
    zh: ChineseFile = None,
    sbn: DrsFile = None,
    output: options.Output = None,
    encoding: options.Encoding = "utf-8",
) -> None:
    """Write each row's tokens as `English ||| Chinese`, for a word aligner of your own."""
    from semalign_core.names.linking import cut_words

    pairs = inputs.read_pairs(file, encoding, zh, sbn)
    words = cut_words(pairs, Segmenter.HANLP if hanlp_model else segmenter, hanlp_model)
    inputs.report(pairs, file)
    write_output([pair_files.write_tokens(words)], output)


@app.command()
def split(
    file: PairsFile,
    output: Annotated[Path, typer.Option("-o", "--output", help="The folder for train.tsv, dev.tsv and test.tsv.")],
    dev: Annotated[int, typer.Option(min=0, help="Rows in the dev set.")] = 1000,
    test: Annotated[int, typer.Option(min=0, help="Rows in the test set.")] = 1000,
    seed: Annotated[int, typer.Option(help="The same seed gives the same sets.")] = 0,
    silver: Annotated[Path | None, typer.Option(help="A table of rows that may only go to train.")] = None,
    zh: ChineseFile = None,
    sbn: DrsFile = None,
    encoding: options.Encoding = "utf-8",
) -> None:
    """Remove duplicates, and make train, dev and test sets that share no sentence."""
    from semalign_core.names import splitting

    files = {name: output / f"{name}.tsv" for name in ("train", "dev", "test")}
    if taken := next((path for path in files.values() if path.exists()), None):
        raise SemAlignError("It exists already; choose another folder", file=str(taken))
    gold, others = inputs.read_pairs(file, encoding, zh, sbn), inputs.read_pairs(silver, encoding) if silver else []
    inputs.report(gold, file)
    inputs.report(others, silver or file)
    found = splitting.split(gold, dev, test, seed, others)
    names = pair_files.columns([*gold, *others])
    tables = ([pair_files.write_pairs(rows, names).encode()] for rows in found)
    write_whole(dict(zip(files.values(), tables, strict=False)))
    sizes = ", ".join(f"{len(rows):,} {name}" for name, rows in zip(files, found, strict=False))
    warn(f"{sizes}; {counted(len(found.duplicates), 'duplicate')} removed")


def _write(projections: list[Projection], file: Path, output: Path | None) -> None:
    inputs.report([projection.pair for projection in projections], file)
    write_output(pair_files.projection_lines(projections), output)
