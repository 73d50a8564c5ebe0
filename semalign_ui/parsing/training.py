"""Train the AMR parser on a stored corpus, and say how to train the one for DRS."""

import re

import streamlit as st

from semalign_core.extras import install_command
from semalign_core.store.corpora import Corpus
from semalign_core.store.exporting import What
from semalign_core.store.parsing import list_models, models_folder, new_model_folder, training_records
from semalign_core.text.language import load_language
from semalign_core.wording import counted
from semalign_ui.display import messages, progress_bar, show_heading, show_text
from semalign_ui.navigation import HOME
from semalign_ui.page import Page
from semalign_ui.parsing.choosing import select_trained

_SENTENCES = {What.CURRENT: "Gold plus proposals", What.GOLD: "Gold only"}


def offer_training(page: Page) -> None:
    if not list_models():
        show_text("There is no model yet. Train one, and it drafts a graph for any sentence you type.", "quiet")
    amr, drs = st.columns(2, gap="medium")
    with drs.container(border=True):
        show_heading("Train a DRS parser")
        st.markdown("This takes much longer and needs torch, so it runs in a terminal. The model then appears here.")
        folder = f'"{models_folder() / "drs"}"'  # the one way of quoting that every shell takes
        commands = f"{install_command('neural')}\nsemalign train drs TRAIN.sbn --lang zh -o {folder}"
        st.code(commands, language=None, wrap_lines=True)
    with amr:
        _amr_form(page)


def _amr_form(page: Page) -> None:
    corpora = {c.name: c for c in page.corpora() if c.readable_count and not c.is_drs and not c.is_names}
    if not corpora:
        st.page_link(HOME, label="To train an AMR parser, first import a corpus of AMR graphs")
        return
    with st.form("train"):
        show_heading("Train an AMR parser")
        corpus = corpora[st.selectbox("Corpus", list(corpora), format_func=lambda name: _describe(corpora[name]))]
        what = st.radio("Sentences", list(_SENTENCES), format_func=_SENTENCES.__getitem__, horizontal=True)
        name = st.text_input("Name of the model", placeholder="The corpus's name").strip()
        st.caption("A thousand sentences take under a minute, and a useful parser needs several hundred.")
        if st.form_submit_button("Train", type="primary"):
            with messages():
                _train(page, corpus, what, name or "-".join(re.findall(r"\w+", corpus.name[:60])))


def _train(page: Page, corpus: Corpus, what: What, name: str) -> None:
    from semalign_core.parse.amr.training import train_model

    folder = new_model_folder(name)

    def on_step(doing: str, share: float) -> None:
        page.verify()
        advance(f"{doing}… Stay on this page until it is done.", share)

    with progress_bar("Reading the corpus…") as advance:
        records = training_records(page.store, corpus, page.annotator, what)
        trained = train_model(records, corpus.language, folder, on_step)
    select_trained(name, trained.describe())


def _describe(corpus: Corpus) -> str:
    return f"{corpus.name} ({load_language(corpus.language).name}, {counted(corpus.readable_count, 'sentence')})"
