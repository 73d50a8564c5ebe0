"""Share a corpus among annotators, and follow their progress."""

import hashlib
import json
from collections import Counter
from dataclasses import asdict, dataclass, replace
from typing import NamedTuple

from sqlalchemy import Connection, exists, func, select

from semalign_core.errors import SemAlignError
from semalign_core.model.decision import FINAL, GOLD, Status
from semalign_core.project.corpora import Corpus, clean_name, require_live
from semalign_core.project.queue import WORKABLE, Queue, is_opinion
from semalign_core.project.review import Progress, progress_by_annotator
from semalign_core.project.team.accounts import Role, list_accounts
from semalign_core.store.database import Store, put
from semalign_core.store.schema import accounts, assignments, campaigns, corpora, decisions, items, states

_HEADINGS = ["Annotator", "Assigned", "Gold", "Left", "Edited", "Skipped", "Flagged", "Seconds a record"]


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


class Flag(NamedTuple):
    label: str
    annotator: str
    note: str


def progress_table(store: Store, corpus: Corpus) -> list[list[str]]:
    """Give the headings, and a row for everyone with a share or with decisions. A share's counts add up to its size."""
    shares, progress = _shares_by_status(store, corpus), progress_by_annotator(store, corpus)
    revoked = {account.name for account in list_accounts(store) if account.is_revoked}
    table = [_HEADINGS]
    for name in sorted({*shares, *progress}, key=str.casefold):
        own = Progress(shares[name]) if name in shares else progress[name]
        others = [f"{own.statuses[status]:,}" for status in (Status.DRAFT, Status.SKIPPED, Status.FLAGGED)]
        assigned, left = "not counted" if shares else "–", "–"
        if name in shares:
            assigned, left = f"{own.tally.total():,}", f"{own.tally[Status.TODO]:,}"
        seconds = progress.get(name, own).seconds_per_item
        title = f"{name} (revoked)" if name in revoked else name
        table.append([title, assigned, f"{own.gold_count:,}", left, *others, f"{seconds:.1f}" if seconds else "–"])
    return table


def _shares_by_status(store: Store, corpus: Corpus) -> dict[str, Counter[str]]:
    own_state = (states.c.item_id == assignments.c.item_id) & (states.c.annotator == assignments.c.annotator)
    query = (
        select(assignments.c.annotator, states.c.status, func.count())
        .select_from(assignments.join(items).outerjoin(states, own_state))
        .where(assignments.c.corpus_id == corpus.id, *WORKABLE)
        .group_by(assignments.c.annotator, states.c.status)
    )
    shares: dict[str, Counter[str]] = {}
    with store.reading() as connection:
        for name, status, count in connection.execute(query):
            shares.setdefault(name, Counter())[status or Status.TODO] += count
    return shares


def open_flags(store: Store, corpus: Corpus) -> list[Flag]:
    """List the flags that no adjudication has answered."""
    final = states.alias()
    is_answered = exists().where(
        final.c.item_id == items.c.id,
        final.c.annotator == FINAL,
        final.c.status.in_(GOLD),
        final.c.decision_id > states.c.decision_id,
    )
    query = (
        select(items.c.label, states.c.annotator, decisions.c.author, decisions.c.note)
        .select_from(states.join(items).join(decisions, decisions.c.id == states.c.decision_id))
        .where(states.c.corpus_id == corpus.id, states.c.status == Status.FLAGGED, ~is_answered)
        .where(is_opinion(states) | (states.c.annotator == FINAL))
    )
    with store.reading() as connection:
        rows = connection.execute(query.order_by(items.c.position, states.c.annotator))
        return [Flag(label, author if name == FINAL else name, note) for label, name, author, note in rows]
