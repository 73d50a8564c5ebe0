"""The pages, who may open them, and ways from one to another."""

from pathlib import PurePosixPath
from urllib.parse import urlencode

import streamlit as st

from semalign_core.project import Corpus, Role

LEADS, STAFF, EVERYONE = (Role.LEAD,), (Role.LEAD, Role.ANNOTATOR), tuple(Role)
HOME, ALIGN, NAMES, REPAIR = "app.py", "pages/Align.py", "pages/Names.py", "pages/Repair.py"
AGREEMENT, ADJUDICATE, TEAM = "pages/Agreement.py", "pages/Adjudicate.py", "pages/Team.py"
LEARN = "pages/Learn.py"

# In the order of the work: annotate, run a team, measure.
_LINKS = [
    (HOME, "Corpora", STAFF),
    (ALIGN, "Align", STAFF),
    (NAMES, "Names", STAFF),
    ("pages/Explore.py", "Explore", STAFF),
    (LEARN, "Learn", EVERYONE),
    (TEAM, "Team", LEADS),
    (AGREEMENT, "Agreement", LEADS),
    ("pages/Compare.py", "Compare", LEADS),
    ("pages/Parse.py", "Parse", LEADS),
    ("pages/Score.py", "Score", EVERYONE),
]


def show_links(role: Role) -> None:
    with st.container(horizontal=True, wrap=False, vertical_alignment="center", gap="xxsmall", key="pages"):
        for path, label, roles in _LINKS:
            if role in roles:
                st.page_link(path, label=label)


def open_corpus(corpus: Corpus, path: str = "") -> None:
    """Go to a page with this corpus chosen; by default to where it is reviewed."""
    st.session_state["last_corpus"] = corpus.name
    st.switch_page(path or f"pages/{corpus.kind.page}.py")


def address(path: str, corpus: Corpus, label: str, more: dict[str, str] | None = None) -> str:
    """Return the relative URL that opens a record on a page."""
    return f"{PurePosixPath(path).stem}?" + urlencode({"corpus": corpus.name, "item": label} | (more or {}))
