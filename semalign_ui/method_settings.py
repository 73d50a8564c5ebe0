"""Widgets for choosing an aligner and its settings."""

from collections.abc import Set
from typing import Any

import streamlit as st

from semalign_core.align import SETTINGS_USED, THRESHOLD, Aligner, Backend, Method, Settings, make_aligner
from semalign_core.paths import typed_path
from semalign_core.text.encoder import SUGGESTED_ENCODER

_METHODS = {
    Method.SEMALIGN: "SemAlign",
    Method.WMD: "WMD (Anchiêta and Pardo)",
    Method.RULES: "Rules",
    Method.STATISTICAL: "Statistical",
}
_VECTORS_HELP = "For WMD and the TAMR-style rules. The paper's are NILC's 100-dimension GloVe vectors."
_ENCODER_HELP = (
    "Gives vectors where there is no file, and synonyms and translations to SemAlign. Needs the neural extra. "
    f"Try `{SUGGESTED_ENCODER}`."
)


def settings_inputs(key: str, wanted: Set[str] = SETTINGS_USED[Method.WMD]) -> Settings:
    """Show the inputs of these settings, and return what they hold.

    They make the server read a path or load a model, so they are only for pages that are closed to annotators.
    """
    chosen: dict[str, Any] = {}
    if "vectors" in wanted:
        path = st.text_input("Word vectors", key=f"vectors-{key}", placeholder="A file's path", help=_VECTORS_HELP)
        chosen["vectors"] = typed_path(path) if path.strip() else None
    if "encoder" in wanted:
        name = st.text_input("Encoder", key=f"encoder-{key}", placeholder="A Hugging Face model", help=_ENCODER_HELP)
        chosen["encoder"] = str(typed_path(name)) if name.strip().startswith(("~", '"', "'")) else name.strip()
    if "threshold" in wanted:
        chosen["threshold"] = st.slider("WMD threshold", 0.0, 2.0, THRESHOLD, 0.05, key=f"threshold-{key}")
    if "lemmatiser" in wanted:
        backends = [Backend.SIMPLEMMA, Backend.STANZA]
        chosen["lemmatiser"] = st.radio("Lemmas", backends, horizontal=True, key=f"lemmas-{key}")
    return Settings(**chosen)


class MethodChoice:
    """The inputs for a method and its settings. A form, which cannot rerun, shows all methods' settings."""

    def __init__(self, key: str, *, in_form: bool = False) -> None:
        self.method = st.selectbox("Aligner", list(_METHODS), format_func=_METHODS.__getitem__, key=f"method-{key}")
        self.settings = settings_inputs(key, SETTINGS_USED[Method.WMD if in_form else self.method])

    def aligner(self, language: str) -> Aligner:
        with st.spinner("Loading the aligner…"):
            return make_aligner(language, self.method, self.settings)
