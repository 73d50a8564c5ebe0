"""`semalign backup` and `semalign restore`."""

from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from semalign_core.cli.terminal import warn


def backup(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="This project's earlier backup there is replaced.")],
) -> None:
    """Write the whole project, history included, to one file. People can go on working."""
    from semalign_core.store import backup
    from semalign_core.store.database import Store

    with closing(Store(create=False)) as store:
        warn(f"Backed up {backup.describe(backup.back_up(store, file))} from {store.description}")


def restore(file: Annotated[Path, typer.Argument(metavar="FILE", help="What `semalign backup` wrote.")]) -> None:
    """Put a backup into a SQLite or PostgreSQL database that holds no work."""
    from semalign_core.store import backup
    from semalign_core.store.database import Store

    with closing(Store()) as store:
        warn(f"Restored {backup.describe(backup.restore(store, file))} into {store.description}")
