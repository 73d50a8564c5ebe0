"""Mount the workbench, and pass its requests to the server side."""

from pathlib import Path
from typing import Protocol

import streamlit as st

from semalign_core.store.adjudication import Adjudication
from semalign_core.store.corpora import Corpus
from semalign_core.store.database import StoreUnavailable
from semalign_ui.page import STAFF, Page, SignedOut, messages
from semalign_ui.workbench.name_server import NameServer
from semalign_ui.workbench.payload import Json
from semalign_ui.workbench.server import Server

_FOLDER = Path(__file__).parent
# An inline component is one module, so these share a scope, in this order.
_SCRIPTS = (
    *("dom", "links", "connection", "session", "selection", "graph", "sentence", "panels", "dialogs", "commands"),
    *("workbench", "link_bench", "dispute_bench", "pair", "name_panels", "dictionary", "name_bench"),
    *("notation", "exercise_panels", "exercise_bench", "main"),
)

_mount = st.components.v2.component(
    "semalign_workbench",
    html=(_FOLDER / "workbench.html").read_text("utf-8"),
    css="\n".join((_FOLDER / name).read_text("utf-8") for name in ("workbench.css", "names.css", "exercise.css")),
    js="\n".join((_FOLDER / "js" / f"{name}.js").read_text("utf-8") for name in _SCRIPTS),
)


class Answering(Protocol):
    def data(self, request: Json | None) -> Json: ...


@st.fragment
def workbench(page: Page, corpus: Corpus, *, adjudicating: bool = False) -> None:
    failure = ""
    try:
        page.verify()
    except SignedOut:
        st.rerun()
    except StoreUnavailable as error:  # the workbench stays, so that its outbox goes on trying
        failure = error.message
    owner = (corpus, page.annotator, page.role, adjudicating)
    if st.session_state.get("workbench_owner") != owner:
        with messages(stop=True):
            review = Adjudication(page.store, corpus, page.annotator) if adjudicating else page.review(corpus)
            server = (NameServer if corpus.is_names else Server)(review, may_repair=page.role in STAFF)
        st.session_state.update(workbench_server=server, workbench_owner=owner)
    mount(st.session_state["workbench_server"], names_annotator=page.account is None, failure=failure)


def mount(server: Answering, *, names_annotator: bool = False, failure: str = "") -> None:
    """With `names_annotator` the URL says who is deciding, as it must where nobody signs in."""
    request = st.session_state.get("workbench", {}).get("request")
    data = server.data(None if failure else request) | {"namesAnnotator": names_annotator}
    if failure:  # nothing is answered while access cannot be checked
        data["reply"] = {"id": request and request["id"], "failure": failure}
    _mount(key="workbench", data=data, on_request_change=lambda: None)
