"""Renew a corpus's proposals."""

import streamlit as st

from semalign_core.names.settings import Method
from semalign_core.store.corpora import Corpus
from semalign_core.store.importing import propose_again
from semalign_core.store.names.importing import propose_names_again
from semalign_ui.corpora.name_settings import NameChoice
from semalign_ui.corpora.progress import names_bar, record_bar
from semalign_ui.display import messages
from semalign_ui.method_settings import MethodChoice
from semalign_ui.page import Page
from semalign_ui.session import finish


@st.dialog("Propose again")
def propose_again_dialog(page: Page, corpus: Corpus) -> None:
    page.check()
    outcome = st.container()
    st.caption(
        "Replaces the proposals, also those that came with the file. Decisions stay as they are. "
        "**More → Undo the last import** brings the proposals back."
    )
    choice = NameChoice(str(corpus.id), list(Method)) if corpus.is_names else MethodChoice(str(corpus.id))
    if st.button("Replace the proposals", type="primary"):
        with outcome, messages():
            if isinstance(choice, NameChoice):
                with names_bar() as on_progress:
                    report = propose_names_again(page.store, corpus, choice.settings(page), on_progress)
            else:
                aligner = choice.aligner(corpus.language)
                with record_bar(lambda count, _: count / corpus.item_count) as on_record:
                    report = propose_again(page.store, corpus, aligner, on_record)
            finish(f"{report}.")
