"""A list that moves to a temporary file when it grows, for jobs that go over their input more than once."""

import pickle
from array import array
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from tempfile import SpooledTemporaryFile, gettempdir
from typing import Any, Self, TypeVar

from semalign_core.errors import SemAlignError

_Item = TypeVar("_Item")
_MOST_BYTES_IN_MEMORY = 8 * 2**20


class Spool(Sequence[_Item]):
    """A sequence that can only be appended to. Each item takes eight bytes of memory, and is read as a copy.

    >>> with Spool(["otter", "owl"]) as spool:
    ...     spool[-1], list(spool)
    ('owl', ['otter', 'owl'])
    """

    def __init__(self, items: Iterable[_Item] = ()) -> None:
        self._file = SpooledTemporaryFile(_MOST_BYTES_IN_MEMORY)  # noqa: SIM115
        self._bounds = array("q", [0])
        self._is_at_end = True
        for item in items:
            self.append(item)

    def append(self, item: _Item) -> None:
        try:
            if not self._is_at_end:
                self._file.seek(self._bounds[-1])
            self._is_at_end = True
            self._bounds.append(self._bounds[-1] + self._file.write(pickle.dumps(item, pickle.HIGHEST_PROTOCOL)))
        except OSError as error:
            raise _no_room(error) from None

    def __len__(self) -> int:
        return len(self._bounds) - 1

    def __getitem__(self, index: Any) -> Any:
        place = range(len(self))[index]
        if isinstance(place, range):
            return [self[each] for each in place]
        self._is_at_end = False
        try:
            self._file.seek(self._bounds[place])  # which writes what is still buffered
            return pickle.loads(self._file.read(self._bounds[place + 1] - self._bounds[place]))
        except OSError as error:
            raise _no_room(error) from None

    def __iter__(self) -> Iterator[_Item]:
        return map(self.__getitem__, range(len(self)))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(OSError):  # what could not be written is no longer needed
            self._file.close()

    __del__ = __exit__


def _no_room(error: OSError) -> SemAlignError:
    return SemAlignError(f"Cannot use the temporary folder {gettempdir()}: {error.strerror}; name another in TMPDIR")
