"""Uploads and downloads."""

import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from typing import Any

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from semalign_core.errors import SemAlignError, blaming
from semalign_core.formats import Documents, Upload, decode
from semalign_ui.page import Page

_ENCODINGS = ["utf-8", "windows-1252", "gb18030", "big5", "macintosh", "utf-16le"]
_TYPES = {
    "csv": "text/csv",
    "svg": "image/svg+xml",
    "png": "image/png",
    "pdf": "application/pdf",
    "zip": "application/zip",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}
_LONGEST_STEM = 80


def choose_encoding(key: str, *, lasts: bool = False) -> str:
    """Return the chosen encoding. Messages place it under "More options". If it `lasts`, it outlives its view."""
    hint = "For the files that are not UTF-8."
    return st.selectbox("Encoding", _ENCODINGS, key=key, help=hint, persist_state="session" if lasts else None)


def read_upload(file: UploadedFile, encoding: str) -> str:
    """Return a file's text. The encoding applies only if it is not UTF-8."""
    with blaming(file.name):
        if not (text := _decode(file.getvalue(), encoding)).strip():
            raise SemAlignError("The file is empty")
    return text


def uploaded_documents(
    files: Iterable[UploadedFile],
    encoding: str,
    language: str = "",
    columns: Mapping[str, str] | None = None,
    only: str = "",
) -> Documents:
    """Return the documents in uploaded files and archives. They can be read any number of times."""
    return Documents(uploads(files), encoding, language, columns, only=only)


def uploads(files: Iterable[UploadedFile]) -> list[Upload]:
    return [Upload(file.name, file.getvalue()) for file in files]


def offer_download(
    page: Page, label: str, make: Callable[[], str | bytes], stem: str, ending: str, **look: Any
) -> None:
    """Show a button that makes the file when it is pressed. `stem` may be any text."""
    kind = ending.rpartition(".")[2]

    def contents() -> bytes:
        page.verify()  # this runs on the click, without the page
        made = make()
        # Without a byte-order mark, a spreadsheet takes CSV for a legacy encoding.
        return made if isinstance(made, bytes) else made.encode("utf-8-sig" if kind == "csv" else "utf-8")

    name = re.sub(r"[^\w.-]+", "-", stem)[:_LONGEST_STEM].strip("-.") or "semalign"
    mime = _TYPES.get(kind, "text/plain")
    st.download_button(label, contents, f"{name}.{ending}", mime, on_click="ignore", icon=":material/download:", **look)


def _decode(data: bytes, encoding: str) -> str:
    with suppress(SemAlignError):
        return decode(data)
    return decode(data, encoding)
