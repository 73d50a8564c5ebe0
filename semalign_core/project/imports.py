"""Store records with their proposals. A new corpus is hidden until it is whole; others change through a journal."""

import hashlib
import json
import uuid
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from sqlalchemy import Connection, select

from semalign_core.align.corpus import Aligner, OnRecord, Proposed, propose, rate
from semalign_core.align.default.aligner import DefaultAligner
from semalign_core.errors import Problem, SemAlignError
from semalign_core.formats import jsonl
from semalign_core.formats.corpus import natural_format, peek
from semalign_core.model.alignment import Kind, Layer
from semalign_core.model.decision import FROM_FILE, Links
from semalign_core.model.record import AnyRecord, BadRecord, Labels, Record
from semalign_core.parallel import batched
from semalign_core.project import journal, releases
from semalign_core.project.corpora import SELECT_CORPUS, Corpus, changing, clean_name, last_position
from semalign_core.project.decisions import Row
from semalign_core.project.releases import Change
from semalign_core.project.reports import Imported, Tally, describe_proposed
from semalign_core.project.search import index_corpus
from semalign_core.spool import Spool
from semalign_core.store.database import Slices, Store, insert, now, streamed
from semalign_core.store.rows import links_to_text
from semalign_core.store.schema import corpora, items

_STEP, _ERASED_AT_ONCE = 1000, 500


class Shape(NamedTuple):
    """What all records of a corpus have in common."""

    language: str
    is_drs: bool
    is_names: bool = False


def load(store: Store, name: str, shape: Shape, rows: Sequence[Row], unreadable: int, learnt: str | None) -> Imported:
    """Store all the rows or none, with what the aligner has `learnt` from them."""

    def plan(connection: Connection) -> tuple[Sequence[Change], Tally]:
        assert corpus
        changes = releases.find_changes(connection, corpus.id, rows)
        return changes, Tally(Counter(unchanged=len(rows) - len(changes), unreadable=unreadable))

    _erase_abandoned(store)
    tally = Tally(Counter(first=1, added=len(rows), unreadable=unreadable))
    while True:
        with store.reading() as connection:
            corpus = find_fitting(connection, name, shape)
        if corpus:
            learnt = learnt if 2 * len(rows) >= corpus.item_count else None  # a few mended records teach too little
            tally = journal.change_corpus(store, corpus.id, journal.Kind.RELEASE, plan, learnt)
        if corpus_id := corpus.id if corpus else _create(store, name, shape, rows, tally, learnt):
            with store.reading() as connection:
                return Imported(Corpus(*connection.execute(SELECT_CORPUS.filter_by(id=corpus_id)).one()), tally)


def find_fitting(connection: Connection, name: str, shape: Shape) -> Corpus | None:
    """Return the corpus of this name, and refuse one that holds something else."""
    row = connection.execute(SELECT_CORPUS.where(corpora.c.live_name == name)).first()
    if row and (row.is_drs, row.is_names) != shape[1:]:
        kind = "names" if row.is_names else "DRS" if row.is_drs else "AMR"
        raise SemAlignError(f"The corpus {name} holds {kind}; choose another name")
    if row and row.language != shape.language:
        raise SemAlignError(f"The corpus {name} is in another language ({row.language}); choose another name")
    return Corpus(*row) if row else None


def _create(store: Store, name: str, shape: Shape, rows: Sequence[Row], tally: Tally, learnt: str | None) -> int | None:
    """Return the new corpus's id, or None if another import has taken its name or erased it meanwhile."""
    values = {"uid": uuid.uuid4().hex, "name": name, "created_at": now(), "loading_at": now(), **shape._asdict()}
    counts, labels = dict.fromkeys(("item_count", "bad_count", "problem_count", "revision"), 0), Labels()
    with Slices(store) as slices:
        corpus_id = insert(connection := slices.turn(), corpora, values | counts)
        own = corpora.update().filter_by(id=corpus_id, uid=values["uid"])
        for step in batched(enumerate(rows, 1), _STEP):
            is_there = (connection := slices.turn()).execute(own.values(loading_at=now())).rowcount
            if not is_there or last_position(connection, corpus_id) != step[0][0] - 1:
                return None
            with changing(connection, corpus_id, []):
                placed = [row | {"position": at, "label": labels.take(row["label"])} for at, row in step]
                connection.execute(items.insert().values(corpus_id=corpus_id), placed)
        if find_fitting(connection, name, shape):
            return None
        connection.execute(own.values(live_name=name, loading_at=None))
        journal.note_first_import(connection, corpus_id, tally, learnt)
    return corpus_id


def _erase_abandoned(store: Store) -> None:
    """Free the room of new corpora that never became whole. The last items go first, so that a sleeper notices."""
    abandoned = select(corpora.c.id).where(corpora.c.loading_at < now() - journal.ABANDONED_AFTER).limit(1)
    with Slices(store) as slices:
        while corpus_id := (connection := slices.turn()).scalar(abandoned):
            last = select(items.c.id).filter_by(corpus_id=corpus_id).order_by(items.c.position.desc())
            if not connection.execute(items.delete().where(items.c.id.in_(last.limit(_ERASED_AT_ONCE)))).rowcount:
                connection.execute(corpora.delete().filter_by(id=corpus_id))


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
