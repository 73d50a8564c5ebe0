"""Say what an import did, and take it back. A report may ask for action, so it stays on the page, unlike a notice."""

from typing import NoReturn
from uuid import uuid4

import streamlit as st

from semalign_core.store.corpora import Corpus
from semalign_core.store.importing import Imported
from semalign_core.store.journal import LastImport, last_import, undo_import
from semalign_ui.display import literal, messages, run_script, show_text
from semalign_ui.page import Page
from semalign_ui.session import empty_forms


def finish_import(imported: Imported) -> NoReturn:
    empty_forms()
    _report(imported.describe(), imported.corpus, can_undo=imported.can_undo)


def show_report(page: Page) -> Corpus | None:
    """Show what the last run imported or undid, and return its corpus."""
    if "import_report" not in st.session_state:
        return None
    report: tuple[str, Corpus, bool] = st.session_state.pop("import_report")
    text, corpus, can_undo = report
    with st.container(horizontal=True, vertical_alignment="center"):
        st.success(literal(text))
        if can_undo:
            _undo_button(page, corpus, last_import(page.store, corpus))
    # The form's button is far down. Streamlit does not run the same script twice, so each import's differs.
    run_script(f"document.querySelector('[data-testid=stMain]').scrollTo(0, 0) // {uuid4().hex}")
    return corpus


@st.dialog("Undo the last import")
def undo_dialog(page: Page, corpus: Corpus, last: LastImport | None) -> None:
    page.check()
    if last is None:
        st.info(literal(f"{corpus.name} has no import that can be undone."))
        return
    outcome = st.container()
    show_text(f"{last.made_at:%Y-%m-%d %H:%M} UTC: {last.report}.")
    st.caption(
        "It made the corpus, which goes to Removed corpora unless it has decisions."
        if last.made_corpus
        else "Its records go back to how they were. Those that someone has decided on or repaired since stay."
    )
    if st.button("Undo the import", type="primary"):
        with outcome, messages(), st.spinner("Undoing…"):
            _report(undo_import(page.store, corpus, last.id), corpus, can_undo=False)


@st.fragment
def _undo_button(page: Page, corpus: Corpus, last: LastImport | None) -> None:
    """A fragment, since the report is gone when the whole page runs again."""
    if st.button("Undo…", icon=":material/undo:"):
        undo_dialog(page, corpus, last)


def _report(text: str, corpus: Corpus, *, can_undo: bool) -> NoReturn:
    st.session_state["import_report"] = text, corpus, can_undo
    st.rerun()
