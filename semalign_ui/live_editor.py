"""A text box that reports as it is typed in; Streamlit's own waits until it loses focus."""

import streamlit as st

_mount = st.components.v2.component(
    "semalign_live_editor",
    html='<label><span></span><textarea rows="5" spellcheck="false"></textarea></label>',
    css="""
    label { display: grid; gap: 4px; font: 14px var(--st-font); }
    textarea {
      padding: 8px; resize: vertical; font: 13px/1.4 var(--st-code-font), monospace; border-radius: 8px;
      color: var(--st-text-color); background: var(--st-secondary-background-color); border: 1px solid #8885;
    }
    """,
    js="""
    export default function ({ parentElement, data, setStateValue }) {
      const box = parentElement.querySelector("textarea");
      if (!box.oninput) [parentElement.querySelector("span").textContent, box.value] = [data.label, data.text];
      box.oninput = () => {
        clearTimeout(box.timer);
        box.timer = setTimeout(() => setStateValue("text", box.value), 250);
      };
      box.onkeydown = (event) => event.stopPropagation(); // Streamlit would take R and C for its own shortcuts
    }
    """,
)


def live_editor(label: str, initial: str, key: str) -> str:
    """Return the text, which is kept for the session even while the box is not shown."""
    kept = f"{key}-text"
    data = {"label": label, "text": st.session_state.get(kept, initial)}
    typed = _mount(key=key, data=data, on_text_change=lambda: None).get("text")
    if typed is not None:
        st.session_state[kept] = typed
    return str(st.session_state.get(kept, initial))
