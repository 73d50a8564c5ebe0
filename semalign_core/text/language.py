"""A language: the settings and word lists in its folder under `resources/`."""

import tomllib
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, NamedTuple

from semalign_core.errors import SemAlignError
from semalign_core.paths import RESOURCES


class Cue(NamedTuple):
    """A word or phrase from a list. A weak cue needs support from its place in the sentence."""

    words: tuple[str, ...]
    weak: bool


@dataclass(frozen=True, eq=False)
class Language:
    code: str
    settings: dict[str, Any]

    @property
    def name(self) -> str:
        return str(self.settings["name"])

    @cached_property
    def pronouns(self) -> dict[str, dict[str, str]]:
        return {key: forms for keys, forms in self.table("pronouns").items() for key in keys.split()}

    def table(self, name: str) -> Mapping[str, Any]:
        table: Mapping[str, Any] = self.settings.get(name, {})
        return table

    def words(self, table: str, name: str) -> frozenset[str]:
        return _word_set(self.table(table).get(name, ""))

    def cues(self, table: str) -> dict[str, list[Cue]]:
        """Read a table whose keys may each list several concepts or roles."""
        found: dict[str, list[Cue]] = {}
        for keys, entries in self.table(table).items():
            for key in keys.split():
                found.setdefault(key, []).extend(read_cues(entries))
        return found


@cache
def _word_set(entries: str) -> frozenset[str]:
    return frozenset(entries.split())


def read_cues(entries: str) -> list[Cue]:
    """Read a word list.

    >>> read_cues("por_isso ?assim")
    [Cue(words=('por', 'isso'), weak=False), Cue(words=('assim',), weak=True)]
    """
    return [
        Cue(tuple(entry.removeprefix("?").removeprefix("\\").split("_")), entry.startswith("?"))
        for entry in entries.split()
    ]


def language_codes() -> list[str]:
    return sorted(path.parent.name for path in RESOURCES.glob("*/language.toml"))


@cache
def load_language(code: str) -> Language:
    """Load a language by its code; `pt-BR` means `pt`."""
    short = code.lower().replace("_", "-").partition("-")[0]
    if short not in language_codes():
        raise SemAlignError(f"Unknown language {code}; choose one of {', '.join(language_codes())}")
    if short != code:
        return load_language(short)
    path = RESOURCES / code / "language.toml"
    try:
        settings = tomllib.loads(unicodedata.normalize("NFC", path.read_text("utf-8-sig")))
    except ValueError as error:
        raise SemAlignError(f"This is not TOML in UTF-8: {error}", file=str(path)) from None
    if missing := {"name", "drops_subjects"} - settings.keys():
        raise SemAlignError(f"It must set {min(missing)}", file=str(path))
    return Language(code, settings)
