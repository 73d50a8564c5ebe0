"""What the page's parts share."""

import zlib
from collections.abc import Callable, Collection, Sequence

import streamlit as st

from semalign_core.store.exploring import View
from semalign_ui.display import messages
from semalign_ui.files import offer_download
from semalign_ui.navigation import open_corpus
from semalign_ui.page import Page

PANE_HEIGHT = 390  # the page then fits a laptop's window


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


def offer_csv(page: Page, view: View, make: Callable[[], bytes], name: str) -> None:
    offer_download(page, "CSV", make, f"{view.corpus.name}-{name}", "csv", key=f"{name}-csv")
