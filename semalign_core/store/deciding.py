"""Append a decision, and keep the current states and the tallies in step."""

from dataclasses import replace

from sqlalchemy import Connection, select

from semalign_core.errors import SemAlignError
from semalign_core.formats import jsonl
from semalign_core.record import Record
from semalign_core.score.alignments import count
from semalign_core.store.database import now, put
from semalign_core.store.items import GOLD, Decision, Status, decision_from_row, links_to_text, record_from_text
from semalign_core.store.schema import COUNT_COLUMNS, decisions, items, states, tallies


def append(connection: Connection, corpus_id: int, annotator: str, decision: Decision) -> Decision:
    """Store a decision unless it is there already, and return it as stored."""
    record = stored_record(connection, corpus_id, decision.item_id)
    if repeated := connection.execute(select(decisions).where(decisions.c.uid == decision.uid)).first():
        return decision_from_row(repeated, record)
    decision = _checked(decision, record)
    key = {"item_id": decision.item_id, "annotator": annotator}
    state = connection.execute(select(states).filter_by(**key)).first()
    if state:
        current = decision_from_row(connection.execute(select(decisions).filter_by(id=state.decision_id)).one(), record)
        agrees = (current.status, current.links, current.note) == (decision.status, decision.links, decision.note)
        decision = replace(decision, stale=decision.base != current.uid and not agrees)
    row = {
        **key,
        "corpus_id": corpus_id,
        **{
            name: getattr(decision, name)
            for name in ("uid", "action", "status", "note", "base", "reverses", "stale", "made_at")
        },
        "links": None if decision.links is None else links_to_text(decision.links),
        "shown": None if decision.shown is None else links_to_text(decision.shown),
    }
    decision_id = connection.execute(decisions.insert().returning(decisions.c.id), row).scalar_one()
    if not decision.stale:
        counts = _counts(decision, record)
        put(
            connection,
            states,
            key,
            {"corpus_id": corpus_id, "decision_id": decision_id, "status": decision.status, **counts},
        )
        if state:
            _tally(connection, corpus_id, annotator, state.status, -1, {n: getattr(state, n) for n in COUNT_COLUMNS})
        _tally(connection, corpus_id, annotator, decision.status, 1, counts)
    return decision


def stored_record(connection: Connection, corpus_id: int, item_id: int) -> Record:
    text = connection.scalar(select(items.c.record).filter_by(id=item_id, corpus_id=corpus_id))
    if text is None:
        raise SemAlignError("An import has replaced this record with a new version; reload the page to review that")
    return record_from_text(text)


def _checked(decision: Decision, record: Record) -> Decision:
    """Refuse links that point outside the record, and tell accepted from changed."""
    links, shown = (
        None if given is None else jsonl.read_alignments(jsonl.write_alignments(given), record.sentence, record.graph)
        for given in (decision.links, decision.shown)
    )
    status = decision.status
    if (links is None) != (shown is None) or (status in GOLD and links is None):
        raise SemAlignError("A decision on links needs both the links and the proposal that was shown")
    if status in GOLD:
        status = Status.ACCEPTED if links == shown else Status.CHANGED
    return replace(decision, links=links, shown=shown, status=status, stale=False, made_at=now())


def _counts(decision: Decision, record: Record) -> dict[str, int]:
    counts = dict.fromkeys(COUNT_COLUMNS, 0)
    for metric in ("span", "link") if decision.status in GOLD else ():
        found = count(metric, decision.links or (), decision.shown or (), record.graph)
        counts |= {f"{metric}_matched": found.matched, f"{metric}_pred": found.pred, f"{metric}_gold": found.gold}
    return counts


def _tally(
    connection: Connection, corpus_id: int, annotator: str, status: str, sign: int, counts: dict[str, int]
) -> None:
    key = {"corpus_id": corpus_id, "annotator": annotator, "status": status}
    row = connection.execute(select(tallies).filter_by(**key)).first()
    changes = {"item_count": 1, **counts}
    put(connection, tallies, key, {name: getattr(row, name, 0) + sign * change for name, change in changes.items()})
