"""Mount the workbench, and pass its requests to the server side."""

import streamlit as st

from semalign_core.project.corpora import Corpus
from semalign_core.project.team.adjudication import Adjudication
from semalign_core.store.database import StoreUnavailable
from semalign_ui.display import messages
from semalign_ui.navigation import STAFF
from semalign_ui.page import Page, SignedOut
from semalign_ui.session import remembered
from semalign_ui.workbench.exchange import Exchange
from semalign_ui.workbench.name_server import NameServer
from semalign_ui.workbench.server import Server
from semalign_ui.workbench.sources import FOLDER, scripts, styles

_CODE = {
    "js": scripts(
        *("dom", "links", "connection", "session", "selection", "graph", "sentence", "panels", "banners", "dialogs"),
        *("commands", "gestures", "workbench", "link_bench", "dispute_bench", "pair", "name_panels", "dictionary"),
        *("name_bench", "notation", "exercise_panels", "exercise_bench", "main"),
    ),
    "css": styles("frame", "bars", "links", "sentence", "graph", "dialogs", "disputes", "names", "exercise"),
}
_mount = st.components.v2.component(
    "semalign_workbench", html=(FOLDER / "workbench.html").read_text("utf-8"), js=scripts("loader")
)
_LEARN = FOLDER.parent / "learn"
_mount_watch = st.components.v2.component(
    "semalign_watch_aligner",
    html='<div class="workbench watch"></div>',
    css=styles("frame", "links", "sentence", "graph", "exercise") + styles("watch", folder=_LEARN),
    js=scripts("dom", "links", "graph", "sentence", "panels", "notation") + scripts("matching", "watch", folder=_LEARN),
)


@st.fragment
def workbench(page: Page, corpus: Corpus, *, adjudicating: bool = False) -> None:
    def serve() -> Server:
        review = Adjudication(page.store, corpus, page.annotator) if adjudicating else page.review(corpus)
        return (NameServer if corpus.is_names else Server)(review, may_repair=page.role in STAFF)

    outage = None
    try:
        page.verify()
    except SignedOut:
        st.rerun()
    except StoreUnavailable as error:
        outage = error
    with messages(stop=True):
        server = remembered("workbench_server", (corpus, page.annotator, page.role, adjudicating), serve)
    mount(page, server, outage)


def mount(page: Page, server: Exchange, outage: StoreUnavailable | None) -> None:
    """In an outage access cannot be checked, so nothing is answered. The bench stays, and its outbox keeps trying."""
    request = st.session_state.get("workbench", {}).get("request")
    data = server.data(None if outage else request)
    data["namesAnnotator"] = page.account is None  # where nobody signs in, the URL says who is deciding
    if outage:
        data["reply"] = {"id": request and request["id"], "failure": server.describe_outage(outage)}
    if not request:  # only a window that has the code makes requests
        data["code"] = _CODE
    _mount(key="workbench", data=data, on_request_change=lambda: None)


def mount_watch(data: dict[str, object]) -> None:
    """Show the aligner's phases on one sentence."""
    _mount_watch(key="watch", data=data)
