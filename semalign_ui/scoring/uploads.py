"""Uploads that last for the session. Streamlit's uploader drops its files as soon as it is not drawn."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator
from streamlit.runtime.uploaded_file_manager import UploadedFile

from semalign_ui.display import literal


def kept_uploads(
    label: str, key: str, place: DeltaGenerator, listing: DeltaGenerator, *, several: bool = False
) -> list[UploadedFile]:
    """Show an uploader, and a button that removes each of the files given so far. Return those files."""
    kept: list[UploadedFile] = st.session_state.setdefault(f"{key}-kept", [])
    turn = st.session_state.get(f"{key}-turn", 0)

    def take() -> None:
        if given := st.session_state[f"{key}-{turn}"]:
            kept[:] = [*kept, *given] if several else [given]
            st.session_state[f"{key}-turn"] = turn + 1  # a new key empties the uploader

    def remove(file_id: str) -> None:
        kept[:] = [file for file in kept if file.file_id != file_id]

    place.file_uploader(label, accept_multiple_files=several, key=f"{key}-{turn}", on_change=take)
    for file in kept:
        listing.button(
            literal(file.name),
            f"{key}-{file.file_id}",
            help="Remove this file",
            on_click=remove,
            args=(file.file_id,),
            icon=":material/close:",
            icon_position="right",
        )
    return kept
