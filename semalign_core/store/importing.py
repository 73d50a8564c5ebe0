"""Store records with their proposals. Decisions follow a record that has changed."""

import hashlib
import json
import uuid
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import Connection, select

from semalign_core.align.corpus import Aligner, OnRecord, propose
from semalign_core.align.default.aligner import DefaultAligner
from semalign_core.align.second_opinion import rate
from semalign_core.alignment import Kind, Layer
from semalign_core.errors import SemAlignError
from semalign_core.formats import jsonl
from semalign_core.formats.corpus import natural_format, peek
from semalign_core.record import AnyRecord, BadRecord, Record
from semalign_core.store.corpora import SELECT_CORPUS, Corpus, clean_name, recount
from semalign_core.store.database import Store, now, put
from semalign_core.store.indexing import index_corpus
from semalign_core.store.items import FROM_FILE, Links, links_to_text
from semalign_core.store.merging import Row, merge, update_items
from semalign_core.store.schema import corpora, items, knowledge
from semalign_core.wording import counted


class Shape(NamedTuple):
    """What all records of a corpus have in common."""

    language: str
    is_drs: bool
    is_names: bool = False


@dataclass(frozen=True)
class Imported:
    """What an import did. A stored record is `kept` where it has a repair that the file lacks, or the file's is broken.

    Some of the `replaced` have a decision `flagged`, or a repair `overruled`.
    """

    corpus: Corpus
    unreadable: int
    added: int = 0
    unchanged: int = 0
    replaced: int = 0
    kept: int = 0
    flagged: int = 0
    overruled: int = 0

    def describe(self) -> str:
        total = self.added + self.unchanged + self.replaced + self.kept
        parts = [f"{counted(total, 'record')} read into {self.corpus.name}"]
        if self.added != self.corpus.item_count:
            parts.append(f"{self.added:,} new, {self.unchanged:,} already there, {self.replaced:,} replaced")
        if self.kept:
            parts.append(f"{self.kept:,} kept as stored, being repaired here or broken in the file")
        if self.flagged:
            parts.append(f"{self.flagged:,} flagged, since links could not follow")
        if self.overruled:
            parts.append(f"{counted(self.overruled, 'repair')} overruled by the file and listed under problems")
        if self.unreadable:
            parts.append(f"{self.unreadable:,} unreadable and kept unchanged")
        return "; ".join(parts)


def import_corpus(
    store: Store, name: str, records: Iterable[AnyRecord], aligner: Aligner, on_record: OnRecord = lambda _: None
) -> Imported:
    """Store the records with proposals, all of them or none. A corpus of that name is added to."""
    first, records = peek(records)
    shape = Shape(aligner.language.code, natural_format(first).is_drs)
    check_fit(store, name, shape)
    rows = [stored_row(record, layer) for record, layer in propose(records, aligner, on_record)]
    imported = store_rows(store, name, shape, rows, aligner)
    index_corpus(store, imported.corpus)
    return imported


def propose_again(store: Store, corpus: Corpus, aligner: Aligner, on_record: OnRecord = lambda _: None) -> None:
    """Replace the stored proposals, the file's included. Each decision keeps the proposal it was made on."""
    query = select(items.c.id, items.c.version).filter_by(corpus_id=corpus.id)
    with store.reading() as connection:
        stored = connection.execute(query.add_columns(items.c.record).order_by(items.c.position)).all()
    proposals = propose((jsonl.read_record(item.record) for item in stored), aligner, on_record)
    rows = {
        (item.id, item.version): {"item": item.id, **layer_columns(layer, layer.annotator)}
        for item, (_, layer) in zip(stored, proposals, strict=True)
        if layer
    }
    with store.writing() as connection:
        unchanged = connection.execute(query).all()  # a record may have been repaired meanwhile
        update_items(connection, [rows[key] for key in unchanged if key in rows])
        _keep_knowledge(connection, recount(connection, corpus.id), aligner, len(stored))
    index_corpus(store, corpus)


def check_fit(store: Store, name: str, shape: Shape) -> None:
    """Refuse early what could not be added to the corpus of this name."""
    with store.reading() as connection:
        _find(connection, clean_name(name, "corpus"), shape)


def store_rows(store: Store, name: str, shape: Shape, rows: list[Row], aligner: Aligner | None = None) -> Imported:
    name = clean_name(name, "corpus")
    with store.writing() as connection:
        corpus_id = _find(connection, name, shape) or _create(connection, name, shape)
        counts = merge(connection, corpus_id, rows)
        corpus = recount(connection, corpus_id)
        _keep_knowledge(connection, corpus, aligner, len(rows))
    return Imported(corpus, sum(not row["readable"] for row in rows), **counts)


def stored_row(record: AnyRecord, proposal: Layer | None) -> Row:
    if isinstance(record, BadRecord) or proposal is None:
        source = record.source if isinstance(record, BadRecord) else ""
        return item_columns(record, source) | layer_columns(Layer(()), "")
    content = (record.sentence.words, sorted(record.graph.nodes), sorted(record.graph.edges))
    given = record.layer()
    if given and (given.alignments or given.annotator or given.gold):
        return item_columns(record, content) | layer_columns(rate(given, proposal, record), FROM_FILE)
    return item_columns(record, content) | layer_columns(proposal, proposal.annotator)


def item_columns(record: AnyRecord, content: object) -> Row:
    """`content` is what must stay the same for a record to count as unchanged."""
    problems = [(problem.line, problem.message) for problem in record.problems]
    return {
        "label": record.id,
        "fingerprint": hashlib.sha256(json.dumps([record.id, content]).encode()).hexdigest()[:32],
        "readable": isinstance(record, Record),
        "problems": json.dumps(problems) if problems else None,
        "record": jsonl.write_record(record),
    }


def layer_columns(layer: Layer, method: str) -> Row:
    sureness = min((link.confidence or 0 for link in layer.of_kind(Kind.SUBGRAPH)), default=0.0)
    return proposal_columns(layer.alignments, method, dict(layer.tags), sureness)


def proposal_columns(links: Links, method: str, tags: Mapping[str, object], sureness: float) -> Row:
    written = json.dumps(tags, ensure_ascii=False)
    return {"proposal": links_to_text(links), "method": method, "method_tags": written, "sureness": sureness}


def _find(connection: Connection, name: str, shape: Shape) -> int | None:
    row = connection.execute(SELECT_CORPUS.where(corpora.c.live_name == name)).first()
    if row and (row.is_drs, row.is_names) != shape[1:]:
        kind = "names" if row.is_names else "DRS" if row.is_drs else "AMR"
        raise SemAlignError(f"The corpus {name} holds {kind}; choose another name")
    if row and row.language != shape.language:
        raise SemAlignError(f"The corpus {name} is in another language ({row.language}); choose another name")
    return row.id if row else None


def _create(connection: Connection, name: str, shape: Shape) -> int:
    values = {"uid": uuid.uuid4().hex, "name": name, "live_name": name, "created_at": now(), **shape._asdict()}
    counts = dict.fromkeys(("item_count", "bad_count", "problem_count", "revision"), 0)
    return int(connection.execute(corpora.insert().values(values | counts).returning(corpora.c.id)).scalar_one())


def _keep_knowledge(connection: Connection, corpus: Corpus, aligner: Aligner | None, seen: int) -> None:
    if isinstance(aligner, DefaultAligner) and 2 * seen >= corpus.item_count:  # a few mended records teach too little
        put(connection, knowledge, {"corpus_id": corpus.id}, {"learnt": json.dumps(aligner.knowledge.corpus_data())})
