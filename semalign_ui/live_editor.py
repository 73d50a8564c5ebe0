"""A text box that reports as it is typed in; Streamlit's own waits until it loses focus."""

from collections.abc import Callable
from pathlib import Path

import streamlit as st

_mount = st.components.v2.component(
    "semalign_live_editor",
    html="""<label><span></span><div><pre aria-hidden="true"></pre>
    <textarea spellcheck="false" autocapitalize="off"></textarea></div></label>""",
    css=Path(__file__).with_suffix(".css").read_text("utf-8"),
    js=Path(__file__).with_suffix(".js").read_text("utf-8"),
)


def live_editor(
    label: str, initial: str, key: str, *, rows: int = 5, faulty_line: Callable[[str], int] | None = None
) -> str:
    """Return the text, which is kept for the session even while the box is not shown.

    With `faulty_line`, lines are numbered, and the one that it finds in the text is marked.
    """
    kept = f"{key}-text"
    if (typed := st.session_state.get(key, {}).get("text")) is not None:
        st.session_state[kept] = typed
    text = str(st.session_state.get(kept, initial))
    data = {"label": label, "text": text, "rows": rows, "faulty": faulty_line(text) if faulty_line else None}
    _mount(key=key, data=data, on_text_change=lambda: None)
    return text
