"""Write files whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from semalign_core.errors import SemAlignError

_DATABASE_START = b"SQLite format 3\0"


@contextmanager
def written_whole(path: Path, *, private: bool = False) -> Iterator[BinaryIO]:
    """Yield a file that takes the place of `path` once the block ends without an error.

    An existing file keeps its permissions, and a link to it stays a link. A new `private` one is for its owner only.
    """
    try:
        if path.exists() and not path.is_file():  # a device or a pipe cannot be replaced
            with path.open("wb") as device:
                yield device
        else:
            with _replacing(Path(os.path.realpath(path)), 0o600 if private else 0o666) as file:
                yield file
    except BrokenPipeError:
        raise
    except OSError as error:
        raise SemAlignError(f"Cannot write it: {error.strerror}", file=str(path)) from None


def write_whole(contents: Mapping[Path, Iterable[bytes]]) -> None:
    """Write files that belong together, making their folders. They appear in order, once all are written."""
    with ExitStack() as unfinished:
        for path, pieces in reversed(list(contents.items())):
            try:
                path.parent.mkdir(parents=True, exist_ok=True)
            except OSError as error:
                raise SemAlignError(f"Cannot make the folder: {error.strerror}", file=str(path.parent)) from None
            file = unfinished.enter_context(written_whole(path))
            file.writelines(pieces)
            file.flush()


@contextmanager
def _replacing(path: Path, permissions: int) -> Iterator[BinaryIO]:
    if is_there := path.exists():
        with path.open("r+b") as old:  # for writing, since renaming would replace even a file that is write-protected
            if old.read(len(_DATABASE_START)) == _DATABASE_START:
                raise SemAlignError("It is a database, and is left as it was; write another file", file=str(path))
    unfinished = path.with_name(f".{path.name[:40]}.{secrets.token_hex(4)}.part")
    try:
        unfinished.touch(0o600 if is_there else permissions, exist_ok=False)
        with unfinished.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
            if is_there and not file.tell() and path.stat().st_size:
                raise SemAlignError("There is nothing to write, so it is left as it was", file=str(path))
        if is_there:
            with suppress(OSError):  # some file systems have no permissions
                shutil.copymode(path, unfinished)
        unfinished.replace(path)  # after closing, which Windows needs
    finally:
        unfinished.unlink(missing_ok=True)
