"""A text box that reports as it is typed in; Streamlit's own waits until it loses focus."""

from pathlib import Path

import streamlit as st

_mount = st.components.v2.component(
    "semalign_live_editor",
    html="""<label><span></span><div><pre aria-hidden="true"></pre>
    <textarea spellcheck="false" autocapitalize="off"></textarea></div></label>""",
    css=Path(__file__).with_suffix(".css").read_text("utf-8"),
    js=Path(__file__).with_suffix(".js").read_text("utf-8"),
)


def live_text(initial: str, key: str) -> str:
    """Return the text of the box with this key. It is kept for the session even while the box is not shown."""
    kept = f"{key}-text"
    if (typed := st.session_state.get(key, {}).get("text")) is not None:
        st.session_state[kept] = typed
    return str(st.session_state.get(kept, initial))


def live_editor(label: str, initial: str, key: str, *, height: str = "7rem", faulty: list[int] | None = None) -> str:
    """Show the box, and return its text. With `faulty`, lines are numbered and those are marked."""
    text = live_text(initial, key)
    data = {"key": key, "label": label, "text": text, "height": height, "faulty": faulty}
    _mount(key=key, data=data, on_text_change=lambda: None)
    return text
