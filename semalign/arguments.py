"""Plain arguments, turned into the library's own types."""

from collections.abc import Iterable
from enum import StrEnum
from os import PathLike
from typing import TypeVar

from semalign_core.errors import SemAlignError

FileName = str | PathLike[str]
_Choice = TypeVar("_Choice", bound=StrEnum)
_Entry = TypeVar("_Entry")


def loaded(entries: Iterable[_Entry], loader: str = "load") -> Iterable[_Entry]:
    """Return the entries, or refuse a file's name in their place, which could be iterated too."""
    if isinstance(entries, str | PathLike):
        raise SemAlignError(f"This takes what semalign.{loader} returns, not a file's name or text")
    return entries


def choose(choices: type[_Choice], name: str) -> _Choice:
    """Return the choice of that name, or raise an error that lists them all."""
    try:
        return choices(name.lower())
    except ValueError:
        raise SemAlignError(f"Unknown {choices.__name__.lower()} {name}; choose from {', '.join(choices)}") from None
