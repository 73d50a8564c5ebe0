"""Progress bars for the library's long jobs."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from semalign_core.align.corpus import OnRecord
from semalign_core.record import AnyRecord
from semalign_core.store.names.importing import OnProgress
from semalign_ui.display import progress_bar


@contextmanager
def record_bar(share_done: Callable[[int, AnyRecord], float]) -> Iterator[OnRecord]:
    """Give what to call with each finished record."""
    count = 0

    def on_record(record: AnyRecord) -> None:
        nonlocal count
        count += 1
        if count % 100 == 0:
            advance(f"{count:,} records aligned", share_done(count, record))

    with progress_bar("Reading…") as advance:
        yield on_record


@contextmanager
def names_bar() -> Iterator[OnProgress]:
    with progress_bar("Reading…") as advance:
        yield lambda done, total: advance("Finding the names…" if done < total else "Storing…", done / max(total, 1))
