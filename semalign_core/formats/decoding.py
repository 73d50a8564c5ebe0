"""Bytes to text."""

import unicodedata
from pathlib import Path

import webencodings

from semalign_core.errors import SemAlignError
from semalign_core.limits import MAX_FILE_MEGABYTES

_HOW = "as in --encoding windows-1252, or under More options in the app"
_NOT_TEXT = "This is not a text file, unless it is UTF-16 without a byte-order mark; then name the encoding utf-16le"


def decode(data: bytes, encoding: str = "utf-8") -> str:
    """Decode as the byte-order mark says, else as `encoding`."""
    if len(data) > MAX_FILE_MEGABYTES * 2**20:
        raise SemAlignError(f"The file is over the limit of {MAX_FILE_MEGABYTES} MB; split it")
    try:
        text: str = webencodings.decode(data, encoding, errors="strict")[0]
    except LookupError:
        raise SemAlignError(f"Unknown encoding {encoding}; try utf-8, windows-1252 or gb18030") from None
    except UnicodeDecodeError as error:
        message = _NOT_TEXT if b"\0" in data else f"The text is not {error.encoding}; name its encoding, {_HOW}"
        raise SemAlignError(message, line=data.count(b"\n", 0, error.start) + 1) from None
    if "\0" in text:
        raise SemAlignError(_NOT_TEXT)
    return text


def read_text(path: Path, encoding: str = "utf-8") -> str:
    try:
        with path.open("rb") as file:
            return decode(file.read(MAX_FILE_MEGABYTES * 2**20 + 1), encoding)
    except OSError as error:
        raise SemAlignError(f"Cannot read it: {error.strerror}", file=str(path)) from None


def normalise(text: str) -> str:
    """Compose accents and end lines with a line feed."""
    return unicodedata.normalize("NFC", text).replace("\r\n", "\n").replace("\r", "\n").removeprefix("\ufeff")
