"""Text to a file, compressed if the file's ending says so."""

import zlib
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from semalign_core.errors import SemAlignError
from semalign_core.files import written_whole

_NOT_WRITTEN = (".bz2", ".xz", ".zst", ".zip", ".7z", ".tar", ".tgz", ".xlsx", ".xls", ".ods")


def write_file(path: Path, pieces: Iterable[str], check: Callable[[Path], None] | None = None) -> None:
    """Write UTF-8, whole or not at all. `check` gets the new file before it takes the old one's place."""
    chunks = packed(encoded(pieces), path)
    with written_whole(path) as file:
        file.writelines(chunks)
        if check:
            file.flush()
            check(Path(file.name))


def encoded(pieces: Iterable[str]) -> Iterator[bytes]:
    """Yield text as UTF-8."""
    return (piece.encode(errors="surrogateescape") for piece in pieces)  # a file's name may be in no encoding


def packed(chunks: Iterable[bytes], path: Path) -> Iterable[bytes]:
    """Return the bytes as the file's ending promises them, or refuse an ending that they would belie."""
    if (ending := uncompressed(path).suffix.lower()) in _NOT_WRITTEN:
        raise SemAlignError(
            f"SemAlign does not write {ending} files; it writes text, and compresses .gz", file=str(path)
        )
    return chunks if uncompressed(path) == path else _compressed(chunks, may_be_empty=not path.exists())


def uncompressed(path: Path) -> Path:
    """Return a path without `.gz`.

    >>> uncompressed(Path("gold.umr.gz")).suffix
    '.umr'
    """
    return path.with_suffix("") if path.suffix.lower() == ".gz" else path


def _compressed(chunks: Iterable[bytes], *, may_be_empty: bool) -> Iterator[bytes]:
    """Yield nothing for nothing unless it `may_be_empty`, since an existing file is not replaced by nothing."""
    compressor, has_data = zlib.compressobj(wbits=zlib.MAX_WBITS + 16), False  # 16 asks for gzip's frame
    for chunk in filter(None, chunks):
        has_data = True
        yield compressor.compress(chunk)
    if has_data or may_be_empty:
        yield compressor.flush()
