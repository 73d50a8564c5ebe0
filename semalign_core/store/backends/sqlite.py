"""SQLite with full synchronisation: in write-ahead mode on a local disk, and with a rollback journal elsewhere."""

import re
import sqlite3
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Engine, Table, column, create_engine, event, select
from sqlalchemy import table as table_named
from sqlalchemy.exc import OperationalError

from semalign_core.errors import SemAlignError
from semalign_core.store.backends import PATIENCE_SECONDS

_LINUX_MOUNTS = Path("/proc/self/mounts")
_LOCAL_TYPES = {
    *("bcachefs", "btrfs", "ecryptfs", "exfat", "ext2", "ext3", "ext4", "f2fs", "fuseblk", "jfs", "ntfs", "ntfs3"),
    *("overlay", "ramfs", "reiserfs", "rootfs", "tmpfs", "vfat", "xfs", "zfs"),
}
BEGIN_READING = "BEGIN"
BEGIN_WRITING = "BEGIN IMMEDIATE"
_marks = table_named("sqlite_sequence", column("name"), column("seq"))  # of AUTOINCREMENT tables


def is_local(path: Path) -> bool:
    """Return whether a file is known to be on a disk of this machine. An unknown file system is not."""
    path = path.resolve()
    if sys.platform == "win32":
        return not path.drive.startswith("\\\\")  # resolving turns a mapped drive into its server's name
    try:
        mounts = _linux_mounts() if sys.platform == "linux" else _bsd_mounts()
    except (OSError, subprocess.SubprocessError):
        return False
    return next((mounts[folder] for folder in (path, *path.parents) if folder in mounts), False)


def _linux_mounts() -> dict[Path, bool]:
    lines = map(str.split, _LINUX_MOUNTS.read_text("utf-8", "surrogateescape").splitlines())
    return {Path(_unescaped(folder)): kind in _LOCAL_TYPES for _, folder, kind, *_ in lines}


def _unescaped(folder: str) -> str:
    return re.sub(r"\\([0-7]{3})", lambda code: chr(int(code[1], 8)), folder)


def _bsd_mounts() -> dict[Path, bool]:
    """Return whether each mount is local, from lines such as `/dev/disk3s1 on /Volumes/Lab (apfs, local)`."""
    listed = subprocess.run(["/sbin/mount"], capture_output=True, check=True, timeout=10).stdout
    found = re.findall(r" on (/.*) \((.*)\)$", listed.decode(errors="surrogateescape"), re.MULTILINE)
    # macOS shows what is mounted in its data volume at the root too.
    return {Path("/", at.removeprefix("/System/Volumes/Data")): "local" in flags.split(", ") for at, flags in found}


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
    mode = "wal" if is_local(Path(str(engine.url.database))) else "delete"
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
