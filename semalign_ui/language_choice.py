"""The one control with which a page asks for a language."""

from collections.abc import Sequence
from functools import cache

import streamlit as st
from streamlit.delta_generator import DeltaGenerator
from streamlit.runtime.uploaded_file_manager import UploadedFile

from semalign_core.errors import SemAlignError, blaming
from semalign_core.text import code_of, language_codes, language_names, load_language, read_language

_HELP = "Type a name or an ISO 639 code. Those at the top come with word lists."


def language_box(place: DeltaGenerator, key: str, first: str = "") -> str:
    """Show a searchable list of languages, and return the chosen one's definition.

    The list opens on `first`. Without one it opens on Detect, for which the empty string is returned.
    """
    options = list(dict.fromkeys([first, *_listed()]))
    return str(place.selectbox("Language", options, 0, _label, key, _HELP, filter_mode="contains") or "")


def language_file_box(key: str) -> UploadedFile | None:
    """Show a box for the user's own language file, and return the file, for `chosen_language`."""
    about = "Word lists for the sentences' language. The corpus keeps a copy."
    return st.file_uploader("Your own language file (TOML)", key=key, help=about)


def chosen_language(chosen: str, file: UploadedFile | None = None) -> str:
    """Return the definition of the language that the two boxes name; empty if it is to be detected."""
    listed = load_language(chosen) if chosen else None
    if not file:
        return listed.definition if listed else ""
    with blaming(file.name):
        own = read_language(file.getvalue())
        if listed and listed.code != own.code:
            raise SemAlignError(f"This file is for {own.name}, but {listed.name} is chosen under Language")
    return own.definition


@cache
def _listed() -> Sequence[str]:
    """Return the languages with word lists, and then all the others."""
    names = language_names()
    return [*sorted(language_codes(), key=lambda code: names.get(code, code)), *names]


def _label(definition: str) -> str:
    code = code_of(definition)
    return f"{language_names().get(code, code)} ({code})" if code else "Detect"
