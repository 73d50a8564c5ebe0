"""Plain arguments, turned into the library's own types."""

from enum import StrEnum
from os import PathLike
from typing import TypeVar

from semalign_core.errors import SemAlignError

FileName = str | PathLike[str]
_Choice = TypeVar("_Choice", bound=StrEnum)


def choose(choices: type[_Choice], name: str) -> _Choice:
    try:
        return choices(name.lower())
    except ValueError:
        raise SemAlignError(f"Unknown {choices.__name__.lower()} {name}; choose from {', '.join(choices)}") from None
