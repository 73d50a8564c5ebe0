"""Put the home page together."""

import streamlit as st

from semalign_ui.corpora.graph_import import graph_import_form
from semalign_ui.corpora.listing import show_corpora
from semalign_ui.corpora.name_import import name_import_form
from semalign_ui.corpora.outcome import show_report
from semalign_ui.display import show_title
from semalign_ui.page import Page


def show_home(page: Page) -> None:
    show_title(
        "Which words express which nodes?",
        "Open a corpus, check each proposed link between sentence and graph, and export the result as gold.",
    )
    corpora, importing = st.columns([3, 2], gap="medium")
    with corpora.container(gap="xsmall"):
        show_corpora(page, just_imported=show_report(page))
    if page.is_lead:
        graphs, names = importing.tabs(["Import graphs to align", "Import English–Chinese pairs"], key="import-kind")
        with graphs:
            graph_import_form(page)
        with names:
            name_import_form(page)
