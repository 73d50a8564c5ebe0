"""Share a corpus among annotators."""

import hashlib
import json
from collections import Counter
from dataclasses import asdict, dataclass, replace

from sqlalchemy import Connection, exists, func, select

from semalign_core.errors import SemAlignError
from semalign_core.store.accounts import Role
from semalign_core.store.corpora import Corpus, clean_name, require_live
from semalign_core.store.database import Store, put
from semalign_core.store.items import Status
from semalign_core.store.queue import WORKABLE, Queue
from semalign_core.store.schema import accounts, assignments, campaigns, corpora, items, states


@dataclass(frozen=True)
class Plan:
    """`overlap` is the share of the items that go to `copies` annotators each; the rest go to one.

    A `sample` of 0 is the whole corpus, and 0 `copies` are one for every annotator. The work of those who are
    `left_out` no longer counts, and their items go to others.
    """

    annotators: tuple[str, ...]
    sample: int = 0
    seed: int = 1
    overlap: float = 0.2
    copies: int = 0
    hides_proposals: bool = False
    left_out: tuple[str, ...] = ()


Holders = dict[int, set[str]]


def draw(labels: dict[int, str], seed: int, earlier: Holders) -> list[int]:
    """Order the items at random. Those of an `earlier` draw stay in front, however the corpus has grown since."""

    def rank(item_id: int) -> tuple[int, bytes]:
        return -min(len(earlier.get(item_id, ())), 2), hashlib.sha256(f"{seed} {labels[item_id]}".encode()).digest()

    return sorted(labels, key=rank)


def deal(order: list[int], plan: Plan, begun: Holders, earlier: Holders) -> Holders:
    """Give each item its annotators, with loads and pairings as even as can be.

    Who has `begun` an item keeps it, and such an item keeps its number of annotators if the new sample lacks it.
    """
    drawn = order[: plan.sample or None]
    shared = round(plan.overlap * len(drawn)) if len(plan.annotators) > 1 else 0
    wanted = {item_id: len(earlier.get(item_id, ())) for item_id in begun}
    wanted |= {item_id: (plan.copies or len(plan.annotators)) if at < shared else 1 for at, item_id in enumerate(drawn)}
    dealt = {item_id: set(begun.get(item_id, ())) for item_id in wanted}
    load = Counter(name for names in dealt.values() for name in names)
    together = Counter[tuple[str, str]]()
    for item_id in sorted(wanted, key=wanted.__getitem__, reverse=True):
        holders = dealt[item_id]
        while len(holders) < wanted[item_id] and (free := [name for name in plan.annotators if name not in holders]):
            name = min((load[n], sum(together[n, holder] for holder in holders), n) for n in free)[2]
            together.update(pair for holder in holders for pair in ((name, holder), (holder, name)))
            holders.add(name)
            load[name] += 1
    return dealt


def assign(store: Store, corpus: Corpus, plan: Plan) -> Counter[str]:
    """Replace the corpus's assignment, and count each annotator's items. Work that has begun stays where it is."""
    names, left_out = (
        tuple(sorted({clean_name(n, "annotator") for n in given})) for given in (plan.annotators, plan.left_out)
    )
    plan, before = replace(plan, annotators=names, left_out=left_out), plan_of(store, corpus)
    _check(plan, corpus)
    with store.writing() as connection:
        require_live(connection, corpus.id)
        people = select(accounts.c.name).where(accounts.c.role != Role.STUDENT, accounts.c.key_hash.is_not(None))
        known = set(connection.scalars(people))
        if known and (unknown := [name for name in names if name not in known]):
            raise SemAlignError(
                f"No annotator or lead with a key is named {unknown[0]}. There are: {', '.join(sorted(known))}"
            )
        earlier: Holders = {}
        for row in connection.execute(select(assignments).filter_by(corpus_id=corpus.id)):
            earlier.setdefault(row.item_id, set()).add(row.annotator)
        if strangers := set(left_out) - {
            *known,
            *(name for holders in earlier.values() for name in holders),
            *(before.left_out if before else ()),
        }:
            raise SemAlignError(f"{min(strangers)} has no share to leave out")
        query = select(items.c.id, items.c.label).where(*Queue(store, corpus, "").within())
        order = draw(
            dict(connection.execute(query).all()), plan.seed, earlier if before and before.seed == plan.seed else {}
        )
        dealt = deal(order, plan, _begun(connection, corpus, plan, earlier), earlier)
        rows = [{"corpus_id": corpus.id, "item_id": item, "annotator": name} for item in dealt for name in dealt[item]]
        connection.execute(assignments.delete().filter_by(corpus_id=corpus.id))
        connection.execute(assignments.insert(), rows)
        values = {"hides_proposals": plan.hides_proposals, "plan": json.dumps(asdict(plan))}
        put(connection, campaigns, {"corpus_id": corpus.id}, values)
    return Counter(name for holders in dealt.values() for name in holders)


def _begun(connection: Connection, corpus: Corpus, plan: Plan, earlier: Holders) -> Holders:
    """Someone who leaves the team keeps only what they have finished."""
    started = select(states.c.item_id, states.c.annotator, states.c.status).filter_by(corpus_id=corpus.id)
    started = started.join(items).where(*WORKABLE)
    begun: Holders = {}
    for item_id, name, status in connection.execute(started.where(states.c.status != Status.TODO)):
        has_finished = name in earlier.get(item_id, ()) and status not in (Status.DRAFT, Status.SKIPPED)
        if name in plan.annotators or (has_finished and name not in plan.left_out):
            begun.setdefault(item_id, set()).add(name)
    return begun


def describe_shares(shares: Counter[str]) -> str:
    return "Assigned: " + ", ".join(f"{count:,} to {name}" for name, count in sorted(shares.items()))


def unassign(store: Store, corpus: Corpus) -> None:
    """Stop sharing a corpus. Everyone's decisions stay."""
    with store.writing() as connection:
        require_live(connection, corpus.id)
        for table in (assignments, campaigns):
            connection.execute(table.delete().filter_by(corpus_id=corpus.id))


def plan_of(store: Store, corpus: Corpus) -> Plan | None:
    with store.reading() as connection:
        stored = connection.scalar(select(campaigns.c.plan).filter_by(corpus_id=corpus.id))
    if not stored:
        return None
    plan = Plan(**json.loads(stored))
    return replace(plan, annotators=tuple(plan.annotators), left_out=tuple(plan.left_out))


def works_blind(store: Store, annotator: str) -> bool:
    """Say whether proposals are hidden from someone in any corpus."""
    share = exists().where(assignments.c.corpus_id == campaigns.c.corpus_id, assignments.c.annotator == annotator)
    query = (
        select(campaigns.c.corpus_id)
        .join(corpora)
        .where(campaigns.c.hides_proposals, corpora.c.live_name.is_not(None), share)
    )
    with store.reading() as connection:
        return connection.execute(query).first() is not None


def share_sizes(store: Store, corpus: Corpus) -> dict[str, int]:
    query = select(assignments.c.annotator, func.count()).filter_by(corpus_id=corpus.id)
    with store.reading() as connection:
        return dict(sorted(connection.execute(query.group_by(assignments.c.annotator)).all()))


def _check(plan: Plan, corpus: Corpus) -> None:
    if not plan.annotators:
        raise SemAlignError("Choose at least one annotator")
    if both := set(plan.annotators) & set(plan.left_out):
        raise SemAlignError(f"{min(both)} cannot be both an annotator and left out")
    if not corpus.reviewable_count or not 0 <= plan.sample <= corpus.reviewable_count:
        raise SemAlignError(f"{corpus.name} has {corpus.reviewable_count:,} records to draw from")
    if not 0 <= plan.overlap <= 1:
        raise SemAlignError("The overlap is a share from 0 to 1")
    if plan.copies and not 2 <= plan.copies <= len(plan.annotators):
        raise SemAlignError(
            f"A record in the overlap goes to at least 2 annotators, and there are {len(plan.annotators)}"
        )
