"""Mount the workbench, and pass its requests to the server side."""

from pathlib import Path

import streamlit as st

from semalign_core.store.corpora import Corpus
from semalign_core.store.database import Store
from semalign_core.store.review import Review
from semalign_ui.workbench.server import Server

_FOLDER = Path(__file__).parent
# An inline component is one module, so these share a scope, in this order.
_SCRIPTS = (
    "dom",
    "links",
    "connection",
    "session",
    "selection",
    "graph",
    "sentence",
    "panels",
    "dialogs",
    "commands",
    "main",
)

_mount = st.components.v2.component(
    "semalign_workbench",
    html=(_FOLDER / "workbench.html").read_text("utf-8"),
    css=(_FOLDER / "workbench.css").read_text("utf-8"),
    js="\n".join((_FOLDER / "js" / f"{name}.js").read_text("utf-8") for name in _SCRIPTS),
)


@st.fragment
def workbench(store: Store, corpus: Corpus, annotator: str) -> None:
    server: Server | None = st.session_state.get("workbench_server")
    if server is None or (server.review.corpus, server.review.annotator) != (corpus, annotator):
        server = st.session_state["workbench_server"] = Server(Review(store, corpus, annotator))
    request = st.session_state.get("workbench", {}).get("request")
    _mount(key="workbench", data=server.data(request), on_request_change=lambda: None)
