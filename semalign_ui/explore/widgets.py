"""What the page's parts share."""

import re
import zlib
from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import Literal

import streamlit as st

from semalign_core.store.exploring import View
from semalign_ui.page import Page, messages, open_corpus

PANE_HEIGHT = 390  # the page then fits a laptop's window
STYLE = Path(__file__).with_name("explore.css")


def choose_row(name: str, labels: Sequence[str], captions: Sequence[str] | None = None) -> int:
    """Offer lines of Markdown in a pane. Other lines make another widget, which starts at the top."""
    key = f"{name}-{zlib.crc32(repr((labels, captions)).encode())}".lower()
    with st.container(height=PANE_HEIGHT, key=f"pane-{name.lower()}"):
        return st.radio(
            name,
            range(len(labels)),
            format_func=lambda row: labels[row] + "\u200b" * row,  # Streamlit tells options apart by their labels
            captions=captions,
            key=key,
            persist_state="session",
            label_visibility="collapsed",
            width="stretch",
        )


def review_button(view: View, items: Collection[int], label: str, key: str) -> None:
    count = len(view.reviewable(items))
    label = label if count == len(items) else f"Review the {count:,} in your share"
    if st.button(label, key, "Make these your queue on the Align page.", type="primary", disabled=not count):
        with messages():
            view.send_to_queue(items)
            open_corpus(view.corpus)


def download(
    page: Page, make: Callable[[], bytes], name: str, kind: Literal["csv", "svg", "png", "pdf"], key: str
) -> None:
    def contents() -> bytes:
        page.verify()  # this runs on the click, without the page
        return make()

    stem = re.sub(r"[^\w.-]+", "-", name).strip("-.")[:80] or "semalign"
    st.download_button(
        kind.upper(), contents, f"{stem}.{kind}", key=f"{key}-{kind}", on_click="ignore", icon=":material/download:"
    )
