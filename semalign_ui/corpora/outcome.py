"""Say what an import did. It may ask for action, so it stays on the page, unlike a notice."""

from typing import NoReturn
from uuid import uuid4

import streamlit as st

from semalign_core.store.corpora import Corpus
from semalign_core.store.importing import Imported
from semalign_ui.display import literal, run_script
from semalign_ui.session import empty_forms


def finish_import(imported: Imported) -> NoReturn:
    st.session_state["imported"] = imported
    empty_forms()
    st.rerun()


def show_imported() -> Corpus | None:
    imported: Imported | None = st.session_state.pop("imported", None)
    if not imported:
        return None
    st.success(literal(imported.describe()))
    # The form's button is far down. Streamlit does not run the same script twice, so each import's differs.
    run_script(f"document.querySelector('[data-testid=stMain]').scrollTo(0, 0) // {uuid4().hex}")
    return imported.corpus
