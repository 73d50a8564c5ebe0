"""The workbench on a corpus's disputes, or the way to any record where there are none."""

import streamlit as st

from semalign_core.errors import SemAlignError
from semalign_core.store.corpora import Corpus
from semalign_core.store.items import FINAL
from semalign_core.store.queue import Queue, Scope
from semalign_ui.display import messages
from semalign_ui.navigation import AGREEMENT
from semalign_ui.page import Page
from semalign_ui.workbench.component import workbench


def show_adjudication(page: Page, corpus: Corpus) -> None:
    queue, label = Queue(page.store, corpus, FINAL, scope=Scope.DISPUTED), st.query_params.get("item", "")
    if queue.following(None, 1) or _has_record(queue, label):
        workbench(page, corpus, adjudicating=True)
        return
    st.info("There is nothing to adjudicate: no record is flagged, and no two annotators differ.")
    if label := st.text_input("To rule on a record all the same, give its id", label, width=400).strip():
        with messages():
            queue.find(label)
            st.query_params.from_dict({"corpus": corpus.name, "item": label})
            st.rerun()
    st.page_link(AGREEMENT, label="Back to Agreement", icon=":material/arrow_back:")


def _has_record(queue: Queue, label: str) -> bool:
    try:
        return bool(label and queue.find(label))
    except SemAlignError:
        return False
