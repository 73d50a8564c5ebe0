"""`semalign names import`."""

from pathlib import Path
from typing import Annotated

import typer

from semalign_core.cli import names, options
from semalign_core.cli.terminal import progress_bar, warn
from semalign_core.formats.name_dictionary import read_dictionary
from semalign_core.names.settings import Method, Segmenter, Settings


def import_(
    file: names.PairsFile,
    corpus: Annotated[str, typer.Option(help="The name to store it under; an existing corpus is added to.")],
    links: Annotated[Path | None, typer.Option(help="A3.final or Pharaoh links; implies --method paper.")] = None,
    method: Annotated[Method | None, typer.Option(case_sensitive=False, help="By default semalign.")] = None,
    check: Annotated[bool, typer.Option("--check", help="Review the file's own sbn_zh, not new proposals.")] = False,
    parallel: names.ParallelFiles = None,
    encoder: options.EncoderName = "",
    dictionary: names.Dictionary = None,
    segmenter: names.SegmenterName = Segmenter.JIEBA,
    zh: names.ChineseFile = None,
    sbn: names.DrsFile = None,
    encoding: options.Encoding = "utf-8",
) -> None:
    """Store the rows for review on the Names page."""
    from semalign_core.store.database import Store
    from semalign_core.store.names.importing import import_names

    if method and (check or (links and method is Method.SEMALIGN)):
        raise typer.BadParameter(f"--method {method} does not go with {'--check' if check else '--links'}")
    pairs = names._read_pairs(file, encoding, zh, sbn)
    names._report(pairs, file)
    settings = Settings(
        Method.PAPER if links else method or Method.SEMALIGN,
        names._read_filled(links, encoding),
        names._read_parallel(parallel, encoding),
        encoder,
        segmenter,
        names._read_reporting(read_dictionary, dictionary, encoding) if dictionary else {},
    )
    with progress_bar("Importing") as on_progress:
        warn(import_names(Store(), corpus, pairs, settings, on_progress, keep_given=check).describe())
