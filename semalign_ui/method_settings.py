"""Widgets for choosing an aligner and its settings."""

from collections.abc import Callable, Set
from pathlib import Path, PurePath
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from semalign_core.align import (
    SETTINGS_USED,
    THRESHOLD,
    Aligner,
    Backend,
    Convention,
    Method,
    Model,
    Settings,
    convention_names,
    load_convention,
    make_aligner,
)
from semalign_core.align.methods import PAPER_VECTORS
from semalign_core.errors import SemAlignError
from semalign_core.paths import typed_path
from semalign_core.text.encoder import SUGGESTED_ENCODER
from semalign_ui.display import literal

_METHODS = {
    Method.SEMALIGN: "SemAlign",
    Method.WMD: "WMD (Anchiêta and Pardo)",
    Method.RULES: "Rules",
    Method.STATISTICAL: "Statistical",
}
_Read = TypeVar("_Read")
_LONGEST_STEM = 50
_RECOGNISE = "The one that the file follows"
_MODEL_HELP = "From `semalign train aligner`, or from the **Model** button of another corpus."
_VECTORS_HELP = "For WMD and the TAMR-style rules: a file, a folder, or a name on Hugging Face, which is downloaded."
_PAPER_HELP = (
    f"The paper's vectors, for Portuguese: `{PAPER_VECTORS}`, downloaded from Hugging Face on first use. "
    "WMD also takes them for Portuguese where no other vectors are given."
)
_LEMMAS_HELP = "The paper's is Stanza. It needs the stanza extra, and downloads its models on first use."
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
        path = st.text_input(
            "Word vectors", key=f"vectors-{key}", placeholder="A path, or a Hugging Face name", help=_VECTORS_HELP
        )
        uses_papers = st.checkbox("Or download NILC's Portuguese GloVe", key=f"nilc-{key}", help=_PAPER_HELP)
        chosen["vectors"] = typed_path(path) if path.strip() else Path(PAPER_VECTORS) if uses_papers else None
    if "encoder" in wanted:
        name = st.text_input("Encoder", key=f"encoder-{key}", placeholder="A Hugging Face model", help=_ENCODER_HELP)
        chosen["encoder"] = str(typed_path(name)) if name.strip().startswith(("~", '"', "'")) else name.strip()
    if "threshold" in wanted:
        chosen["threshold"] = st.slider("WMD threshold", 0.0, 2.0, THRESHOLD, 0.05, key=f"threshold-{key}")
    if "lemmatiser" in wanted:
        backends = [Backend.SIMPLEMMA, Backend.STANZA]
        chosen["lemmatiser"] = st.radio("Lemmas", backends, horizontal=True, key=f"lemmas-{key}", help=_LEMMAS_HELP)
    return Settings(**chosen)


def convention_input(key: str, current: Convention | None = None) -> Callable[[], Convention | None]:
    """Show the choice of a convention, and return what reads it. Without a `current` one, it may be left open."""
    offered: dict[str, Convention | None] = {} if current else {_RECOGNISE: None}
    offered |= {name: load_convention(name) for name in convention_names()}
    if current and not current.is_shipped:
        offered[f"{current.name} (your own)"] = current
    name = st.radio(
        "Convention",
        list(offered),
        list(offered.values()).index(current),
        literal,
        key=f"convention-{key}",
        captions=[literal(one.summary) if one else "" for one in offered.values()],
    )
    own = st.file_uploader("Or a convention of your own, as a TOML file", key=f"own-convention-{key}")
    return lambda: _read_as_file(own, ".toml", load_convention) if own else offered[name]


def model_input(key: str) -> Callable[[], Model | None]:
    """Show the upload of a model to start from, and return what reads it."""
    file = st.file_uploader("A model to start from, if you have one", key=f"model-upload-{key}", help=_MODEL_HELP)
    return lambda: _read_as_file(file, ".json", Model.load) if file else None


def _read_as_file(upload: UploadedFile, ending: str, load: Callable[[Path], _Read]) -> _Read:
    """Return what `load` reads from an upload, under the upload's own name."""
    with TemporaryDirectory() as folder:
        path = Path(folder, PurePath(upload.name).stem[:_LONGEST_STEM] + ending)
        path.write_bytes(upload.getvalue())
        try:
            return load(path)
        except SemAlignError as error:
            raise SemAlignError(error.message, file=upload.name) from None


class MethodChoice:
    """The inputs for a method and its settings. A form, which cannot rerun, shows all methods' settings."""

    def __init__(self, key: str, *, in_form: bool = False) -> None:
        self.method = st.selectbox("Aligner", list(_METHODS), format_func=_METHODS.__getitem__, key=f"method-{key}")
        self.settings = settings_inputs(key, SETTINGS_USED[Method.WMD if in_form else self.method])

    def aligner(self, language: str, settings: Settings | None = None) -> Aligner:
        """Return the aligner, with the chosen settings or with these, which add to them."""
        with st.spinner("Loading the aligner, and downloading any vectors that it lacks…"):
            return make_aligner(language, self.method, settings or self.settings)
