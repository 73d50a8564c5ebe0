"""The options `--convention` and `--model`, of the commands that propose links."""

from pathlib import Path
from typing import Annotated

import typer

from semalign_core.align import Convention, Model, Settings, convention_names, load_convention
from semalign_core.cli.terminal import Source, warn
from semalign_core.errors import SemAlignError

ConventionName = Annotated[
    str,
    typer.Option(
        "--convention",
        metavar="|".join([*convention_names(), "FILE.toml"]),
        help="Which nodes take words, and how far a span reaches. By default as the format and links show.",
    ),
]
ModelFile = Annotated[Path | None, typer.Option("--model", help="What `semalign train aligner` wrote.")]


def convention_and_model(name: str, model: Path | None) -> tuple[Convention | None, Model | None]:
    """Return what the two options name."""
    try:
        convention = load_convention(name) if name else None
    except SemAlignError as error:
        if error.file:
            raise
        raise typer.BadParameter(error.message, param_hint="--convention") from None
    return convention, Model.load(model) if model else None


def say_convention(settings: Settings, source: Source) -> None:
    """Name the convention that was chosen for the user. DRSs have no choice of them."""
    if settings.convention and not source.first.is_drs:
        warn(f"The convention is {settings.convention.name}; --convention chooses another")
