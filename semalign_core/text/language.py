"""A language: the settings and word lists in its folder under `resources/`."""

import tomllib
import unicodedata
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property, partial
from typing import TYPE_CHECKING, Any, NamedTuple

from semalign_core.errors import SemAlignError, blaming
from semalign_core.paths import RESOURCES

if TYPE_CHECKING:
    from babel import Locale


class Cue(NamedTuple):
    """A word or phrase from a list. A weak cue needs support from its place in the sentence."""

    words: tuple[str, ...]
    weak: bool


@dataclass(frozen=True, eq=False)
class Language:
    """One language's settings and word lists."""

    code: str
    settings: dict[str, Any]

    @property
    def name(self) -> str:
        return str(self.settings["name"])

    @cached_property
    def locale(self) -> "Locale | None":
        """Return the language's months, countries and decimal mark, if Babel knows them."""
        from babel import Locale, localedata

        return Locale(self.code) if localedata.exists(self.code) else None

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
    """List the codes of the languages that have a folder."""
    return sorted(path.parent.name for path in RESOURCES.glob("*/language.toml"))


@cache
def load_language(code: str) -> Language:
    """Load a language by its ISO 639 code; `pt-BR` means `pt`."""
    short = code.lower().replace("_", "-").partition("-")[0]
    if short not in language_codes():
        from babel import Locale
        from babel.core import get_global

        short = get_global("language_aliases").get(short, short).partition("_")[0]
        if short not in get_global("likely_subtags"):
            raise SemAlignError(f"Unknown language {code}; give its ISO 639 code, such as en, cs or arp")
        if short == code:
            return Language(code, {"name": Locale("en").languages.get(code, code), "drops_subjects": False})
    if short != code:
        return load_language(short)
    path = RESOURCES / code / "language.toml"
    with blaming(path):
        try:
            settings = tomllib.loads(unicodedata.normalize("NFC", path.read_text("utf-8-sig")))
        except ValueError as error:
            raise SemAlignError(f"This is not TOML in UTF-8: {error}") from None
        _check(settings)
    return Language(code, settings)


def _check(settings: dict[str, Any]) -> None:
    """Refuse a file that lacks a required setting, or asks a library for a language that it does not have."""
    import Stemmer  # here, since scoring loads no language and would wait for these
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES
    from text_to_num import alpha2digit

    if missing := {"name", "drops_subjects"} - settings.keys():
        raise SemAlignError(f"It must set {min(missing)}")
    trials: dict[str, tuple[str, Callable[[str], object]]] = {
        "lemmatiser": ("simplemma", SUPPORTED_LANGUAGES.__contains__),
        "stemmer": ("Snowball", Stemmer.Stemmer),
        "number_words": ("text2num", partial(alpha2digit, "1")),
    }
    for setting, (library, trial) in trials.items():
        with suppress(KeyError, ValueError):
            if not settings.get(setting) or trial(str(settings[setting])):
                continue
        raise SemAlignError(f"{library} has no language {settings[setting]}; correct {setting}, or leave it out")
