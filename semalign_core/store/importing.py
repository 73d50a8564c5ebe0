"""Store records with their proposals. Decisions follow a record that has changed."""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from sqlalchemy import select

from semalign_core.align.corpus import Aligner, OnRecord, Proposed, propose
from semalign_core.align.default.aligner import DefaultAligner
from semalign_core.align.second_opinion import rate
from semalign_core.alignment import Kind, Layer
from semalign_core.errors import Problem, SemAlignError
from semalign_core.formats import jsonl
from semalign_core.formats.corpus import natural_format, peek
from semalign_core.record import AnyRecord, BadRecord, Record
from semalign_core.spool import Spool
from semalign_core.store import journal
from semalign_core.store.corpora import Corpus, clean_name
from semalign_core.store.database import Store, streamed
from semalign_core.store.indexing import index_corpus
from semalign_core.store.items import FROM_FILE, Links, links_to_text
from semalign_core.store.loading import Shape, find_fitting, load
from semalign_core.store.merging import Change, Row
from semalign_core.store.reports import Imported as Imported
from semalign_core.store.reports import Tally, describe_proposed
from semalign_core.store.schema import items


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
    """Store all the rows or none. A name that does not fit is refused before the first row is asked for."""
    name, unreadable = clean_name(name, "corpus"), 0
    with store.reading() as connection:
        find_fitting(connection, name, shape)
    with Spool[Row]() as prepared:
        for row in rows:
            prepared.append(row)
            unreadable += not row["readable"]
        if unreadable == len(prepared):
            raise _nothing_readable(prepared)
        imported = load(store, name, shape, prepared, unreadable, _learnt(aligner))
    index_corpus(store, imported.corpus, processes)
    return imported


def propose_again(store: Store, corpus: Corpus, aligner: Aligner, on_record: OnRecord = lambda _: None) -> str:
    """Replace the stored proposals, and say how many changed. Each decision keeps the proposal it was made on."""

    def proposals(records: Iterator[AnyRecord]) -> Iterator[Row | None]:
        for _, layer in propose(records, aligner, on_record):
            yield layer_columns(layer, layer.annotator) if layer else None

    report = replace_proposals(store, corpus, proposals, aligner)
    index_corpus(store, corpus)
    return report


def replace_proposals(
    store: Store,
    corpus: Corpus,
    proposals: Callable[[Iterator[AnyRecord]], Iterable[Row | None]],
    aligner: Aligner | None = None,
) -> str:
    """Store each record's new columns, if `proposals` gives any, as a change that can be undone. Say what it did."""
    query = select(items.c.id, items.c.version, items.c.record).filter_by(corpus_id=corpus.id)
    journal.finish_imports(store)
    with store.reading() as connection:
        stored = Spool(map(tuple, streamed(connection, query.order_by(items.c.position))))
    found = zip(stored, proposals(jsonl.read_record(text) for _, _, text in stored), strict=True)
    with stored, Spool(Change(item_id, version, row) for (item_id, version, _), row in found if row) as changes:
        kind, learnt = journal.Kind.PROPOSALS, _learnt(aligner)
        return describe_proposed(
            corpus, journal.change_corpus(store, corpus.id, kind, lambda _: (changes, Tally()), learnt)
        )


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


def _learnt(aligner: Aligner | None) -> str | None:
    return json.dumps(aligner.knowledge.corpus_data()) if isinstance(aligner, DefaultAligner) else None


def _nothing_readable(rows: Sequence[Row]) -> SemAlignError:
    if not rows:
        return SemAlignError("There is no record to import")
    line, cause = json.loads(rows[0]["problems"])[0]
    return SemAlignError(f"No record can be read. The first is at {Problem(cause, line, rows[0]['label']).describe()}")
