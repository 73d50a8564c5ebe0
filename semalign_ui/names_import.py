"""Import English–Chinese pairs, and propose or check their names."""

from pathlib import PurePath

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from semalign_core.errors import SemAlignError, blaming
from semalign_core.formats.decoding import decode
from semalign_core.formats.name_dictionary import read_dictionary
from semalign_core.formats.pairs import read_pairs, read_parallel, read_text_files
from semalign_core.names.settings import Method, Segmenter, Settings
from semalign_core.store.corpora import Corpus
from semalign_core.store.names.dictionary import earlier_decisions
from semalign_core.store.names.importing import OnProgress, import_names, propose_names_again
from semalign_ui.import_form import ENCODINGS
from semalign_ui.page import Page, messages

_GIVEN = "given"
_METHODS = {
    Method.SEMALIGN: ("Propose them", "The best span of characters. With a file of word links, the paper's method."),
    Method.PAPER: ("Propose them as the paper does", "The words that are linked to the name."),
    _GIVEN: ("Check the file's own", "Those in the column sbn_zh, each with a risk and reasons."),
}
_TEXT_FILES = ("English sentences", "Chinese sentences", "English DRSs", "Chinese DRSs, to check")


class _Choices:
    def __init__(self, key: str, methods: list[str]) -> None:
        captions = [_METHODS[method][1] for method in methods]
        self.method = st.radio(
            "Chinese names", methods, format_func=lambda m: _METHODS[m][0], captions=captions, key=f"names-method-{key}"
        )
        self._links = st.file_uploader("Word links, if you have them (A3.final or Pharaoh)", key=f"names-links-{key}")
        with st.expander("More options"):
            self._encoding = st.selectbox("Encoding", ENCODINGS, key=f"names-encoding-{key}")
            self._parallel = st.file_uploader(
                "More parallel text to learn from", accept_multiple_files=True, key=f"names-parallel-{key}"
            )
            self._dictionary = st.file_uploader("A dictionary of earlier decisions", key=f"names-dictionary-{key}")
            self._encoder = st.text_input(
                "Encoder", key=f"names-encoder-{key}", placeholder="sentence-transformers/LaBSE (neural extra)"
            )
            segmenter = st.radio("Chinese words", list(Segmenter), horizontal=True, key=f"names-words-{key}")
        self._segmenter = str(segmenter)

    def text(self, file: UploadedFile | None) -> str:
        with blaming(file.name if file else ""):
            text = decode(file.getvalue(), self._encoding) if file else ""
            if file and not text.strip():
                raise SemAlignError("The file is empty")
        return text

    def settings(self, page: Page) -> Settings:
        decided = earlier_decisions(page.store, page.annotator)
        parallel = []
        for file in self._parallel:
            with blaming(file.name):
                parallel += read_parallel(self.text(file))
        with blaming(self._dictionary.name if self._dictionary else ""):
            given = read_dictionary(self.text(self._dictionary))
        links = self.text(self._links)
        method = Method.PAPER if links or self.method == Method.PAPER else Method.SEMALIGN
        return Settings(method, links, parallel, self._encoder.strip(), self._segmenter, {**decided, **given})


def names_import_form(page: Page) -> None:
    source = st.session_state.get("imports", 0)
    with st.form(f"names-import-{source}"):
        table_tab, text_tab = st.tabs(["One table", "Parallel text files"])
        table = table_tab.file_uploader("A table with id, en, zh and sbn_en", key=f"names-table-{source}")
        files = [text_tab.file_uploader(label, key=f"names-{label}-{source}") for label in _TEXT_FILES]
        name = st.text_input("Name of the corpus", placeholder="The file's name", key=f"names-name-{source}")
        choices = _Choices(f"import-{source}", list(_METHODS))
        if not st.form_submit_button("Import the pairs", type="primary"):
            return
        with messages():
            first = table or files[0]
            if not first or bool(table) == any(files) or (not table and not files[2]):
                raise SemAlignError("Upload either one table, or the files of sentences and their English DRSs")
            pairs = read_pairs(choices.text(table)) if table else read_text_files(*map(choices.text, files))
            name, keep_given = name.strip() or PurePath(first.name).stem, choices.method == _GIVEN
            imported = import_names(page.store, name, pairs, choices.settings(page), _bar(), keep_given=keep_given)
            st.session_state.update(imports=source + 1, imported=imported.corpus.id, notice=imported.describe())
            st.rerun()


@st.dialog("Propose again")
def propose_names_dialog(page: Page, corpus: Corpus) -> None:
    page.check()
    outcome = st.container()
    st.caption("Replaces the proposals, also those that came with the file. Decisions stay as they are.")
    choices = _Choices(str(corpus.id), list(Method))
    if st.button("Replace the proposals", type="primary"):
        with outcome, messages():
            propose_names_again(page.store, corpus, choices.settings(page), _bar())
            st.session_state["notice"] = f"{corpus.name} has new proposals"
            st.rerun()


def _bar() -> OnProgress:
    bar = st.progress(0.0, "Reading…")

    def on_progress(done: int, total: int) -> None:
        bar.progress(min(done / max(total, 1), 1.0), "Finding the names…" if done < total else "Storing…")

    return on_progress
