"""Read a corpus back out, with its gold."""

import json
from collections.abc import Iterator
from dataclasses import replace
from enum import StrEnum
from typing import Any

from sqlalchemy import select

from semalign_core.alignment import Layer
from semalign_core.errors import SemAlignError
from semalign_core.formats import jsonl, metadata
from semalign_core.record import AnyRecord, Record
from semalign_core.store.corpora import Corpus, clean_name
from semalign_core.store.database import Store
from semalign_core.store.items import FROM_FILE, GOLD, Status, links_from_text
from semalign_core.store.learning import Learner
from semalign_core.store.progress import progress_by_annotator
from semalign_core.store.schema import decisions, items, states


class What(StrEnum):
    GOLD = "gold"  # accepted items only
    CURRENT = "current"  # every record: its decision, else its proposal


def choose_annotator(store: Store, corpus: Corpus, name: str = "") -> str:
    """Check a name, or find the only annotator. With several, none is ever picked silently."""
    known = sorted(progress_by_annotator(store, corpus))
    if name and known and clean_name(name, "annotator") not in known:
        raise SemAlignError(f"{name} has no decisions in {corpus.name}. Annotators: {', '.join(known)}")
    if not name and len(known) > 1:
        raise SemAlignError(f"{corpus.name} has several annotators ({', '.join(known)}); choose one with --annotator")
    return clean_name(name, "annotator") if name else next(iter(known), "")


def export_records(store: Store, corpus: Corpus, annotator: str, what: What) -> Iterator[AnyRecord]:
    """Yield records in file order, from one snapshot."""
    query = (
        select(
            items.c.label,
            items.c.record,
            items.c.method,
            items.c.method_tags,
            items.c.proposal,
            states.c.status,
            decisions.c.links,
            decisions.c.note,
        )
        .outerjoin(states, (states.c.item_id == items.c.id) & (states.c.annotator == annotator))
        .outerjoin(decisions, decisions.c.id == states.c.decision_id)
        .where(items.c.corpus_id == corpus.id)
        .order_by(items.c.position)
    )
    with store.reading() as connection:
        learner = Learner(connection, corpus, annotator)
        if what is What.GOLD:
            query = query.where(states.c.status.in_(GOLD))
        else:
            learner.catch_up(connection)
        for row in connection.execute(query):
            record = jsonl.read_record(row.record)
            yield _current(record, row, annotator, learner) if isinstance(record, Record) else record


def _current(record: Record, row: Any, annotator: str, learner: Learner) -> Record:
    layers = record.layers
    if row.links is not None:
        layers = (Layer(links_from_text(row.links, record), annotator, gold=row.status in GOLD),)
    elif row.method != FROM_FILE:
        tags = tuple(json.loads(row.method_tags).items())
        proposal = Layer(learner.proposal(record, row.method, row.proposal), row.method, tags=tags)
        layers = (*(layer for layer in layers if layer.gold), proposal)
    header = record.header
    if row.status not in (None, Status.TODO):  # the annotator's word stands in place of the file's
        header = tuple(line for line in header if not line.startswith("# ::note "))
        header += (metadata.comment([("note", row.note)]),) if row.note else ()
        layers = tuple(replace(layer, gold=row.status in GOLD) for layer in layers)
    return replace(record, id=record.id or row.label, layers=layers, header=header)
