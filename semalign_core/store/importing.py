"""Store records with their proposals. Decisions follow a record that has changed."""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass

from sqlalchemy import select

from semalign_core.align.corpus import Aligner, OnRecord, Proposed, propose
from semalign_core.align.default.aligner import DefaultAligner
from semalign_core.align.second_opinion import rate
from semalign_core.alignment import Kind, Layer
from semalign_core.formats import jsonl
from semalign_core.formats.corpus import natural_format, peek
from semalign_core.parallel import batched
from semalign_core.record import AnyRecord, BadRecord, Record
from semalign_core.spool import Spool
from semalign_core.store.corpora import Corpus, changing, clean_name
from semalign_core.store.database import Store, put, streamed
from semalign_core.store.indexing import index_corpus
from semalign_core.store.items import FROM_FILE, Links, links_to_text
from semalign_core.store.loading import Shape, find_fitting, load
from semalign_core.store.merging import Row, update_items
from semalign_core.store.schema import items, knowledge
from semalign_core.store.slices import Slices
from semalign_core.wording import counted

_STEP = 1000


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
    """Store the records with proposals; a corpus of that name is added to. Nothing is stored until all are read."""
    first, records = peek(records)
    shape = Shape(aligner.language.code, natural_format(first).is_drs)
    rows = (stored_row(record, layer) for record, layer in propose(records, aligner, on_record))
    return import_rows(store, name, shape, rows, aligner)


def import_rows(
    store: Store, name: str, shape: Shape, rows: Iterable[Row], aligner: Aligner | None = None, processes: int = 1
) -> Imported:
    """A name that does not fit is refused before the first row is asked for."""
    name, unreadable = clean_name(name, "corpus"), 0
    with store.reading() as connection:
        find_fitting(connection, name, shape)
    with Spool[Row]() as prepared:
        for row in rows:
            prepared.append(row)
            unreadable += not row["readable"]
        corpus, counts = load(store, name, shape, prepared)
    _keep_knowledge(store, corpus, aligner, len(prepared))
    index_corpus(store, corpus, processes)
    return Imported(corpus, unreadable, **counts)


def propose_again(store: Store, corpus: Corpus, aligner: Aligner, on_record: OnRecord = lambda _: None) -> None:
    """Replace the stored proposals, the file's included. Each decision keeps the proposal it was made on."""

    def proposals(records: Iterator[AnyRecord]) -> Iterator[Row | None]:
        for _, layer in propose(records, aligner, on_record):
            yield layer_columns(layer, layer.annotator) if layer else None

    replace_proposals(store, corpus, proposals)
    _keep_knowledge(store, corpus, aligner, corpus.item_count)
    index_corpus(store, corpus)


def replace_proposals(
    store: Store, corpus: Corpus, proposals: Callable[[Iterator[AnyRecord]], Iterable[Row | None]]
) -> None:
    """`proposals` gives each record's new columns, if any. A record that is repaired meanwhile keeps its own."""
    query = select(items.c.id, items.c.version, items.c.record).filter_by(corpus_id=corpus.id)
    with store.reading() as connection:
        stored = Spool(map(tuple, streamed(connection, query.order_by(items.c.position))))
    found = zip(stored, proposals(jsonl.read_record(text) for _, _, text in stored), strict=True)
    with stored, Spool((item[:2], row) for item, row in found if row) as changes, Slices(store) as slices:
        for step in map(dict, batched(changes, _STEP)):
            connection, item_ids = slices.turn(), [item_id for item_id, _ in step]
            latest = connection.execute(select(items.c.id, items.c.version).where(items.c.id.in_(item_ids))).all()
            with changing(connection, corpus.id, item_ids):
                update_items(connection, [step[key] | {"item": key.id} for key in latest if key in step])


def stored_rows(proposals: Iterable[Proposed]) -> list[Row]:
    return [stored_row(*proposed) for proposed in proposals]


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


def _keep_knowledge(store: Store, corpus: Corpus, aligner: Aligner | None, seen: int) -> None:
    if isinstance(aligner, DefaultAligner) and 2 * seen >= corpus.item_count:  # a few mended records teach too little
        learnt = json.dumps(aligner.knowledge.corpus_data())
        with store.writing() as connection:
            put(connection, knowledge, {"corpus_id": corpus.id}, {"learnt": learnt})
