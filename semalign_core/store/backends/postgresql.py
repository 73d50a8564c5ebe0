"""PostgreSQL, made to behave as SQLite does: one writer at a time, and any character in text."""

from typing import Any

import psycopg
from psycopg.abc import Buffer
from psycopg.adapt import Dumper, Loader
from sqlalchemy import URL, Connection, Engine, Table, create_engine, event, func, select

from semalign_core.store.backends import PATIENCE_SECONDS

_WRITE_LOCK = int.from_bytes(b"semalign")

BEGIN_READING = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"
# The lock keeps ids in commit order, which cursors rely on. A stricter level would take its snapshot before the lock.
BEGIN_WRITING = (
    f"BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL lock_timeout = '{PATIENCE_SECONDS}s';"
    f" SELECT pg_advisory_xact_lock({_WRITE_LOCK})"
)
# A schema other than `public` was chosen for us, so its neighbours do not count. Neither do extensions' tables.
_TABLES = """
SELECT relname::text FROM pg_class JOIN pg_namespace ON pg_namespace.oid = relnamespace
WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND nspname !~ '^pg_' AND nspname != 'information_schema'
AND current_schema() IN (nspname, 'public')
AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = pg_class.oid AND deptype = 'e')
"""


def make_engine(url: URL) -> Engine:
    options = {"application_name": "semalign", "connect_timeout": "10", **url.query, "client_encoding": "utf8"}
    engine = create_engine(
        url.set(query=options),
        isolation_level="AUTOCOMMIT",  # transactions begin where we say
        pool_size=10,
        max_overflow=20,
        pool_pre_ping=True,  # the server may have been restarted
        use_native_hstore=False,
        hide_parameters=True,
    )
    event.listen(engine, "connect", _set_up)
    return engine


def is_absent(url: URL) -> bool:
    return False


def tables(connection: Connection) -> set[str]:
    return set(connection.exec_driver_sql(_TABLES).scalars())


def settle(engine: Engine) -> None:
    pass


def last_id(connection: Connection, table: Table) -> int:
    return connection.scalar(select(func.pg_sequence_last_value(_sequence(table)))) or 0


def set_last_id(connection: Connection, table: Table, last: int) -> None:
    connection.execute(select(func.setval(_sequence(table), last)))


def _sequence(table: Table) -> Any:
    return func.pg_get_serial_sequence(table.name, getattr(table.autoincrement_column, "name", None))


def _set_up(connection: psycopg.Connection[Any], _: object) -> None:
    encoding = connection.info.parameter_status("server_encoding")
    if encoding not in ("UTF8", "SQL_ASCII"):  # the second keeps whatever bytes it is given
        connection.close()
        raise psycopg.OperationalError(f"its encoding, {encoding}, cannot hold every language; create it with UTF8")
    connection.adapters.register_dumper(str, _TextDumper)
    connection.adapters.register_loader("text", _TextLoader)


class _TextDumper(Dumper):
    """Writes text with U+0001 as an escape, since PostgreSQL's text cannot hold NUL."""

    def dump(self, text: str) -> bytes:
        return text.encode().replace(b"\1", b"\1\3").replace(b"\0", b"\1\2")


class _TextLoader(Loader):
    def load(self, data: Buffer) -> str:
        return str(data, "utf-8").replace("\1\2", "\0").replace("\1\3", "\1")
