"""Share a corpus among annotators."""

import json
import random
from collections import Counter, defaultdict
from dataclasses import asdict, dataclass, replace

from sqlalchemy import func, select

from semalign_core.errors import SemAlignError
from semalign_core.store.corpora import Corpus, clean_name
from semalign_core.store.database import Store, put
from semalign_core.store.items import Status
from semalign_core.store.queue import Queue
from semalign_core.store.schema import accounts, assignments, campaigns, items, states


@dataclass(frozen=True)
class Plan:
    """`overlap` is the share of the items that go to `copies` annotators each; the rest go to one.

    A `sample` of 0 is the whole corpus, and 0 `copies` are one for every annotator.
    """

    annotators: tuple[str, ...]
    sample: int = 0
    seed: int = 1
    overlap: float = 0.2
    copies: int = 0
    hides_proposals: bool = False


def deal(item_ids: list[int], plan: Plan, begun: dict[int, set[str]]) -> dict[int, set[str]]:
    """Give each item its annotators, with loads and pairings as even as can be. Who has `begun` an item keeps it.

    With the same seed, a larger sample holds the smaller one.
    """
    order = list(item_ids)
    random.Random(plan.seed).shuffle(order)
    drawn = order[: plan.sample or None]
    shared = round(plan.overlap * len(drawn)) if len(plan.annotators) > 1 else 0
    dealt = {item_id: set(names) for item_id, names in begun.items()}
    load = Counter(name for names in dealt.values() for name in names)
    together = Counter[tuple[str, str]]()
    for rank, item_id in enumerate(drawn):
        holders = dealt.setdefault(item_id, set())
        while len(holders) < ((plan.copies or len(plan.annotators)) if rank < shared else 1):
            free = ((load[n], sum(together[n, h] for h in holders), n) for n in plan.annotators if n not in holders)
            name = min(free)[2]
            together.update(pair for holder in holders for pair in ((name, holder), (holder, name)))
            holders.add(name)
            load[name] += 1
    return dealt


def assign(store: Store, corpus: Corpus, plan: Plan) -> Counter[str]:
    """Replace the corpus's assignment, and count each annotator's items. Work that has begun stays where it is."""
    names = tuple(sorted({clean_name(name, "annotator") for name in plan.annotators}))
    plan = replace(plan, annotators=names)
    _check(plan, corpus)
    with store.writing() as connection:
        known = set(connection.scalars(select(accounts.c.name).where(accounts.c.role != "student")))
        if known and (unknown := [name for name in names if name not in known]):
            raise SemAlignError(f"No annotator or lead is named {unknown[0]}. There are: {', '.join(sorted(known))}")
        query = select(items.c.id).where(*Queue(store, corpus, "").within()).order_by(items.c.position)
        earlier = set(connection.scalars(select(assignments.c.annotator).filter_by(corpus_id=corpus.id).distinct()))
        started = select(states.c.item_id, states.c.annotator, states.c.status).filter_by(corpus_id=corpus.id)
        begun: defaultdict[int, set[str]] = defaultdict(set)
        for item_id, name, status in connection.execute(started.where(states.c.status != Status.TODO)):
            if name in names or (name in earlier and status not in (Status.DRAFT, Status.SKIPPED)):
                begun[item_id].add(name)
        dealt = deal(list(connection.scalars(query)), plan, begun)
        rows = [{"corpus_id": corpus.id, "item_id": item, "annotator": name} for item in dealt for name in dealt[item]]
        connection.execute(assignments.delete().filter_by(corpus_id=corpus.id))
        connection.execute(assignments.insert(), rows)
        values = {"hides_proposals": plan.hides_proposals, "plan": json.dumps(asdict(plan))}
        put(connection, campaigns, {"corpus_id": corpus.id}, values)
    return Counter(name for holders in dealt.values() for name in holders)


def describe_shares(shares: Counter[str]) -> str:
    return "Assigned: " + ", ".join(f"{count:,} to {name}" for name, count in sorted(shares.items()))


def unassign(store: Store, corpus: Corpus) -> None:
    """Stop sharing a corpus. Everyone's decisions stay."""
    with store.writing() as connection:
        for table in (assignments, campaigns):
            connection.execute(table.delete().filter_by(corpus_id=corpus.id))


def plan_of(store: Store, corpus: Corpus) -> Plan | None:
    with store.reading() as connection:
        stored = connection.scalar(select(campaigns.c.plan).filter_by(corpus_id=corpus.id))
    return Plan(**(data := json.loads(stored)) | {"annotators": tuple(data["annotators"])}) if stored else None


def share_sizes(store: Store, corpus: Corpus) -> dict[str, int]:
    query = select(assignments.c.annotator, func.count()).filter_by(corpus_id=corpus.id)
    with store.reading() as connection:
        return dict(sorted(connection.execute(query.group_by(assignments.c.annotator)).all()))


def _check(plan: Plan, corpus: Corpus) -> None:
    if not plan.annotators:
        raise SemAlignError("Choose at least one annotator")
    if not corpus.reviewable_count or not 0 <= plan.sample <= corpus.reviewable_count:
        raise SemAlignError(f"{corpus.name} has {corpus.reviewable_count:,} items to draw from")
    if not 0 <= plan.overlap <= 1:
        raise SemAlignError("The overlap is a share from 0 to 1")
    if plan.copies and not 2 <= plan.copies <= len(plan.annotators):
        raise SemAlignError(
            f"An item in the overlap goes to at least 2 annotators, and there are {len(plan.annotators)}"
        )
