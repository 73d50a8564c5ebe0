"""A long change as a row of short transactions, so that annotators can save in between."""

import time
from contextlib import ExitStack

from sqlalchemy import Connection

from semalign_core.store.database import Store

_SECONDS_AT_A_TIME = 0.5


class Slices(ExitStack):
    """Leaving commits the last transaction, or on an error rolls it back."""

    def __init__(self, store: Store) -> None:
        super().__init__()
        self._store, self._deadline = store, 0.0
        self._connection: Connection | None = None

    def turn(self) -> Connection:
        """Give the transaction for the next small step. Others may have written since the last."""
        if self._connection and time.monotonic() >= self._deadline:
            self.close()
            self._connection = None
            _pause()
        if not self._connection:
            self._connection = self.enter_context(self._store.writing())
            self._deadline = time.monotonic() + _SECONDS_AT_A_TIME
        return self._connection


def _pause() -> None:
    time.sleep(0.11)  # SQLite has no queue: whoever waits for it looks every 0.1 s
