"""Arguments and options that the `names` commands share."""

from pathlib import Path
from typing import Annotated

import typer

from semalign_core.names.settings import Method, Segmenter

PairsFile = Annotated[
    Path, typer.Argument(metavar="PAIRS", help="A table with en, zh and sbn_en; or, with --sbn, the English text.")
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
