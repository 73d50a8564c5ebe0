"""The home page: corpora and import."""

import streamlit as st

from semalign_ui.corpus_list import show_corpora
from semalign_ui.import_form import import_form
from semalign_ui.names_import import names_import_form
from semalign_ui.page import EVERYONE, LEARN, STAFF, Page, literal, show_text

page = Page("Corpora", EVERYONE)
if page.role not in STAFF:
    st.switch_page(LEARN)
show_text("Which words express which nodes?", "tagline")
show_text("Open a corpus, check each proposed link between sentence and graph, and export the result as gold.", "quiet")
if notice := st.session_state.pop("notice", ""):
    st.success(literal(notice))
corpora, importing = st.columns([3, 2], gap="medium")
with corpora:
    show_corpora(page)
if page.is_lead:
    graphs, names = importing.tabs(["Import graphs to align", "Import English–Chinese pairs"], key="import-kind")
    with graphs:
        import_form(page)
    with names:
        names_import_form(page)
