"""What a method's links can be judged against in a stored corpus: its gold, and the links that came with its file."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

from sqlalchemy import select

from semalign_core.formats import jsonl
from semalign_core.model import FINAL, AnyRecord, Layer, Record
from semalign_core.project.corpora import Corpus
from semalign_core.project.exports import Export, What, decided_items, is_team_work
from semalign_core.score import Authority, reference_layers
from semalign_core.store import Store, links_from_text, record_from_text, streamed
from semalign_core.store.schema import items

MOST_RECORDS = 2000


@dataclass(frozen=True)
class Sample:
    """Records with their references, in parallel lists. The `layers` are the `gold` that is named, if there is any."""

    labels: list[str]
    records: list[Record]
    layers: list[Layer | None]
    gold: str
    from_file: list[Layer | None]


class References:
    """A corpus's references for one person. `gold` is the team's, else their own, else None; `title` names it."""

    def __init__(self, store: Store, corpus: Corpus, annotator: str) -> None:
        self._store, self._corpus = store, corpus
        owner, title = (FINAL, "the team's gold") if is_team_work(store, corpus) else (annotator, "your gold")
        export = Export(store, corpus, owner)
        self.gold = export if export.gold_count else None
        self.title = title if self.gold else ""

    def sample(self) -> Sample:
        """Return up to `MOST_RECORDS` readable records: those with gold, and then the first of the others."""
        owner = self.gold.annotator if self.gold else ""
        start = select(items.c.label, items.c.record).filter_by(corpus_id=self._corpus.id, readable=True)
        with self._store.reading() as connection:
            gold = list(islice(decided_items(connection, self._corpus, owner, What.GOLD), MOST_RECORDS))
            others = connection.execute(start.order_by(items.c.position).limit(MOST_RECORDS)).all()
        texts = {row.label: row.record for row in (*(decided.item for decided in gold), *others)}
        records = {label: record_from_text(text) for label, text in islice(texts.items(), MOST_RECORDS)}
        layers = {item.label: Layer(links_from_text(found.links, records[item.label])) for item, found, _, _ in gold}
        from_file = reference_layers(list(records.values()), least=Authority.UNMARKED)
        return Sample(list(records), list(records.values()), list(map(layers.get, records)), self.title, from_file)

    def has_file_links(self) -> bool:
        """Return whether one of the first records came with alignments that are not SemAlign's own."""
        return any(reference_layers(list(self.as_imported(MOST_RECORDS)), least=Authority.UNMARKED))

    def as_imported(self, limit: int | None = None) -> Iterator[AnyRecord]:
        """Yield the records with their file's alignments, and without anyone's decisions."""
        query = select(items.c.label, items.c.record).filter_by(corpus_id=self._corpus.id).order_by(items.c.position)
        with self._store.reading() as connection:
            for row in streamed(connection, query.limit(limit)):
                record = jsonl.read_record(row.record)
                yield replace(record, id=record.id or row.label)
