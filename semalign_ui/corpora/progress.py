"""Progress bars for the library's long jobs."""

from collections.abc import Callable

import streamlit as st

from semalign_core.align.corpus import OnRecord
from semalign_core.record import AnyRecord
from semalign_core.store.names.importing import OnProgress


def record_bar(share_done: Callable[[int, AnyRecord], float]) -> OnRecord:
    """Show a bar, and return what to call with each finished record."""
    bar, count = st.progress(0.0, "Reading…"), 0

    def on_record(record: AnyRecord) -> None:
        nonlocal count
        count += 1
        if count % 100 == 0:
            bar.progress(min(share_done(count, record), 1.0), f"{count:,} records aligned")

    return on_record


def names_bar() -> OnProgress:
    bar = st.progress(0.0, "Reading…")

    def on_progress(done: int, total: int) -> None:
        bar.progress(min(done / max(total, 1), 1.0), "Finding the names…" if done < total else "Storing…")

    return on_progress
