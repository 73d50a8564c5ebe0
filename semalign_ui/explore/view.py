"""Choose what the Explore page shows."""

from pathlib import Path

import streamlit as st

from semalign_core.store.corpora import Corpus
from semalign_ui.explore.coverage import show_coverage
from semalign_ui.explore.inconsistencies import show_inconsistencies
from semalign_ui.explore.opening import open_view
from semalign_ui.explore.pairings import show_pairings
from semalign_ui.explore.searching import show_search
from semalign_ui.page import Page

_PARTS = {
    "Search": show_search,
    "Pairings": show_pairings,
    "Inconsistencies": show_inconsistencies,
    "Coverage": show_coverage,
}


def show_explore(page: Page, corpus: Corpus) -> None:
    st.html(Path(__file__).with_name("explore.css"))
    bar = st.container(horizontal=True, vertical_alignment="center")
    st.session_state.setdefault("explore-part", "Search")
    part = bar.segmented_control(
        "Part", list(_PARTS), required=True, key="explore-part", persist_state="session", label_visibility="collapsed"
    )
    show = _PARTS[part or "Search"]
    show(page, open_view(page, corpus, bar, to_count=show is not show_search))
