"""Give a person another name, or free theirs. Their work always goes with them, and never to anyone else."""

import json
import re
from itertools import count

from sqlalchemy import Connection, select

from semalign_core.errors import SemAlignError
from semalign_core.store.accounts import known_name, require_lead
from semalign_core.store.corpora import clean_name
from semalign_core.store.database import Store
from semalign_core.store.items import FINAL
from semalign_core.store.schema import accounts, campaigns, corpora, decisions, indexes, metadata, sign_ins, tallies

_LONGEST_STEM = 80  # leaves room in a name for "(former 2)"
_NAME_COLUMNS = [
    column
    for table in metadata.sorted_tables
    for column in table.columns
    if column.name in ("annotator", "author", "learner")
]


def rename(store: Store, name: str, new_name: str) -> str:
    """Put an account, its sign-ins and all of its work under another name, and return that name as stored."""
    new_name = clean_name(new_name, "account")
    with store.writing() as connection:
        name = known_name(connection, name)
        if new_name == name:
            return name
        if other := _taken(connection, but=name).get(new_name.casefold()):
            raise SemAlignError(f"{other} already has an account or saved work. Choose another name")
        row = connection.execute(select(accounts).filter_by(name=name)).one()._asdict()
        connection.execute(accounts.update().filter_by(name=name).values(key_hash=None))  # a key has one holder
        connection.execute(accounts.insert().values(row | {"name": new_name}))
        connection.execute(sign_ins.update().filter_by(name=name).values(name=new_name))
        connection.execute(accounts.delete().filter_by(name=name))
        _move_work(connection, name, new_name)
    return new_name


def remove(store: Store, name: str) -> str:
    """Delete an account, and return the name that its work is kept under, or nothing if it has none."""
    with store.writing() as connection:
        name = known_name(connection, name)
        for table in (sign_ins, accounts):
            connection.execute(table.delete().filter_by(name=name))
        require_lead(connection, name)
        taken = _taken(connection)
        if name not in _names_with_work(connection):
            return ""
        endings = (f" (former {number})" if number > 1 else " (former)" for number in count(1))
        names = (name[:_LONGEST_STEM].rstrip() + ending for ending in endings)
        former = next(candidate for candidate in names if candidate.casefold() not in taken)
        _move_work(connection, name, former)
    return former


def describe_removal(name: str, former: str) -> str:
    return f"The name {name} is free." + (f" Their work and their share are now under {former}." if former else "")


def _names_with_work(connection: Connection) -> set[str]:
    return {name for column in _NAME_COLUMNS for name in connection.scalars(select(column).distinct())}


def _taken(connection: Connection, but: str = "") -> dict[str, str]:
    """Map the names in use, in lower case, to their spelling."""
    names = {*connection.scalars(select(accounts.c.name)), *_names_with_work(connection)}
    return {name.casefold(): name for name in names - {but}}


def _move_work(connection: Connection, old: str, new: str) -> None:
    worked_on = select(tallies.c.corpus_id).where(tallies.c.annotator.in_((old, FINAL)))
    connection.execute(corpora.update().where(corpora.c.id.in_(worked_on)).values(revision=corpora.c.revision + 1))
    connection.execute(indexes.delete().where(indexes.c.owner.in_((old, new))))
    for column in _NAME_COLUMNS:
        connection.execute(column.table.update().where(column == old).values({column: new}))
    for corpus_id, text in connection.execute(select(campaigns.c.corpus_id, campaigns.c.plan)).all():
        plan = json.loads(text)
        plan |= {part: [new if name == old else name for name in plan[part]] for part in ("annotators", "left_out")}
        connection.execute(campaigns.update().filter_by(corpus_id=corpus_id).values(plan=json.dumps(plan)))
    _rename_in_rulings(connection, old, new)


def _rename_in_rulings(connection: Connection, old: str, new: str) -> None:
    """Rewrite the reasons in which a ruling's links say who had them and who chose them."""
    mention = re.compile(rf"(^|^\w+ by |, as |, ){re.escape(old)}(?=, | had it$|$)")
    for column in (decisions.c.links, decisions.c.shown):
        has_name = column.contains(json.dumps(old, ensure_ascii=False)[1:-1], autoescape=True)
        rulings = select(decisions.c.id, column).where(decisions.c.annotator == FINAL, has_name)
        for decision_id, text in connection.execute(rulings).all():
            links = json.loads(text)
            for link in (link for link in links if "reason" in link):
                link["reason"] = mention.sub(lambda found: found[1] + new, link["reason"])
            written = json.dumps(links, ensure_ascii=False)
            connection.execute(decisions.update().filter_by(id=decision_id).values({column: written}))
