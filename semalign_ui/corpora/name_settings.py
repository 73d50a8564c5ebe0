"""Widgets for choosing where Chinese names come from."""

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from semalign_core.errors import blaming
from semalign_core.formats.name_dictionary import read_dictionary
from semalign_core.formats.pairs import read_parallel
from semalign_core.names.settings import Method, Segmenter, Settings
from semalign_core.store.names.dictionary import earlier_decisions
from semalign_ui.files import choose_encoding, read_upload
from semalign_ui.page import Page

GIVEN = "given"
_METHODS = {
    Method.SEMALIGN: ("Propose them", "The best span of characters. With a file of word links, the paper's method."),
    Method.PAPER: ("Propose them as the paper does", "The words that are linked to the name."),
    GIVEN: ("Check the file's own", "Those in the column sbn_zh, each with a risk and reasons."),
}
_ENCODER_HELP = "Needs the neural extra. Try `sentence-transformers/LaBSE`."


class NameChoice:
    def __init__(self, key: str, methods: list[str]) -> None:
        captions = [_METHODS[method][1] for method in methods]
        self.method = st.radio(
            "Chinese names", methods, format_func=lambda m: _METHODS[m][0], captions=captions, key=f"names-method-{key}"
        )
        self._links = st.file_uploader(
            "Word links, if you have them: GIZA++'s A3.final, or Pharaoh", key=f"names-links-{key}"
        )
        with st.expander("More options"):
            self._encoding = choose_encoding(f"names-encoding-{key}")
            self._parallel = st.file_uploader(
                "More parallel text to learn from", accept_multiple_files=True, key=f"names-parallel-{key}"
            )
            self._dictionary = st.file_uploader("A dictionary of earlier decisions", key=f"names-dictionary-{key}")
            self._encoder = st.text_input(
                "Encoder", key=f"names-encoder-{key}", placeholder="A Hugging Face model", help=_ENCODER_HELP
            )
            segmenter = st.radio("Chinese words", list(Segmenter), horizontal=True, key=f"names-words-{key}")
        self._segmenter = str(segmenter)

    def text(self, file: UploadedFile | None) -> str:
        return read_upload(file, self._encoding) if file else ""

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
