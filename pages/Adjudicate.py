"""Settle what annotators disagree on."""

import streamlit as st

from semalign_core.store.items import FINAL
from semalign_core.store.queue import Queue, Scope
from semalign_ui.export_menu import export_menu
from semalign_ui.page import AGREEMENT, Page, show_text
from semalign_ui.workbench.component import workbench

page = Page("Adjudicate")
with page.tools:
    show_text("Adjudicating", "chip main", fit=True)
corpus = page.choose_corpus(lambda corpus: corpus.reviewable_count)
with page.tools.container(width="content"):
    export_menu(page, corpus)
if st.query_params.get("item") or Queue(page.store, corpus, FINAL, scope=Scope.DISPUTED).following(None, 1):
    workbench(page, corpus, adjudicating=True)
else:
    st.info("There is nothing to adjudicate: no item is flagged, and no two annotators differ.")
    if label := st.text_input("To rule on an item all the same, give its id", width=400):
        st.query_params.from_dict({"corpus": corpus.name, "item": label})
        st.rerun()
    st.page_link(AGREEMENT, label="Back to the agreement", icon=":material/arrow_back:")
