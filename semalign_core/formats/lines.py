"""What readers take: a string, or lines that arrive one at a time, so that a file's size does not matter."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import Generic, NamedTuple, TypeVar

from semalign_core.errors import SemAlignError
from semalign_core.formats.decoding import TextFile, as_written, normalise, with_line_feeds
from semalign_core.limits import MAX_RECORD_CHARACTERS, too_long

Text = str | Iterable[str]
Line = tuple[int, str]
_HEAD_CHARACTERS = 100_000
_Read = TypeVar("_Read", covariant=True)


class Place(NamedTuple):
    """Where a record stands in a file of some format: its first and last line, counted from 1.

    `start` and `end` are columns, for records that share a line. `heading` and `layout` go into its `Origin`.
    """

    format: str
    first: int
    last: int
    heading: str = ""
    layout: str = ""
    start: int = 0
    end: int | None = None


class Piece(NamedTuple, Generic[_Read]):
    """A record that is cut from its file but not parsed. It can be pickled, for another process to read."""

    line: int
    read: Callable[[], _Read]
    place: Place | None = None


def numbered(text: Text) -> Iterator[Line]:
    """Yield numbered lines, without their ends and the byte-order marks that joined files have in the middle.

    >>> list(numbered("one\\r\\n\\r\\n\\ufeffthree\\r\\n"))
    [(1, 'one'), (2, ''), (3, 'three')]
    """
    if not isinstance(text, str):
        return enumerate((line.rstrip("\r\n").removeprefix("\ufeff") for line in text), 1)
    lines = with_line_feeds(text).split("\n")
    if not lines[-1]:
        lines.pop()
    if len(text) > MAX_RECORD_CHARACTERS and max(map(len, lines)) > MAX_RECORD_CHARACTERS:
        return numbered(list(as_written(text)))  # which refuses any such line but a JSON array
    return enumerate(lines, 1)


def with_ends(text: Text) -> Iterator[str]:
    """Yield the lines as they are written, each with its end.

    >>> list(with_ends("one\\r\\ntwo"))
    ['one\\r\\n', 'two']
    """
    if isinstance(text, TextFile):
        yield from text.with_ends()
    elif isinstance(text, str):
        yield from as_written(text)
    else:
        yield from (line if line.endswith(("\n", "\r")) else f"{line}\n" for line in text)


def composed(text: Text) -> Text:
    """Return the text with accents joined to their letters."""
    return normalise(text) if isinstance(text, str) else map(normalise, text)


def with_head(text: Text) -> tuple[str, Text]:
    """Return the first lines, by which a format is recognised, and the text from its start again.

    >>> head, lines = with_head(iter(["one", "two"]))
    >>> head, list(lines)
    ('one\\ntwo', ['one', 'two'])
    """
    if isinstance(text, str):
        end = text.find("\n", _HEAD_CHARACTERS)
        return with_line_feeds(text if end < 0 else text[:end]).removesuffix("\n"), text
    remaining, head, size = iter(text), [], 0
    for line in remaining:
        head.append(line)
        size += len(line) + 1
        if size > _HEAD_CHARACTERS:
            break
    return "\n".join(line for _, line in numbered(head)), chain(head, remaining)


def overlong_record(line: int) -> SemAlignError:
    """Return the error for a record that never ends. It stops the reading, since a record is kept whole in memory."""
    return SemAlignError(too_long("The record that starts here", MAX_RECORD_CHARACTERS), line=line)
