"""Copy every table from one database into another, whichever kind each is."""

from collections import Counter
from collections.abc import Callable, Generator
from contextlib import closing
from typing import Any, NamedTuple

from sqlalchemy import Connection, Table, select

from semalign_core.store.database import Store, streamed
from semalign_core.store.schema import metadata

_LEFT_OUT = {"sign_ins"}  # people sign in again, so a sign-in that has been ended never comes back


class _Part(NamedTuple):
    table: Table
    rows: list[dict[str, Any]]
    last_id: int


def copy(source: Store, target: Store, check: Callable[[Connection], None] = lambda _: None) -> Counter[str]:
    """Replace all that the target holds with one snapshot of the source, unless `check` raises. Count the rows."""
    counts, last_ids = Counter[str](), Counter[Table]()
    with target.writing() as connection, closing(_parts(source)) as parts:
        check(connection)
        for table in reversed(metadata.sorted_tables):
            connection.execute(table.delete())
        for table, rows, last_id in parts:
            if rows:
                connection.execute(table.insert(), rows)
            counts[table.name] += len(rows)
            last_ids[table] = max(last_ids[table], last_id)
        for table, last_id in (+last_ids).items():
            target.backend.set_last_id(connection, table, max(last_id, target.backend.last_id(connection, table)))
    return counts


def _parts(store: Store) -> Generator[_Part, None, None]:
    """Yield a few rows at a time, each after those that it refers to."""
    with store.reading() as connection:
        for table in (table for table in metadata.sorted_tables if table.name not in _LEFT_OUT):
            counter = table.autoincrement_column
            if counter is not None:
                yield _Part(table, [], store.backend.last_id(connection, table))
            with streamed(connection, select(table).order_by(*table.primary_key)) as result:
                for rows in result.mappings().partitions():
                    yield _Part(table, list(map(dict, rows)), 0 if counter is None else rows[-1][counter])
