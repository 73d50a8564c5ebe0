"""The one way in to stored data: an open project, and the objects that it hands out."""

from pathlib import Path
from typing import Self

from semalign_core.project import corpora
from semalign_core.project.corpora import Corpus
from semalign_core.project.journal import finish_imports
from semalign_core.store.database import Store


class Project:
    """An open database, named by a URL or a file path; by default `SEMALIGN_DB`, else one in the user's data folder.

    Only `create` makes a database where there is none. Opening finishes any import that was interrupted.
    """

    def __init__(self, location: str | Path = "", *, create: bool = False) -> None:
        self.store = Store(location, create=create)
        try:
            finish_imports(self.store)
        except BaseException:
            self.close()
            raise

    def corpora(self, *, removed: bool = False) -> list[Corpus]:
        """List the corpora in use, or the removed ones, the newest first."""
        return corpora.list_corpora(self.store, removed=removed)

    def corpus(self, name: str) -> Corpus:
        """Return the corpus of this name, or raise an error that lists the stored ones."""
        return corpora.find_corpus(self.store, name)

    def close(self) -> None:
        self.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def open_project(location: str | Path = "", *, create: bool = False) -> Store:
    """Return the store of a `Project`, until its last callers take the project itself."""
    return Project(location, create=create).store
