"""Store records with their proposals. Nothing here changes a decision."""

import hashlib
import json
import uuid
from collections.abc import Iterable
from dataclasses import dataclass

from sqlalchemy import Connection, func, select

from semalign_core.align.corpus import Aligner, OnRecord, propose
from semalign_core.align.default.aligner import DefaultAligner
from semalign_core.align.second_opinion import rate
from semalign_core.alignment import Kind, Layer
from semalign_core.errors import SemAlignError
from semalign_core.formats import jsonl
from semalign_core.formats.corpus import natural_format, peek
from semalign_core.record import AnyRecord, BadRecord, Record
from semalign_core.store.corpora import SELECT_CORPUS, Corpus, clean_name
from semalign_core.store.database import Store, now, put
from semalign_core.store.items import FROM_FILE, links_to_text
from semalign_core.store.merging import Row, merge, update_items
from semalign_core.store.schema import corpora, items, knowledge
from semalign_core.text.language import Language
from semalign_core.wording import counted


@dataclass(frozen=True)
class Imported:
    """What an import did. `beside` counts changed records added next to a version that has decisions."""

    corpus: Corpus
    unreadable: int
    added: int = 0
    unchanged: int = 0
    replaced: int = 0
    beside: int = 0

    def describe(self) -> str:
        total = self.added + self.unchanged + self.replaced + self.beside
        parts = [f"{counted(total, 'record')} read into {self.corpus.name}"]
        if self.added != self.corpus.item_count:
            parts.append(f"{self.added:,} new, {self.unchanged:,} already there, {self.replaced:,} replaced")
        if self.beside:
            parts.append(f"{self.beside:,} changed since review and added beside the reviewed version")
        if self.unreadable:
            parts.append(f"{self.unreadable:,} unreadable and kept unchanged")
        return "; ".join(parts)


def import_corpus(
    store: Store, name: str, records: Iterable[AnyRecord], aligner: Aligner, on_record: OnRecord = lambda _: None
) -> Imported:
    """Store the records with proposals, all of them or none. A corpus of that name is added to."""
    name, language = clean_name(name, "corpus"), aligner.language
    first, records = peek(records)
    is_drs = natural_format(first).is_drs
    with store.reading() as connection:
        _find(connection, name, language, is_drs)
    rows = [_row(record, layer) for record, layer in propose(records, aligner, on_record)]
    with store.writing() as connection:
        corpus_id = _find(connection, name, language, is_drs) or _create(connection, name, language, is_drs)
        counts = merge(connection, corpus_id, rows)
        corpus = _finish(connection, corpus_id, aligner, len(rows))
    return Imported(corpus, sum(not row["readable"] for row in rows), **counts)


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
        update_items(connection, rows)
        _finish(connection, corpus.id, aligner, len(stored))


def _find(connection: Connection, name: str, language: Language, is_drs: bool) -> int | None:
    row = connection.execute(SELECT_CORPUS.where(corpora.c.live_name == name)).first()
    if row and row.language != language.code:
        raise SemAlignError(f"The corpus {name} is in another language ({row.language}); choose another name")
    if row and row.is_drs != is_drs:
        raise SemAlignError(f"The corpus {name} holds {'DRS' if row.is_drs else 'AMR'}; choose another name")
    return row.id if row else None


def _create(connection: Connection, name: str, language: Language, is_drs: bool) -> int:
    values = {"uid": uuid.uuid4().hex, "name": name, "live_name": name, "language": language.code, "created_at": now()}
    counts = dict.fromkeys(("item_count", "bad_count", "problem_count", "revision"), 0)
    return int(
        connection.execute(
            corpora.insert().values(values | counts | {"is_drs": is_drs}).returning(corpora.c.id)
        ).scalar_one()
    )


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
    return {
        "proposal": links_to_text(layer.alignments),
        "method": method,
        "method_tags": json.dumps(dict(layer.tags)),
        "sureness": sureness,
    }


def _finish(connection: Connection, corpus_id: int, aligner: Aligner, seen: int) -> Corpus:
    totals = select(func.count(), func.count().filter(~items.c.readable), func.count(items.c.problems))
    total, bad, with_problems = connection.execute(totals.where(items.c.corpus_id == corpus_id)).one()
    if isinstance(aligner, DefaultAligner) and 2 * seen >= total:  # a few mended records teach less than is known
        put(connection, knowledge, {"corpus_id": corpus_id}, {"learnt": json.dumps(aligner.knowledge.corpus_data())})
    values = {"item_count": total, "bad_count": bad, "problem_count": with_problems, "revision": corpora.c.revision + 1}
    connection.execute(corpora.update().where(corpora.c.id == corpus_id).values(values))
    return Corpus(*connection.execute(SELECT_CORPUS.where(corpora.c.id == corpus_id)).one())
