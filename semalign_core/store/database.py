"""Open the database, and bring its tables up to date."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import platformdirs
from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import URL, Connection, Table, and_, create_engine, event, make_url, select
from sqlalchemy.exc import ArgumentError, DatabaseError, IntegrityError

from semalign_core.errors import SemAlignError
from semalign_core.store.schema import settings

MIGRATIONS = Path(__file__).with_name("migrations")


class StoreUnavailable(SemAlignError):
    """The database cannot be read or written just now."""


class Store:
    """A database named by a URL or a file path; by default `SEMALIGN_DB`, else a file in the user's data folder."""

    def __init__(self, location: str | Path = "") -> None:
        self.url = _to_url(str(location) or os.environ.get("SEMALIGN_DB", ""))
        if self.url.get_backend_name() != "sqlite" or not self.url.database or self.url.database == ":memory:":
            raise SemAlignError("The database must be a SQLite file, such as sqlite:///semalign.db")
        try:
            Path(self.url.database).parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise StoreUnavailable(f"Cannot make the folder for {self.url.database}: {error.strerror}") from None
        self._engine = create_engine(self.url, connect_args={"timeout": 60})
        event.listen(self._engine, "connect", _set_up_sqlite)
        self._migrate()

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """Read from one snapshot."""
        with self._transaction("BEGIN") as connection:
            yield connection

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """Hold the write lock from the first read, and commit to disk on leaving."""
        with self._transaction("BEGIN IMMEDIATE") as connection:
            yield connection

    def setting(self, name: str) -> str | None:
        with self.reading() as connection:
            value: str | None = connection.scalar(select(settings.c.value).where(settings.c.name == name))
        return value

    def set_setting(self, name: str, value: str) -> None:
        with self.writing() as connection:
            put(connection, settings, {"name": name}, {"value": value})

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[Connection]:
        try:
            with self._engine.begin() as connection:
                connection.exec_driver_sql(begin)
                yield connection
        except IntegrityError:
            raise
        except DatabaseError as error:
            raise StoreUnavailable(f"Cannot use the database {self.url.database}: {error.orig}") from None

    def _migrate(self) -> None:
        config = Config()
        config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
        scripts = ScriptDirectory.from_config(config)
        with self.reading() as connection:
            current = MigrationContext.configure(connection).get_current_revision()
        if current == scripts.get_current_head():
            return
        if current and current not in {script.revision for script in scripts.walk_revisions()}:
            raise SemAlignError(f"A newer SemAlign wrote {self.url.database}; upgrade SemAlign to open it")
        with self.writing() as connection:
            config.attributes["connection"] = connection
            command.upgrade(config, "head")


def put(connection: Connection, table: Table, key: dict[str, Any], values: dict[str, Any]) -> None:
    """Update the row with this key, or insert it."""
    where = and_(*(table.c[name] == value for name, value in key.items()))
    if not connection.execute(table.update().where(where).values(values)).rowcount:
        connection.execute(table.insert().values(key | values))


def now() -> datetime:
    """Return the time in UTC, without a zone, as it is stored."""
    return datetime.now(UTC).replace(tzinfo=None)


def _to_url(location: str) -> URL:
    if "://" not in location:
        path = Path(location).expanduser() if location else platformdirs.user_data_path("semalign") / "semalign.db"
        return URL.create("sqlite", database=str(path))
    try:
        return make_url(location)
    except (ArgumentError, ValueError):
        raise SemAlignError("SEMALIGN_DB is not a database URL; write it as sqlite:///semalign.db") from None


def _set_up_sqlite(connection: Any, _: object) -> None:
    connection.isolation_level = None  # transactions begin where we say, not where the driver guesses
    for pragma in ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON"):
        connection.execute(f"PRAGMA {pragma}")
