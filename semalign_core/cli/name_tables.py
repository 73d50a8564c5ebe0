"""Commands that prepare sentence pairs for other tools."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from semalign_core.cli import name_inputs as inputs
from semalign_core.cli import options
from semalign_core.cli.name_options import ChineseFile, DrsFile, HanlpModel, PairsFile, SegmenterName
from semalign_core.cli.overwriting import keep_apart
from semalign_core.cli.terminal import warn, write_output
from semalign_core.errors import SemAlignError, blaming
from semalign_core.files import write_whole
from semalign_core.formats import pair_writer
from semalign_core.formats.decoding import TextFile
from semalign_core.formats.pair_columns import Columns
from semalign_core.formats.pairs import require_readable
from semalign_core.names.settings import Segmenter
from semalign_core.parallel import batched
from semalign_core.spool import Spool
from semalign_core.wording import counted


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

    keep_apart(output, file, zh, sbn)
    # Files that part may show it only at their end, and by then nothing must have been written.
    pieces = inputs.split_pairs(TextFile(file, encoding), encoding, zh, sbn)
    batches = Spool(batched((piece.read() for piece in pieces), 1000))
    with blaming(file):
        require_readable(pair for pairs in batches for pair in pairs)

    def lines() -> Iterator[str]:
        for pairs in batches:
            inputs.report(pairs, file)
            yield pair_writer.write_tokens(cut_words(pairs, Segmenter.HANLP if hanlp_model else segmenter, hanlp_model))

    write_output(lines(), output)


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
    layout = Columns.of([*gold, *others]).layout()
    tables = ([pair_writer.write_pairs(rows, layout).encode()] for rows in found)
    write_whole(dict(zip(files.values(), tables, strict=False)))
    sizes = ", ".join(f"{len(rows):,} {name}" for name, rows in zip(files, found, strict=False))
    warn(f"{sizes}; {counted(len(found.duplicates), 'duplicate')} removed")
