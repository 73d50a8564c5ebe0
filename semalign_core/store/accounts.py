"""People, their keys, and who is signed in. Keys and tokens are random, so a plain hash keeps them safe."""

import hashlib
import re
import secrets
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import timedelta
from enum import StrEnum
from typing import Any

from sqlalchemy import Connection, select

from semalign_core.errors import SemAlignError
from semalign_core.store.corpora import clean_name
from semalign_core.store.database import Store, now
from semalign_core.store.schema import accounts, sign_ins

SIGN_IN_LASTS = timedelta(days=30)


class Role(StrEnum):
    LEAD = "lead"
    ANNOTATOR = "annotator"
    STUDENT = "student"


@dataclass(frozen=True)
class Account:
    name: str
    role: Role
    is_revoked: bool = False


def has_accounts(store: Store) -> bool:
    with store.reading() as connection:
        return connection.execute(select(accounts.c.name).limit(1)).first() is not None


def is_loopback(host: str) -> bool:
    return bool(re.fullmatch(r"localhost|::1|127(\.\d{1,3}){3}", host))


def require_accounts(store: Store) -> None:
    """Call this before serving anyone but this machine."""
    if not has_accounts(store):
        raise SemAlignError(
            "Without accounts SemAlign serves this machine alone. "
            "Make the first one with: semalign accounts add NAME --role lead"
        )


def list_accounts(store: Store) -> list[Account]:
    with store.reading() as connection:
        return sorted(map(_account, connection.execute(select(accounts))), key=lambda account: account.name.casefold())


def add_account(store: Store, name: str, role: Role) -> str:
    """Return the account's key, which is not stored and cannot be shown again."""
    [key] = add_accounts(store, [name], role).values()
    return key


def add_accounts(store: Store, names: Iterable[str], role: Role) -> dict[str, str]:
    """Make all of the accounts or none, and return their keys."""
    listed = [clean_name(name, "account") for name in names]
    if not listed:
        raise SemAlignError("Give at least one name")
    times = Counter(name.casefold() for name in listed)
    if repeated := {name.casefold(): name for name in reversed(listed) if times[name.casefold()] > 1}:
        twice = ", ".join(sorted(repeated.values()))
        raise SemAlignError(f"The list repeats {twice}. Give each person one line, and a name of their own")
    keys = {name: _new_key() for name in listed}
    with store.writing() as connection:
        taken = {known.casefold(): known for known in connection.scalars(select(accounts.c.name))}
        if not taken and role is not Role.LEAD:
            raise SemAlignError("The first account must be a lead's (--role lead), or nobody could manage the project")
        for name, key in keys.items():
            if name.casefold() in taken:
                raise SemAlignError(f"There is already an account named {taken[name.casefold()]}")
            connection.execute(accounts.insert().values(name=name, role=role, key_hash=_hashed(key), created_at=now()))
    return keys


def renew_key(store: Store, name: str) -> str:
    """Return a new key, also for a revoked account. The old one stops working, and signs its holder out."""
    key = _new_key()
    with store.writing() as connection:
        _set_key(connection, name, _hashed(key))
    return key


def revoke(store: Store, name: str) -> None:
    """Sign someone out everywhere, for good. Their decisions stay."""
    with store.writing() as connection:
        _set_key(connection, name, None)
        require_lead(connection, name)


def set_role(store: Store, name: str, role: Role) -> None:
    """Change what someone may do, from their next action on. Their key and their work stay."""
    with store.writing() as connection:
        connection.execute(accounts.update().filter_by(name=known_name(connection, name)).values(role=role))
        require_lead(connection, name)


def known_name(connection: Connection, name: str) -> str:
    """Return an account's name as it is stored."""
    name = clean_name(name, "account")
    if not connection.scalar(select(accounts.c.name).filter_by(name=name)):
        raise SemAlignError(f"No account is named {name}")
    return name


def require_lead(connection: Connection, changed: str) -> None:
    """Refuse a change to an account if it has left no lead who can sign in."""
    leads = select(accounts).filter_by(role=Role.LEAD).where(accounts.c.key_hash.is_not(None))
    if not connection.execute(leads).first():
        raise SemAlignError(f"{changed} is the only lead. Make someone else a lead first")


def sign_in(store: Store, key: str) -> str:
    """Trade a key for a token that a browser may keep."""
    token = secrets.token_urlsafe(32)
    with store.reading() as connection:  # a wrong guess never takes the write lock
        is_known = connection.scalar(holder := select(accounts.c.name).filter_by(key_hash=_hashed(key.strip())))
    if is_known:
        with store.writing() as connection:
            connection.execute(sign_ins.delete().where(sign_ins.c.expires_at < now()))
            if name := connection.scalar(holder):
                row = {"token_hash": _hashed(token), "name": name, "expires_at": now() + SIGN_IN_LASTS}
                connection.execute(sign_ins.insert().values(row))
                return token
    raise SemAlignError("That key is unknown or has been revoked. Ask your lead for a new one")


def signed_in(store: Store, token: str) -> Account | None:
    query = (
        select(accounts).join(sign_ins).where(sign_ins.c.token_hash == _hashed(token), sign_ins.c.expires_at > now())
    )
    with store.reading() as connection:
        row = connection.execute(query).first()
    return _account(row) if row else None


def sign_out(store: Store, token: str) -> None:
    with store.writing() as connection:
        connection.execute(sign_ins.delete().filter_by(token_hash=_hashed(token)))


def _set_key(connection: Connection, name: str, key_hash: str | None) -> None:
    name = known_name(connection, name)
    connection.execute(accounts.update().filter_by(name=name).values(key_hash=key_hash))
    connection.execute(sign_ins.delete().filter_by(name=name))


def _account(row: Any) -> Account:
    return Account(row.name, Role(row.role), row.key_hash is None)


def _new_key() -> str:
    return secrets.token_hex(20)  # hex is selected whole by a double click


def _hashed(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
