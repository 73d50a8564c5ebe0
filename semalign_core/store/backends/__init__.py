"""What differs between SQLite and PostgreSQL."""

from typing import Protocol

from sqlalchemy import URL, Connection, Engine, Table

from semalign_core.extras import import_extra

PATIENCE_SECONDS = 60  # how long a writer waits for the one before it


class Backend(Protocol):
    """One of this package's modules. Its engine begins no transaction by itself."""

    BEGIN_READING: str
    BEGIN_WRITING: str

    def make_engine(self, url: URL) -> Engine: ...

    def is_absent(self, url: URL) -> bool:
        """Return whether connecting would make the database."""

    def tables(self, connection: Connection) -> set[str]:
        """Return the names of the tables and views among which ours would stand."""

    def settle(self, engine: Engine) -> None:
        """Change the database's own lasting settings, now that it is known to be ours."""

    def last_id(self, connection: Connection, table: Table) -> int:
        """Return the highest id that the table has handed out, whether or not its row is still there."""

    def set_last_id(self, connection: Connection, table: Table, last: int) -> None: ...


def backend_for(url: URL) -> Backend:
    if url.drivername == "sqlite":
        from semalign_core.store.backends import sqlite

        return sqlite
    import_extra("psycopg", "postgres")
    from semalign_core.store.backends import postgresql

    return postgresql
