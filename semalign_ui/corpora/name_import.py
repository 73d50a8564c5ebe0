"""Import English–Chinese pairs, and propose or check their names."""

from pathlib import PurePath

import streamlit as st

from semalign_core.errors import SemAlignError, blaming
from semalign_core.formats.pairs import read_pairs
from semalign_core.names.settings import Method
from semalign_core.names.text_files import read_text_files
from semalign_core.store.names.importing import import_names
from semalign_ui.corpora.name_settings import GIVEN, NameChoice
from semalign_ui.corpora.outcome import finish_import
from semalign_ui.corpora.progress import names_bar
from semalign_ui.display import messages
from semalign_ui.page import Page
from semalign_ui.session import form_key

_TEXT_FILES = ("English sentences", "Chinese sentences", "English DRSs", "Chinese DRSs, to check")


def name_import_form(page: Page) -> None:
    with st.form(form_key("names-import")):
        table_tab, text_tab = st.tabs(["One table", "Parallel text files"])
        table = table_tab.file_uploader("A table with the columns en, zh and sbn_en", key=form_key("names-table"))
        files = [text_tab.file_uploader(label, key=form_key(label)) for label in _TEXT_FILES]
        name = st.text_input("Name of the corpus", placeholder="The file's name", key=form_key("names-name"))
        choices = NameChoice(form_key("import"), [*Method, GIVEN])
        outcome = st.container()  # above the button, which may be at the window's edge
        if not st.form_submit_button("Import the pairs", type="primary"):
            return
        with outcome, messages():
            first = table or files[0]
            if not first or bool(table) == any(files) or (not table and not files[2]):
                raise SemAlignError("Upload either one table, or the files of sentences and their English DRSs")
            if table:
                with blaming(table.name):
                    pairs = read_pairs(choices.text(table))
            else:
                pairs = read_text_files(*map(choices.text, files))
            name, keep_given = name.strip() or PurePath(first.name).stem, choices.method == GIVEN
            with names_bar() as on_progress:
                imported = import_names(
                    page.store, name, pairs, choices.settings(page), on_progress, keep_given=keep_given
                )
            finish_import(imported)
