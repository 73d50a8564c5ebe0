"""Make Chinese DRSs from English ones, and check their names."""

from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from semalign.arguments import FileName, loaded
from semalign_core.errors import blaming
from semalign_core.formats.decoding import TextFile, read_text
from semalign_core.formats.output import write_file
from semalign_core.formats.pairs import reader
from semalign_core.formats.pairs.writer import write_projections
from semalign_core.formats.table import row_writer
from semalign_core.model.pair import Pair, Projection
from semalign_core.names.settings import Settings


def load_pairs(path: FileName, *, encoding: str = "utf-8") -> list[Pair]:
    """Read a table with the columns en, zh and sbn_en. A bad row keeps its place, and carries its problems."""
    with blaming(Path(path)):
        return reader.read_pairs(TextFile(Path(path), encoding))


def project_names(
    pairs: Iterable[Pair],
    method: Literal["semalign", "paper"] = "semalign",
    *,
    links: FileName | None = None,
    parallel: Iterable[tuple[str, str]] = (),
    encoder: str = "",
) -> list[Projection]:
    """Give each pair a Chinese DRS. `links` is an A3.final or Pharaoh file in UTF-8, and selects the paper's method."""
    from semalign_core.names.projection import project

    return project(
        loaded(pairs, "load_pairs"), Settings(method, read_text(Path(links)) if links else "", list(parallel), encoder)
    )


def check_names(
    pairs: Iterable[Pair], *, parallel: Iterable[tuple[str, str]] = (), encoder: str = ""
) -> list[Projection]:
    """Keep each pair's own Chinese DRS, and give its names a risk and reasons."""
    from semalign_core.names.projection import check

    return check(loaded(pairs, "load_pairs"), Settings(parallel=list(parallel), encoder=encoder))


def dump_names(projections: Iterable[Projection], path: FileName) -> None:
    """Write the table that `semalign names project` writes, whole or not at all; as CSV if `path` ends in .csv."""
    write_file(Path(path), [write_projections(projections, row_writer(Path(path)))])
