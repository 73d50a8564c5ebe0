"""Read a table of a hand-edited TOML file, with messages that say what to mend."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from typing import Any

from semalign_core.errors import SemAlignError


class Table:
    def __init__(self, data: dict[str, Any], keys: str) -> None:
        self._data = data
        for key in data:
            one_of(key, keys.split(), "key")

    def text(self, key: str, default: str | None = None, *, longest: int = 5000) -> str:
        """Without a default the key is required."""
        value = self._data.get(key, default)
        if value is not None and not isinstance(value, str):
            raise SemAlignError(f"{key} must be text in quotes")
        if value is None or (default is None and not value.strip()):
            raise SemAlignError(f'{key} is missing; add a line such as {key} = "…"')
        if len(value) > longest:
            raise SemAlignError(f"{key} is over the limit of {longest:,} characters")
        return value.strip()

    def texts(self, key: str) -> tuple[str, ...]:
        """Read a list of texts or numbers, or a single one."""
        value = self._data.get(key, [])
        values = value if isinstance(value, list) else [value]
        if not all(map(_is_text_or_number, values)):
            raise SemAlignError(f'{key} must be a list of texts, as in {key} = ["one", "two"]')
        return tuple(str(one).strip() for one in values)

    def flag(self, key: str) -> bool:
        value = self._data.get(key, False)
        if not isinstance(value, bool):
            raise SemAlignError(f"{key} must be true or false, without quotes")
        return value

    def tables(self, key: str, example: str) -> list[dict[str, Any]]:
        value = self._data.get(key, [])
        if not isinstance(value, list) or not all(isinstance(one, dict) for one in value):
            raise SemAlignError(f"Write each entry of {key} as {example}")
        return value


def _is_text_or_number(value: Any) -> bool:
    if type(value) in (int, float):
        return bool(abs(value) < 1e100)  # Python refuses to spell a huge number
    return isinstance(value, str) and bool(value.strip())


def one_of(value: str, known: Collection[str], what: str) -> str:
    if value in known:
        return value
    close = get_close_matches(value.lower(), known, 1)
    advice = f"Did you mean {close[0]}?" if close else f"Choose from: {', '.join(filter(None, known))}"
    raise SemAlignError(f"Unknown {what} “{value[:60]}”. {advice}")


@contextmanager
def inside(part: str, line: int = 0) -> Iterator[None]:
    """Name the part of the file in any error raised inside."""
    try:
        yield
    except SemAlignError as error:
        raise SemAlignError(f"{part}: {error.message}", line=line) from None
