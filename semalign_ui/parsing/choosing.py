"""Choose a model: one of the app's, one in any folder, or none in order to train one."""

from pathlib import Path

import streamlit as st

from semalign_core.parse.models import MANIFEST, Model, Parser, find_model
from semalign_core.paths import typed_path
from semalign_core.store.parsing import list_models
from semalign_core.text.language import load_language
from semalign_ui.display import messages, show_text
from semalign_ui.session import finish

# No folder's name has a slash, so these clash with no model.
_NEW, _ELSEWHERE = "/new", "/elsewhere"
_LABELS = {_NEW: "Train a model…", _ELSEWHERE: "A model in another folder…"}


def choose_model() -> Model | None:
    folders = list_models()
    if trained := st.session_state.pop("trained", None):
        st.session_state["model"] = trained
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.selectbox(
            "Model", [*folders, *_LABELS], format_func=lambda name: _LABELS.get(name, name), key="model", width=280
        )
        if name == _NEW:
            return None
        path = st.text_input("Folder", placeholder="Its path on the server", width=480) if name == _ELSEWHERE else ""
        summary = st.container()
    if name == _ELSEWHERE and not path.strip():
        st.stop()
    with messages(stop=True):
        model = find_model(folders.get(name) or typed_path(path))
    with summary:
        show_text(f"{model.kind.upper()} parser for {load_language(model.language).name}", "quiet")
    return model


def select_trained(name: str, notice: str) -> None:
    """Show a model that has just been trained."""
    st.session_state["trained"] = name
    finish(notice)


def load_parser(model: Model) -> Parser:
    return _load(model.folder, (model.folder / MANIFEST).stat().st_mtime_ns)


@st.cache_resource(max_entries=2, show_spinner="Loading the model…")
def _load(folder: Path, changed_at: int) -> Parser:
    return find_model(folder).load()
