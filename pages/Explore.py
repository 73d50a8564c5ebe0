"""Search a corpus, and see what its links say."""

import streamlit as st

from semalign_ui.explore.coverage import show_coverage
from semalign_ui.explore.inconsistencies import show_inconsistencies
from semalign_ui.explore.opening import open_view
from semalign_ui.explore.pairings import show_pairings
from semalign_ui.explore.searching import show_search
from semalign_ui.explore.widgets import STYLE
from semalign_ui.page import STAFF, Page

PARTS = {
    "Search": show_search,
    "Pairings": show_pairings,
    "Inconsistencies": show_inconsistencies,
    "Coverage": show_coverage,
}

page = Page("Explore", STAFF)
st.html(STYLE)
corpus = page.choose_corpus()
bar = st.container(horizontal=True, vertical_alignment="center")
st.session_state.setdefault("explore-part", "Search")
part = bar.segmented_control(
    "Part", list(PARTS), required=True, key="explore-part", persist_state="session", label_visibility="collapsed"
)
show = PARTS[part or "Search"]
show(page, open_view(page, corpus, bar, to_count=show is not show_search))
