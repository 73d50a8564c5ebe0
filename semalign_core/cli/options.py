"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from semalign_core.errors import SemAlignError
from semalign_core.formats.corpus import Format
from semalign_core.text.language import language_codes, load_language


def _known_language(code: str) -> str:
    try:
        return load_language(code).code
    except SemAlignError as error:
        raise typer.BadParameter(error.message) from None


CorpusFile = Annotated[Path, typer.Argument(metavar="FILE", help="PENMAN, AMR-BR XML, UMR or SemAlign JSON Lines.")]
Output = Annotated[Path | None, typer.Option("-o", "--output", help="Write here instead of to standard output.")]
Encoding = Annotated[str, typer.Option(help="The encoding of files without a byte-order mark.")]
OutputFormat = Annotated[Format, typer.Option("--format", case_sensitive=False, help="The format to write.")]
LanguageCode = Annotated[
    str,
    typer.Option("--lang", callback=_known_language, help=f"The sentences' language: {', '.join(language_codes())}."),
]
LeamrFiles = Annotated[
    list[Path] | None, typer.Option("--leamr", help="LEAMR JSON with the file's alignments; repeat for each layer.")
]
