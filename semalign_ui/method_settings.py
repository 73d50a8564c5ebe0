"""Widgets for choosing an aligner and its settings."""

from dataclasses import replace
from pathlib import Path

import streamlit as st

from semalign_core.align.corpus import Aligner
from semalign_core.align.methods import THRESHOLD, Backend, Method, Settings, make_aligner
from semalign_core.text.encoder import SUGGESTED_ENCODER

_METHODS = {
    Method.SEMALIGN: "SemAlign",
    Method.WMD: "WMD (Anchiêta and Pardo)",
    Method.RULES: "Rules",
    Method.STATISTICAL: "Statistical",
}


def settings_inputs(key: str) -> Settings:
    # Anyone who reaches a shared server could otherwise make it read a path or download a model.
    is_shared = st.get_option("server.address") not in ("127.0.0.1", "localhost", "::1")
    vectors = st.text_input(
        "Word vectors",
        key=f"vectors-{key}",
        placeholder="The path of a file that gensim reads",
        help="For WMD and the TAMR-style rules. The paper's are NILC's 100-dimension GloVe vectors.",
        disabled=is_shared,
    )
    encoder = st.text_input(
        "Encoder",
        key=f"encoder-{key}",
        placeholder="A Hugging Face model",
        help="Gives vectors where there is no file, and synonyms to SemAlign. Needs the neural extra. "
        f"Try `{SUGGESTED_ENCODER}`.",
        disabled=is_shared,
    )
    threshold = st.slider("WMD threshold", 0.0, 2.0, THRESHOLD, 0.05, key=f"threshold-{key}")
    lemmatiser = st.radio(
        "Lemmas for the other methods", [Backend.SIMPLEMMA, Backend.STANZA], horizontal=True, key=f"lemmas-{key}"
    )
    settings = Settings(
        Path(vectors.strip()).expanduser() if vectors.strip() else None, encoder.strip(), threshold, lemmatiser
    )
    return replace(settings, vectors=None, encoder="") if is_shared else settings


class MethodChoice:
    def __init__(self, key: str) -> None:
        self._method = st.selectbox("Aligner", list(_METHODS), format_func=_METHODS.__getitem__, key=f"method-{key}")
        self._settings = settings_inputs(key)

    def aligner(self, language: str) -> Aligner:
        with st.spinner("Loading the aligner…"):
            return make_aligner(language, self._method, self._settings)
