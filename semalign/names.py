"""Make Chinese DRSs from English ones, and check their names."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from os import PathLike
from pathlib import Path
from typing import Literal

from semalign.arguments import FileName, loaded
from semalign_core.errors import SemAlignError
from semalign_core.formats import read_text, write_file
from semalign_core.formats.pairs.tables import pair_tables, split_tables
from semalign_core.formats.pairs.writer import table_writer, write_projections
from semalign_core.model import Pair, Projection
from semalign_core.names import Settings


def load_pairs(path: FileName | Iterable[FileName], *, encoding: str = "utf-8") -> list[Pair]:
    """Read a table with the columns en, zh and sbn_en; or several, or those in a folder or an archive.

    A bad row keeps its place, and carries its problems.
    """
    tables = pair_tables([Path(path)] if isinstance(path, str | PathLike) else map(Path, path), encoding)
    resolved = cache(lambda place: Path(place).resolve())
    return [replace(piece.read(), file=resolved(tables.place)) for piece in split_tables(tables)]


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
    """Write the table that `semalign names project` writes, whole or not at all; as CSV if `path` ends in .csv.

    The table that the pairs were loaded from is not written over.
    """
    target, listed = Path(path), list(projections)
    sources = {projection.pair.file for projection in listed}
    if target.is_file() and any(file and file.exists() and file.samefile(target) for file in sources):
        raise SemAlignError("It is the input, and is left as it was; write another file", file=str(target))
    write_file(target, [write_projections(listed, table_writer(target))])
