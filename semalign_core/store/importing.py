"""Store records with their proposals. Nothing here changes a decision."""

import hashlib
import json
import uuid
from collections import defaultdict, deque
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, bindparam, func, select

from semalign_core.align.corpus import Aligner, OnRecord, propose
from semalign_core.align.default.aligner import DefaultAligner
from semalign_core.align.second_opinion import rate
from semalign_core.alignment import Kind, Layer
from semalign_core.errors import SemAlignError
from semalign_core.formats import jsonl
from semalign_core.record import AnyRecord, BadRecord, Labels, Record
from semalign_core.store.corpora import SELECT_CORPUS, Corpus, clean_name
from semalign_core.store.database import Store, now, put
from semalign_core.store.items import FROM_FILE, links_to_text
from semalign_core.store.schema import corpora, decisions, items, knowledge
from semalign_core.text.language import Language

Row = dict[str, Any]


@dataclass(frozen=True)
class Imported:
    """What an import did. `beside` counts changed records added next to a version that has decisions."""

    corpus: Corpus
    added: int
    unchanged: int
    replaced: int
    beside: int

    def describe(self) -> str:
        total = self.added + self.unchanged + self.replaced + self.beside
        parts = [f"{total:,} records read into {self.corpus.name}"]
        if total != self.added:
            parts.append(f"{self.added:,} new, {self.unchanged:,} already there, {self.replaced:,} replaced")
        if self.beside:
            parts.append(f"{self.beside:,} changed since they were reviewed, and are added beside the reviewed version")
        if self.corpus.bad_count:
            parts.append(f"{self.corpus.bad_count:,} unreadable, kept as they came")
        return "; ".join(parts)


def import_corpus(
    store: Store, name: str, records: Iterable[AnyRecord], aligner: Aligner, on_record: OnRecord = lambda _: None
) -> Imported:
    """Store the records with proposals, all of them or none. A corpus of that name is added to."""
    name, language = clean_name(name, "corpus"), aligner.language
    with store.reading() as connection:
        _find(connection, name, language)
    rows = [_row(record, layer) for record, layer in propose(records, aligner, on_record)]
    with store.writing() as connection:
        corpus_id = _find(connection, name, language) or _create(connection, name, language)
        counts = _merge(connection, corpus_id, rows)
        return Imported(_finish(connection, corpus_id, aligner), *counts)


def propose_again(store: Store, corpus: Corpus, aligner: Aligner, on_record: OnRecord = lambda _: None) -> None:
    """Replace the stored proposals, the file's included. Each decision keeps the proposal it was made on."""
    with store.reading() as connection:
        stored = connection.execute(select(items.c.id, items.c.record).where(items.c.corpus_id == corpus.id)).all()
    proposals = propose((jsonl.read_record(item.record) for item in stored), aligner, on_record)
    rows = [
        {"item": item.id, **_proposal(layer, layer.annotator)}
        for item, (_, layer) in zip(stored, proposals, strict=True)
        if layer
    ]
    with store.writing() as connection:
        _update(connection, rows)
        _finish(connection, corpus.id, aligner)


def _find(connection: Connection, name: str, language: Language) -> int | None:
    row = connection.execute(SELECT_CORPUS.where(corpora.c.live_name == name)).first()
    if row and row.language != language.code:
        raise SemAlignError(f"The corpus {name} is in another language ({row.language}); choose another name")
    return row.id if row else None


def _create(connection: Connection, name: str, language: Language) -> int:
    values = {"uid": uuid.uuid4().hex, "name": name, "live_name": name, "language": language.code, "created_at": now()}
    counts = dict.fromkeys(("item_count", "bad_count", "problem_count", "revision"), 0)
    return int(connection.execute(corpora.insert().values(values | counts).returning(corpora.c.id)).scalar_one())


def _row(record: AnyRecord, proposal: Layer | None) -> Row:
    if isinstance(record, BadRecord) or proposal is None:
        content: object = record.source if isinstance(record, BadRecord) else ""
        columns = _proposal(Layer(()), "")
    else:
        content = (record.sentence.words, sorted(record.graph.nodes), sorted(record.graph.edges))
        columns = _given_or(proposal, record)
    problems = [(problem.line, problem.message) for problem in record.problems]
    return columns | {
        "label": record.id,
        "fingerprint": hashlib.sha256(json.dumps([record.id, content]).encode()).hexdigest()[:32],
        "readable": isinstance(record, Record),
        "problems": json.dumps(problems) if problems else None,
        "record": jsonl.write_record(record),
    }


def _given_or(proposal: Layer, record: Record) -> Row:
    given = record.layer()
    if given and (given.alignments or given.annotator or given.gold):
        return _proposal(rate(given, proposal, record), FROM_FILE)
    return _proposal(proposal, proposal.annotator)


def _proposal(layer: Layer, method: str) -> Row:
    sureness = min((link.confidence or 0 for link in layer.of_kind(Kind.SUBGRAPH)), default=0.0)
    return {"proposal": links_to_text(layer.alignments), "method": method, "sureness": sureness}


def _merge(connection: Connection, corpus_id: int, rows: list[Row]) -> tuple[int, int, int, int]:
    """Match rows to stored items by content, then by id. Only an item without decisions is ever replaced."""
    columns = (items.c.id, items.c.label, items.c.position, items.c.fingerprint)
    stored = connection.execute(select(*columns).where(items.c.corpus_id == corpus_id).order_by(items.c.position)).all()
    decided = set(connection.scalars(select(decisions.c.item_id).where(decisions.c.corpus_id == corpus_id)))
    same_content: dict[str, deque[Any]] = defaultdict(deque)
    for item in stored:
        same_content[item.fingerprint].append(item)
    matches = [same_content[row["fingerprint"]].popleft() if same_content[row["fingerprint"]] else None for row in rows]
    # Ids such as 1, 2, 3 recur in unrelated files; they only name the same record in a file that mostly matches.
    is_new_version = 2 * sum(match is not None for match in matches) >= len(rows)
    unmatched = {item.label: item for left in same_content.values() for item in left} if is_new_version else {}
    labels, labels_in_file = Labels(item.label for item in stored), Labels()
    position = stored[-1].position if stored else 0
    updates, inserts, replaced, beside = [], [], [], 0
    for row, match in zip(rows, matches, strict=True):
        old = unmatched.pop(labels_in_file.take(row["label"]), None)
        if match:
            updates.append({name: value for name, value in row.items() if name != "label"} | {"item": match.id})
        elif old and old.id not in decided:
            replaced.append({"item": old.id})
            inserts.append(row | {"corpus_id": corpus_id, "label": old.label, "position": old.position})
        else:
            position, beside = position + 1, beside + (old is not None)
            inserts.append(row | {"corpus_id": corpus_id, "label": labels.take(row["label"]), "position": position})
    if replaced:
        connection.execute(items.delete().where(items.c.id == bindparam("item")), replaced)
    if inserts:
        connection.execute(items.insert(), inserts)
    _update(connection, updates)
    return len(inserts) - len(replaced) - beside, len(updates), len(replaced), beside


def _update(connection: Connection, rows: list[Row]) -> None:
    if rows:
        connection.execute(items.update().where(items.c.id == bindparam("item")), rows)


def _finish(connection: Connection, corpus_id: int, aligner: Aligner) -> Corpus:
    if isinstance(aligner, DefaultAligner):
        put(connection, knowledge, {"corpus_id": corpus_id}, {"learnt": json.dumps(aligner.knowledge.corpus_data())})
    totals = select(func.count(), func.count().filter(~items.c.readable), func.count(items.c.problems))
    total, bad, with_problems = connection.execute(totals.where(items.c.corpus_id == corpus_id)).one()
    values = {"item_count": total, "bad_count": bad, "problem_count": with_problems, "revision": corpora.c.revision + 1}
    connection.execute(corpora.update().where(corpora.c.id == corpus_id).values(values))
    return Corpus(*connection.execute(SELECT_CORPUS.where(corpora.c.id == corpus_id)).one())
