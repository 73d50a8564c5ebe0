"""Compare the aligners."""

import streamlit as st

from semalign_ui.comparing import run_comparison, show_corpus, show_sentence
from semalign_ui.method_settings import settings_inputs
from semalign_ui.page import Page, messages

page = Page("Compare")
corpus = page.choose_corpus()
with page.tools.popover("Settings", icon=":material/tune:"):
    settings = settings_inputs("compare")
with messages(stop=True):
    comparison, references = run_comparison(page, corpus, settings)
if not settings.vectors and not settings.encoder:
    st.caption(
        "To add the paper's WMD method and the TAMR-style rules, give word vectors or an encoder under Settings."
    )
on_corpus, on_sentence = st.tabs(["On the corpus", "On a sentence"])
with on_corpus:
    show_corpus(comparison, references)
with on_sentence:
    show_sentence(comparison, references)
