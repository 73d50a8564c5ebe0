"""Open a project for a command or a program."""

from pathlib import Path

from semalign_core.project.journal import finish_imports
from semalign_core.store.database import Store


def open_project(location: str | Path = "", *, create: bool = False) -> Store:
    """Return the store with every import in it finished. Only `create` makes a database where there is none."""
    store = Store(location, create=create)
    try:
        finish_imports(store)
    except BaseException:
        store.close()
        raise
    return store
