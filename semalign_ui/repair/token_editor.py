"""A sentence's tokens, split by a click between two characters and merged by a click between two tokens."""

from pathlib import Path

import streamlit as st

_mount = st.components.v2.component(
    "semalign_token_editor",
    html="""<p id="label">Tokens
    <small>Click inside one to split it, or between two to merge them. Keys: ← → Space</small>
    </p><div id="tokens" tabindex="0" role="group" aria-labelledby="label"></div>""",
    css=Path(__file__).with_suffix(".css").read_text("utf-8"),
    js=Path(__file__).with_suffix(".js").read_text("utf-8"),
)


def edited_words(key: str) -> list[str] | None:
    """Return the tokens of the editor with this key, if it has changed them."""
    words = st.session_state.get(key, {}).get("words")
    return None if words is None else [str(word) for word in words]


def token_editor(words: list[str], stored: list[str], key: str) -> None:
    """Show the words; those that are not among the `stored` ones stand out."""
    _mount(key=key, data={"key": key, "words": words, "stored": stored}, on_words_change=lambda: None)
