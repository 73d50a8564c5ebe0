"""One person's repairs to a corpus's records.

A page edits a `Draft`, `build` makes a record of it, and a `Repairer` previews or saves that as the next version.
"""

from dataclasses import replace
from typing import Any, NamedTuple

from sqlalchemy import Connection, Select, exists, select

from semalign_core.errors import SemAlignError
from semalign_core.formats import jsonl, umr
from semalign_core.model import AnyRecord, BadRecord, Record, Sentence
from semalign_core.project.corpora import Corpus, updating_counts
from semalign_core.project.kinds import NAMES, kind_of
from semalign_core.project.names import rows
from semalign_core.project.names.imports import revise_row
from semalign_core.project.team.accounts import Accounts
from semalign_core.project.versions import (
    Cause,
    Outcome,
    Stored,
    Version,
    outcomes,
    read_stored,
    read_versions,
    replace_record,
    stored_from_row,
)
from semalign_core.repair import Change, graph_text, reread, revise, sbn_lines
from semalign_core.repair.umr import moved_variables, with_relations_moved
from semalign_core.store import Store
from semalign_core.store.schema import assignments, campaigns, items
from semalign_core.text import load_language, with_tokens


class Draft(NamedTuple):
    """The parts of a record as they are edited.

    A record that could not be read has all its text as `graph`. Only a row of a names corpus has `english`.
    """

    graph: str
    sentence: Sentence = Sentence("")
    english: str = ""


class Repairer:
    """Finds and saves records for one author. Anyone but a lead reaches only their share and their own links."""

    def __init__(self, store: Store, corpus: Corpus, author: str, *, is_lead: bool) -> None:
        self._store, self.corpus, self.author, self.is_lead = store, corpus, author, is_lead

    @property
    def identity(self) -> str:
        """What the browser keeps the author's unsaved changes under. It outlasts a change of name."""
        return Accounts(self._store).identity(self.author)

    def find(self, name: str) -> Stored:
        """Find a record by its id, or by `#position`."""
        name = name.strip()
        with self._store.reading() as connection:
            item_id = connection.scalar(self._reachable().where(items.c.label == name))
            if item_id is None and (digits := name.removeprefix("#")).isdecimal() and len(digits) < 10:
                item_id = connection.scalar(self._reachable().where(items.c.position == int(digits)))
            if item_id is None:
                raise SemAlignError(f"{'This corpus' if self.is_lead else 'Your share'} has no id {name}")
            return read_stored(connection, item_id)

    def next_problem(self, item: Stored) -> str | None:
        """Return the label of the next record that has a problem, going round at the end."""
        query = self._reachable().with_only_columns(items.c.label).where(items.c.problems.is_not(None))
        query = query.where(items.c.id != item.id).order_by(items.c.position < item.position, items.c.position)
        with self._store.reading() as connection:
            return connection.scalars(query.limit(1)).first()

    def versions(self, item: Stored) -> list[Version]:
        """List the versions. Only a lead gets an unreadable one, since its text may hold the file's links."""
        with self._store.reading() as connection:
            self._check_reach(connection, item)
            return [v for v in read_versions(connection, item) if self.is_lead or isinstance(v.record, Record)]

    def preview(self, item: Stored, record: Record) -> list[Outcome]:
        """Return what saving the record would make of each decision."""
        with self._store.reading() as connection:
            self._check_reach(connection, item)
            return self._visible(outcomes(connection, read_stored(connection, item.id), record))

    def file_doubts(self, item: Stored, record: Record) -> list[str]:
        """Return what later UMR sentences would lose and, for a lead, the doubts about the file's own links."""
        if isinstance(old := item.record, BadRecord):
            return []
        with self._store.reading() as connection:
            lost = [
                f"{row.label} loses the relation {relation}"
                for row, _, removed in self._later_sentences(connection, item, record)
                for relation in removed
            ]
        change = Change(old, record)
        remapped = (change.remap(layer.alignments, is_gold=layer.gold) for layer in old.layers if self.is_lead)
        return [*dict.fromkeys(doubt for _, doubts in remapped for doubt in doubts), *lost]

    def save(self, item: Stored, record: Record, cause: Cause = Cause.REPAIR) -> list[Outcome]:
        """Make the record the item's next version, unless someone else's has become that since `item` was read."""
        if kind_of(record) is not (kind := self.corpus.kind):
            raise SemAlignError(f"The corpus {self.corpus.name} holds {kind.name}")
        record = replace(record, problems=tuple(replace(problem, line=0) for problem in record.problems))
        with self._store.reading() as connection:
            columns = kind.propose(connection, self.corpus, item, record)
        if isinstance(reread := jsonl.read_record(columns["record"]), BadRecord):
            raise SemAlignError(reread.problems[0].message)
        del columns["fingerprint"]  # it stays the imported file's, by which that file is known again
        with self._store.writing() as connection, updating_counts(connection, self.corpus.id, [item.id]):
            self._check_reach(connection, item)
            found = replace_record(connection, self.corpus.id, item, columns, self.author, cause)
            for row, revised, _ in self._later_sentences(connection, item, record):
                columns = {"record": jsonl.write_record(revised), "proposal": row.proposal}
                with updating_counts(connection, self.corpus.id, [row.id]):
                    replace_record(connection, self.corpus.id, stored_from_row(row), columns, self.author, Cause.REPAIR)
        return self._visible(found)

    def restore(self, item: Stored, number: int) -> list[Outcome]:
        """Make a copy of an earlier version the next one."""
        record = next((version.record for version in self.versions(item) if version.number == number), None)
        if not isinstance(record, Record):
            raise SemAlignError("Only a version that could be read can be restored")
        problems = build(draft_of(record, self.corpus), record, self.corpus).problems
        return self.save(item, replace(record, problems=problems), Cause.RESTORE)

    def dismiss_problems(self, item: Stored) -> None:
        """Take a readable record off the list of problems, as it is."""
        if not self.is_lead or isinstance(item.record, BadRecord):
            raise SemAlignError("Only a lead can dismiss problems, and only those of a record that could be read")
        with self._store.writing() as connection, updating_counts(connection, self.corpus.id, [item.id]):
            connection.execute(items.update().filter_by(id=item.id, version=item.version).values(problems=None))

    def has_shares(self) -> bool:
        """Return whether the corpus has been shared out, which leaves a newly readable record in nobody's share."""
        with self._store.reading() as connection:
            return bool(connection.scalar(select(campaigns.c.plan).filter_by(corpus_id=self.corpus.id)))

    def _later_sentences(
        self, connection: Connection, item: Stored, new: Record
    ) -> list[tuple[Any, Record, list[str]]]:
        """Return the rows whose UMR relations name a changed variable, each with its new record and what it loses."""
        old = item.record
        if isinstance(old, BadRecord) or not umr.is_umr(old) or not (moved := moved_variables(Change(old, new))):
            return []
        query = select(items).filter_by(corpus_id=self.corpus.id).where(items.c.position > item.position)
        found, last = [], umr.number_and_words(old)[0]
        with connection.execute(query.order_by(items.c.position).execution_options(yield_per=200)) as rows:
            for row in rows:
                number = umr.number_and_words(later := jsonl.read_record(row.record))[0]
                if later.document != old.document or umr.begins_document(number, last):
                    break
                last = last if number is None else number
                if isinstance(later, Record):
                    own = {name: to for name, to in moved.items() if name not in later.graph.node}
                    revised, removed = with_relations_moved(later, own)
                    found += [(row, revised, removed)] * (revised != later)
        return found

    def _reachable(self) -> Select[int]:
        query = select(items.c.id).filter_by(corpus_id=self.corpus.id)
        is_own = exists().where(assignments.c.item_id == items.c.id, assignments.c.annotator == self.author)
        return query if self.is_lead else query.where(is_own, items.c.readable)

    def _check_reach(self, connection: Connection, item: Stored) -> None:
        if not connection.scalar(self._reachable().where(items.c.id == item.id)):
            raise SemAlignError("This record is no longer assigned to you")

    def _visible(self, found: list[Outcome]) -> list[Outcome]:
        return [outcome for outcome in found if self.is_lead or outcome.annotator == self.author]


def draft_of(record: AnyRecord, corpus: Corpus) -> Draft:
    if corpus.kind is NAMES:
        pair = rows.pair_of(record)
        return Draft(sbn_lines(pair.sbn_en), Sentence(pair.zh), pair.en)
    return Draft(record.source) if isinstance(record, BadRecord) else Draft(graph_text(record), record.sentence)


def build(draft: Draft, record: AnyRecord, corpus: Corpus) -> Record:
    """Return the record that a draft makes of its original. An error has the number of its line in `draft.graph`."""
    if corpus.kind is NAMES:
        return revise_row(record, draft.english, draft.sentence.text, draft.graph)
    if isinstance(record, BadRecord):
        return with_tokens(reread(record, draft.graph, corpus.language), load_language(corpus.language))
    return revise(record, draft.sentence, draft.graph)


def combine(base: Draft, mine: Draft, theirs: Draft) -> tuple[Draft, bool]:
    """Return a three-way merge by part, in which `mine` wins a conflict, and whether there was one.

    >>> draft, clashes = combine(Draft("(a / b)"), Draft("(a / c)"), Draft("(a / b)", english="Go"))
    >>> draft.graph, draft.english, clashes
    ('(a / c)', 'Go', False)
    """
    parts = list(zip(base, mine, theirs, strict=True))
    combined = Draft._make(other if own == old else own for old, own, other in parts)
    return combined, any(old != own != other != old for old, own, other in parts)
