"""Compare what a database holds after the load run with what the annotators were told was saved."""

import json
from collections import Counter

from sqlalchemy import select

from semalign_core.formats import jsonl
from semalign_core.model.decision import Status
from semalign_core.project.kinds import AMR, Judged
from semalign_core.store.rows import links_from_text, record_from_text
from semalign_core.store.schema import decisions, items, states, tallies


def audit(store, annotators):
    """Count the faults of each kind; a good run has none."""
    return _compare(store, {one.name: [made.decision for made in one.made if made.saved_at] for one in annotators})


def audit_backup(store, annotators, began_at):
    """A backup holds each person's work up to some moment, and at least what was saved when it began."""
    expected = {}
    with store.reading() as connection:
        held = Counter(connection.scalars(select(decisions.c.annotator)))
    for one in annotators:
        count = max(held[one.name], sum(made.saved_at < began_at for made in one.made))
        expected[one.name] = [made.decision for made in one.made[:count]]
    return Counter({f"{fault} in the backup": count for fault, count in _compare(store, expected).items()})


def _compare(store, sent_by):
    faults = Counter()
    with store.reading() as connection:
        stored = {row.id: row for row in connection.execute(select(items.c.id, items.c.record, items.c.proposal))}
        for name, sent in sent_by.items():
            own = {"annotator": name}
            rows = connection.execute(select(decisions).filter_by(**own).order_by(decisions.c.id)).all()
            sent_uids, stored_uids = [decision["uid"] for decision in sent], [row.uid for row in rows]
            faults["lost"] += (Counter(sent_uids) - Counter(stored_uids)).total()
            faults["stored twice or never sent"] += (Counter(stored_uids) - Counter(sent_uids)).total()
            faults["taken for stale"] += sum(row.stale for row in rows)
            if sorted(sent_uids) == sorted(stored_uids):
                faults["altered or out of order"] += sum(map(_differs, sent, rows))

            latest = {decision["item"]: decision for decision in sent}
            query = select(states.c.item_id, decisions.c.uid).where(states.c.annotator == name)
            current = set(connection.execute(query.join(decisions, decisions.c.id == states.c.decision_id)))
            faults["wrong state"] += len({item for item, _ in current ^ {(i, d["uid"]) for i, d in latest.items()}})

            judged = [_judged(decision, stored[item]) for item, decision in latest.items()]
            recount = sum(AMR.tally(judged), Counter(milliseconds=sum(1000 * d["seconds"] for d in sent)))
            tally = Counter(json.loads(connection.scalar(select(tallies.c.counts).filter_by(**own)) or "{}"))
            faults["wrong tally"] += tally != recount
    return +faults


def _differs(sent, row):
    stored = {name: getattr(row, name) for name in ("uid", "action", "status", "note", "base", "reverses")}
    stored |= {name: json.loads(getattr(row, name) or "null") for name in ("links", "shown")}
    return sent | stored | {"item": row.item_id} != sent


def _judged(decision, item):
    """Someone who was shown no link at all judges the stored proposal."""
    record = record_from_text(item.record)
    links, shown = (
        jsonl.read_alignments(decision[name] or [], record.sentence, record.graph) for name in ("links", "shown")
    )
    return Judged(record, Status(decision["status"]), links, shown or links_from_text(item.proposal, record))
