"""SQLite with full synchronisation: in write-ahead mode on a local disk, and with a rollback journal elsewhere."""

import sqlite3
import time
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Engine, Table, column, create_engine, event, select
from sqlalchemy import table as table_named
from sqlalchemy.exc import OperationalError

from semalign_core.errors import SemAlignError
from semalign_core.store.backends import PATIENCE_SECONDS, disks

BEGIN_READING = "BEGIN"
BEGIN_WRITING = "BEGIN IMMEDIATE"

_marks = table_named("sqlite_sequence", column("name"), column("seq"))  # of AUTOINCREMENT tables


def make_engine(url: URL) -> Engine:
    try:
        Path(str(url.database)).parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise SemAlignError(f"Cannot make the folder for {url.database}: {error.strerror}") from None
    engine = create_engine(url, connect_args={"timeout": PATIENCE_SECONDS}, max_overflow=-1, hide_parameters=True)
    event.listen(engine, "connect", _set_up)
    return engine


def is_absent(url: URL) -> bool:
    return not Path(str(url.database)).exists()


def tables(connection: Connection) -> set[str]:
    return set(connection.exec_driver_sql("SELECT tbl_name FROM sqlite_master").scalars())


def settle(engine: Engine) -> None:
    """Set the journal mode. Write-ahead mode shares memory through a file, which a network file system cannot do."""
    mode = "wal" if disks.is_local(Path(str(engine.url.database))) else "delete"
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        try:
            with engine.connect() as connection:
                connection.exec_driver_sql(f"PRAGMA journal_mode={mode}")
            return
        except OperationalError as error:  # SQLite does not wait by itself for the lock that a change of mode needs
            if getattr(error.orig, "sqlite_errorcode", 0) != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            engine.dispose()  # two that both keep the file open would wait for each other
            time.sleep(0.05)


def last_id(connection: Connection, table: Table) -> int:
    return connection.scalar(select(_marks.c.seq).where(_marks.c.name == table.name)) or 0


def set_last_id(connection: Connection, table: Table, last: int) -> None:
    if table.dialect_options["sqlite"]["autoincrement"]:  # the others go on from their highest row
        connection.execute(_marks.delete().where(_marks.c.name == table.name))
        connection.execute(_marks.insert().values(name=table.name, seq=last))


def _set_up(connection: Any, _: object) -> None:
    connection.isolation_level = None  # transactions begin where we say, not where the driver guesses
    for pragma in ("synchronous=EXTRA", "foreign_keys=ON", "case_sensitive_like=ON"):
        connection.execute(f"PRAGMA {pragma}")
