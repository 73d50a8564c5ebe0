"""Widgets for running an aligner over a corpus."""

from collections.abc import Callable

import streamlit as st

from semalign_core.align.corpus import OnRecord
from semalign_core.record import AnyRecord
from semalign_core.store.corpora import Corpus
from semalign_core.store.importing import propose_again
from semalign_ui.method_settings import MethodChoice
from semalign_ui.page import Page, messages


def progress_bar(share_done: Callable[[int, AnyRecord], float]) -> OnRecord:
    """Show a bar, and return what to call with each finished record."""
    bar, count = st.progress(0.0, "Reading…"), 0

    def on_record(record: AnyRecord) -> None:
        nonlocal count
        count += 1
        if count % 100 == 0:
            bar.progress(min(share_done(count, record), 1.0), f"{count:,} records aligned")

    return on_record


@st.dialog("Propose again")
def propose_again_dialog(page: Page, corpus: Corpus) -> None:
    page.check()
    outcome = st.container()
    st.caption("Replaces the proposals, also those that came with the file. Decisions stay as they are.")
    choice = MethodChoice(str(corpus.id))
    if st.button("Replace the proposals", type="primary"):
        with outcome, messages():
            aligner = choice.aligner(corpus.language)
            propose_again(page.store, corpus, aligner, progress_bar(lambda count, _: count / corpus.item_count))
            st.session_state["notice"] = f"{corpus.name} has new proposals"
            st.rerun()
