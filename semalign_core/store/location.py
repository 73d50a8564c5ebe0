"""Where a database is, and how to name it without giving its password away."""

import re
from pathlib import Path

import platformdirs
from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError

from semalign_core.errors import SemAlignError

_FORMS = "write it as sqlite:///semalign.db or postgresql://user:password@host/database"
_MISTYPED_URL = re.compile(r"postgres(ql)?\b\S*:|(^|\s)(host|dbname|password)\s*=|^[^/\\:]+:[^/\\]*@", re.IGNORECASE)


def to_url(location: str) -> URL:
    """Read a URL or a file path. No message repeats the location, which may hold a password."""
    if "://" not in location and not _MISTYPED_URL.search(location):
        path = _expanded(location) if location else platformdirs.user_data_path("semalign") / "semalign.db"
        return URL.create("sqlite", database=str(path))
    try:
        url = make_url(location.strip())
    except (ArgumentError, ValueError):
        raise SemAlignError(f"SEMALIGN_DB is not a database URL; {_FORMS}") from None
    if url.get_backend_name() in ("postgres", "postgresql"):
        if location.count("@") > 1:  # the rest of the password would be taken for the host
            raise SemAlignError("In SEMALIGN_DB, write an @ in the user's name or password as %40")
        if "password=" in location.partition("?")[0].lower():
            raise SemAlignError("In SEMALIGN_DB, options such as password= must follow a ?")
        return url.set(drivername="postgresql+psycopg")
    if url.get_backend_name() != "sqlite" or url.database in (None, "", ":memory:"):
        raise SemAlignError(f"The database must be a SQLite file or PostgreSQL; {_FORMS}")
    return url.set(drivername="sqlite", database=str(_expanded(str(url.database))))


def _expanded(path: str) -> Path:
    try:
        return Path(path).expanduser()
    except RuntimeError:
        raise SemAlignError(f"In SEMALIGN_DB, {Path(path).parts[0]} is nobody's home folder") from None


def describe(url: URL) -> str:
    """Leave out the password, and the options, which can hold one too.

    >>> describe(to_url("postgres://ana:secret@db.example:5433/lab?sslpassword=secret"))
    'postgresql://ana@db.example:5433/lab'
    """
    if url.drivername == "sqlite":
        return str(url.database)
    return str(URL.create("postgresql", url.username, None, url.host, url.port, url.database))
