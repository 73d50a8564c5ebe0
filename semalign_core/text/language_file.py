"""A language file: what it may hold, reading and checking one, and laying a user's over what SemAlign has."""

import difflib
import re
import tomllib
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, Literal

import msgspec

from semalign_core.errors import SemAlignError

Settings = dict[str, Any]
LARGEST_FILE = 1_000_000  # bytes
_KINDS = {
    "str": "text in quotes",
    "array": "a list in brackets",
    "object": "a table",
    "bool": "true or false",
    "float": "a number",
}


class _Table(msgspec.Struct, forbid_unknown_fields=True):
    pass


class _Tokens(_Table):
    abbreviations: str = ""
    after_clitic: str = ""
    clitics: str = ""
    contractions: str = ""
    elisions: str = ""
    letters: str = ""
    whole: str = ""


class _Words(_Table):
    articles: str = ""
    auxiliaries: str = ""
    clause_openers: str = ""
    clock_tails: str = ""
    commanded: str = ""
    comparatives: str = ""
    compound_linkers: str = ""
    date_tails: str = ""
    determiners: str = ""
    function: str = ""
    modal_particles: str = ""
    negative: str = ""
    number_joiners: str = ""
    particles: str = ""
    postpositions: str = ""


class _Affixes(_Table):
    citation_endings: str = ""
    degree: str = ""
    derivation: str = ""
    negative_prefixes: str = ""
    negative_suffixes: str = ""
    participles: str = ""
    possibility: str = ""
    root_changes: list[str] = []
    verb_classes: str = ""

    def __post_init__(self) -> None:
        if any(change.count(">") != 1 for change in self.root_changes):
            raise ValueError("Write each of root_changes as old>new")


class _Pronoun(_Table):
    person: str = ""
    subject: str = ""
    object: str = ""
    possessive: str = ""


class _Meanings(_Table):
    synonyms: list[str] = []
    demonyms: list[str] = []


class _Control(_Table):
    adjuncts: str = ""


class _File(_Table):
    code: str = ""
    name: str = ""
    drops_subjects: bool = False
    lemmatiser: str = ""
    stemmer: str = ""
    number_words: str = ""
    locale_words: bool = True
    segmenter: Literal["", "jieba", "icu"] = ""
    tokens: _Tokens = msgspec.field(default_factory=_Tokens)
    words: _Words = msgspec.field(default_factory=_Words)
    affixes: _Affixes = msgspec.field(default_factory=_Affixes)
    meanings: _Meanings = msgspec.field(default_factory=_Meanings)
    control: _Control = msgspec.field(default_factory=_Control)
    pronouns: dict[str, _Pronoun] = {}
    verb_endings: dict[str, str] = {}
    forms: dict[str, str] = {}
    numbers: dict[str, float] = {}
    triggers: dict[str, str] = {}
    relations: dict[str, str] = {}


def read_settings(data: bytes) -> Settings:
    """Return the checked settings in a file's bytes."""
    if len(data) > LARGEST_FILE:
        raise SemAlignError("A language file may have 1 MB at most")
    try:
        settings = tomllib.loads(unicodedata.normalize("NFC", data.decode("utf-8-sig")))
    except (ValueError, RecursionError) as error:
        raise SemAlignError(f"This is not TOML in UTF-8: {error}") from None
    check(settings)
    return settings


def check(settings: Settings) -> None:
    """Refuse a setting that does not exist, or that holds the wrong kind of value."""
    try:
        msgspec.convert(settings, _File)
    except msgspec.ValidationError as error:
        raise SemAlignError(_reworded(str(error))) from None


def _reworded(error: str) -> str:
    """Return msgspec's message in the terms of a TOML file."""
    fault, _, path = error.partition(" - at `$.")
    place = path.rstrip("`").replace("[...]", ".*") or "the file"
    if unknown := re.search("unknown field `(.*)`", fault):
        known = [name for table in _Table.__subclasses__() for name in table.__struct_fields__]
        close = difflib.get_close_matches(unknown[1], known, 1)
        if close == [unknown[1]]:
            return f"The setting {unknown[1]} does not belong in {place}; look at the [heading] above it"
        return f"There is no setting {unknown[1]} in {place}" + "".join(f"; did you mean {name}?" for name in close)
    if expected := re.match(r"Expected `(\w+)`", fault):
        return f"In the file, {place} must be {_KINDS.get(expected[1], expected[1])}"
    return f"{fault} in {place}"


def check_libraries(settings: Settings) -> None:
    """Refuse settings that ask a library for a language that it does not have."""
    import Stemmer  # here, since scoring loads no language and would wait for these
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES
    from text_to_num import alpha2digit

    trials: dict[str, tuple[str, Callable[[str], object]]] = {
        "lemmatiser": ("simplemma", SUPPORTED_LANGUAGES.__contains__),
        "stemmer": ("Snowball", Stemmer.Stemmer),
        "number_words": ("text2num", partial(alpha2digit, "1")),
    }
    for setting, (library, trial) in trials.items():
        with suppress(KeyError, ValueError):
            if not settings.get(setting) or trial(settings[setting]):
                continue
        raise SemAlignError(f"{library} has no language {settings[setting]}; correct {setting}, or leave it out")


def merged(base: Any, own: Any, *, is_top: bool = True) -> Any:
    """Return settings with others laid over them: word lists are added to, and single settings replaced.

    >>> merged({"name": "A", "words": {"function": "a"}}, {"name": "B", "words": {"function": "b"}})
    {'name': 'B', 'words': {'function': 'a b'}}
    """
    if isinstance(own, dict):
        shared = (key for key in own if key in base and (not is_top or isinstance(own[key], dict)))
        return base | own | {key: merged(base[key], own[key], is_top=False) for key in shared}
    return f"{base} {own}" if isinstance(own, str) else base + own if isinstance(own, list) else own


def respelled(settings: Settings, form_of: Callable[[str], str]) -> Settings:
    """Return the settings with their words spelled as the aligner looks them up, whatever their case."""

    def respell(value: Any) -> Any:
        if isinstance(value, dict):
            return {key if key.startswith(":") else form_of(key): respell(entry) for key, entry in value.items()}
        return form_of(value) if isinstance(value, str) else [*map(form_of, value)] if type(value) is list else value

    return {name: respell(value) if isinstance(value, dict) else value for name, value in settings.items()}
