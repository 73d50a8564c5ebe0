"""Read a corpus back out, with one annotator's gold, the team's, or the references that came with it."""

import json
import re
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import partial
from itertools import chain, islice, pairwise, takewhile
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from sqlalchemy import Connection, exists, or_, select

from semalign_core.errors import SemAlignError
from semalign_core.formats import jsonl, metadata
from semalign_core.formats.corpus import Format, choose_format, source_format
from semalign_core.model.alignment import Layer
from semalign_core.model.decision import FINAL, FROM_FILE, GOLD, Status
from semalign_core.model.record import AnyRecord, Origin, Record
from semalign_core.parallel import batched, mapped
from semalign_core.project.corpora import Corpus, clean_name, require_whole
from semalign_core.project.review import Learner, progress_by_annotator, progress_of
from semalign_core.project.team import gold as team_gold
from semalign_core.project.team.gold import Standing, Verdict, count_standings, verdicts
from semalign_core.score.alignments import Standing as LayerStanding
from semalign_core.score.alignments import reference_layers
from semalign_core.store.database import Store, streamed
from semalign_core.store.rows import links_from_text, record_from_text
from semalign_core.store.schema import campaigns, decisions, items, states
from semalign_core.wording import counted

BATCH_SIZE, LEAST_BATCHES = 1000, 6
_Made = TypeVar("_Made")
_FLAG = "# ::flagged"
_BLANK_START = re.compile(r"\A\s*\n")
_ITEM = (
    items.c.id,
    items.c.position,
    items.c.label,
    items.c.record,
    items.c.method,
    items.c.method_tags,
    items.c.proposal,
)
_DECISION = (decisions.c.status, decisions.c.links, decisions.c.shown, decisions.c.note)
MOST_RECORDS = 2000


class What(StrEnum):
    GOLD = "gold"  # accepted items only
    CURRENT = "current"  # every record: its decision, else its proposal


class Decided(NamedTuple):
    """An item's row, and its decision's if it has one. Gold of the team has a `verdict`."""

    item: Any
    decision: Any
    by: str
    verdict: Verdict | None = None

    @property
    def is_gold(self) -> bool:
        return self.decision is not None and self.decision.status in GOLD


class _Aside(NamedTuple):
    """A title, a licence or a comment of a file, which stood above or below the record at a position."""

    position: int
    format: str
    text: str


_Entry = tuple[Decided, list[_Aside], list[_Aside]]  # with the asides of absent records, above it and below


def is_team_work(store: Store, corpus: Corpus) -> bool:
    with store.reading() as connection:
        is_shared = connection.execute(select(campaigns.c.corpus_id).filter_by(corpus_id=corpus.id)).first()
    is_adjudicated = bool(progress_of(store, corpus, FINAL).statuses)
    return bool(is_shared) or is_adjudicated or len(progress_by_annotator(store, corpus)) > 1


def choose_annotator(store: Store, corpus: Corpus, name: str = "", *, settled_only: bool = False) -> str:
    """Check a name, or find whose gold there is: the only annotator's, or `FINAL` for the team's.

    One of several is never picked silently, and neither are disputed items left out.
    """
    known = list(progress_by_annotator(store, corpus))
    if name:
        if known and clean_name(name, "annotator") not in known:
            raise SemAlignError(f"{name} has no decisions in {corpus.name}. Annotators: {', '.join(known)}")
        return clean_name(name, "annotator")
    if not is_team_work(store, corpus):
        return next(iter(known), "")
    if not settled_only and (disputed := count_standings(store, corpus)[Standing.DISPUTED]):
        raise SemAlignError(
            f"{corpus.name} has {counted(disputed, 'record')} that its annotators ({', '.join(known)}) dispute or "
            "have flagged. Adjudicate on the Agreement page, leave them out with --settled-only, "
            "or choose one with --annotator"
        )
    return FINAL


def export_format(
    store: Store, corpus: Corpus, gold_count: int, named: Format | None = None, path: Path | None = None
) -> Format:
    """Return the format that is `named`, else the one that the file's ending names, else the one that came in.

    A layout with no room for links is not taken by default once some have been accepted.
    """
    with store.reading() as connection:
        first = connection.scalar(
            select(items.c.record).filter_by(corpus_id=corpus.id).order_by(items.c.position).limit(1)
        )
    came = source_format(jsonl.read_record(first)) if first else None
    return choose_format(named, path, Format.SBN if corpus.is_drs else Format.JAMR, came, with_links=gold_count > 0)


def export_records(store: Store, corpus: Corpus, annotator: str, what: What) -> Iterator[AnyRecord]:
    """Yield records in file order, from one snapshot."""
    return chain.from_iterable(export_in_batches(store, corpus, annotator, what, list))


def export_in_batches(
    store: Store,
    corpus: Corpus,
    annotator: str,
    what: What,
    finish: Callable[[Iterator[AnyRecord]], _Made],
    processes: int = 1,
) -> Iterator[_Made]:
    """Yield what `finish` makes of each batch of those records."""
    with store.reading() as connection:
        learner = Learner(connection, corpus, annotator) if what is What.CURRENT and annotator != FINAL else None
        if learner:
            learner.catch_up(connection)
        linked = _linked_files(connection, corpus) if what is What.CURRENT else []
        asides = _asides(connection, corpus) if what is What.GOLD else []
        batches = batched(_with_asides(decided_items(connection, corpus, annotator, what), asides), BATCH_SIZE)
        export = partial(_exported, partial(_current, learner=learner, what=what, linked=linked), finish)
        yield from mapped(export, batches, processes, least=LEAST_BATCHES)


def decided_items(connection: Connection, corpus: Corpus, annotator: str, what: What) -> Iterator[Decided]:
    require_whole(connection, corpus)
    query = select(*_ITEM).where(items.c.corpus_id == corpus.id).order_by(items.c.position)
    if annotator == FINAL:
        found = _team_decisions(connection, corpus, query)
    else:
        own = (states.c.item_id == items.c.id) & (states.c.annotator == annotator)
        query = query.outerjoin(states, own).outerjoin(decisions, decisions.c.id == states.c.decision_id)
        query = query.where(states.c.status.in_(GOLD)) if what is What.GOLD else query
        rows = streamed(connection, query.add_columns(*_DECISION))
        found = (Decided(row, row if row.status else None, annotator) for row in rows)
    return (decided for decided in found if what is What.CURRENT or decided.is_gold)


def _team_decisions(connection: Connection, corpus: Corpus, item_query: Any) -> Iterator[Decided]:
    judged = verdicts(connection, corpus)
    for batch in batched(streamed(connection, item_query), BATCH_SIZE):
        found = [(item, judged.get(item.id)) for item in batch]
        wanted = [verdict.decision_id for _, verdict in found if verdict and verdict.decision_id]
        rows = connection.execute(select(decisions.c.id, *_DECISION).where(decisions.c.id.in_(wanted)))
        gold = {row.id: row for row in rows}
        for item, verdict in found:
            if verdict and verdict.decision_id:
                by = verdict.adjudicator or ", ".join(verdict.annotators)
                yield Decided(item, gold[verdict.decision_id], by, verdict)
            else:
                yield Decided(item, None, "", verdict)


def _linked_files(connection: Connection, corpus: Corpus) -> list[range]:
    """Return the positions of each imported file that has links for some records and none for others."""
    own = items.c.corpus_id == corpus.id

    def has(*conditions: Any) -> bool:
        return bool(connection.scalar(select(exists().where(own, *conditions))))

    if not has(items.c.method == FROM_FILE) or not has(items.c.method != FROM_FILE, items.c.readable):
        return []
    ends = select(items.c.position).where(own, items.c.record.contains('"is_last": ')).order_by(items.c.position)
    files = [range(last + 1, end + 1) for last, end in pairwise([0, *connection.scalars(ends)])]
    return [file for file in files if has(items.c.method == FROM_FILE, items.c.position.between(file[0], file[-1]))]


def _is_left_empty(record: Record) -> bool:
    return bool(record.layers) and not any(layer.alignments for layer in record.layers)


def _asides(connection: Connection, corpus: Corpus) -> list[_Aside]:
    """Return the text between a corpus's records, which a selection of them must not lose."""
    has_text = or_(items.c.position == 1, *(items.c.record.contains(key) for key in ('"before": ', '"is_last": ')))
    query = select(items.c.position, items.c.record).filter_by(corpus_id=corpus.id).where(has_text)
    found = []
    rows: Iterator[Any] = iter(streamed(connection, query.order_by(items.c.position)))
    for position, stored in rows:
        if origin := jsonl.origin_of(stored):
            title = _title_in(origin.text) if position == 1 and Format(origin.format).is_penman else ""
            texts = (origin.before + title, _BLANK_START.sub("", origin.after))
            found += [_Aside(position, origin.format, text) for text in texts if text.strip("\ufeff").strip()]
    return found


def _title_in(first_record: str) -> str:
    """Return the plain comment lines that open a file with no blank line under them."""
    lines = first_record.splitlines(keepends=True)
    return "".join(takewhile(lambda line: line.startswith("#") and not metadata.fields(line), lines))


def _with_asides(chosen: Iterator[Decided], asides: list[_Aside]) -> Iterator[_Entry]:
    """Give the asides of the records that are left out to the next one that is not, or else to the last."""
    waiting, decided = deque(asides), next(chosen, None)
    while decided:
        above = []
        while waiting and waiting[0].position <= decided.item.position:
            above.append(waiting.popleft())
        following = next(chosen, None)
        yield decided, [a for a in above if a.position < decided.item.position], [] if following else list(waiting)
        decided = following


def _exported(
    current: Callable[[Record, Decided], Record], finish: Callable[[Iterator[AnyRecord]], _Made], batch: list[_Entry]
) -> _Made:
    def records() -> Iterator[AnyRecord]:
        for decided, above, below in batch:
            record = jsonl.read_record(decided.item.record)
            if (origin := record.origin) and (above or below):
                record = replace(record, origin=_amid(origin, above, below))
            yield current(record, decided) if isinstance(record, Record) else record

    return finish(records())


def _amid(origin: Origin, above: list[_Aside], below: list[_Aside]) -> Origin:
    before, after = ("".join(a.text for a in asides if a.format == origin.format) for asides in (above, below))
    return origin._replace(
        before=before + origin.before, after=origin.after + after, is_last=origin.is_last or bool(after)
    )


def _current(record: Record, decided: Decided, *, learner: Learner | None, what: What, linked: list[range]) -> Record:
    """Return a record with its decision, else its proposal. In a `linked` file, an empty layer is an answer."""
    item, decision, by, verdict = decided
    layers = record.layers
    if decision and decision.links is not None:
        links = links_from_text(decision.links, record)
        tags: tuple[tuple[str, str], ...] = ()
        if verdict:
            tags = (("decided", verdict.standing), ("annotated-by", ", ".join(verdict.annotators) or by))
        if verdict and not verdict.adjudicator:
            reason = f"Agreed by {by}" if verdict.standing is Standing.UNANIMOUS else f"Accepted by {by}"
            links = tuple(replace(link, confidence=None, reason=reason) for link in links)
        layers = (Layer(links, by, decided.is_gold, tags),)
    elif item.method != FROM_FILE and not (_is_left_empty(record) and any(item.position in file for file in linked)):
        tags = tuple(json.loads(item.method_tags).items())
        stored = item.proposal
        links = learner.proposal(record, item.method, stored) if learner else links_from_text(stored, record)
        layers = (*(layer for layer in layers if layer.gold), Layer(links, item.method, tags=tags))
    header = record.header
    if decision and decision.status != Status.TODO:  # the annotator's word stands in place of the file's
        if decision.note:
            header = tuple(line for line in header if not line.startswith("# ::note "))
        if decision.status != Status.DRAFT:
            header = tuple(line for line in header if line != _FLAG) + (_FLAG,) * (decision.status == Status.FLAGGED)
        header += (metadata.comment([("note", decision.note)]),) if decision.note else ()
        layers = tuple(replace(layer, gold=decided.is_gold) for layer in layers)
    origin = record.origin
    if origin and not record.id and what is What.CURRENT:  # only a selection needs ids to say which records it has
        origin = origin._replace(label=item.label)
    return replace(record, id=record.id or item.label, layers=layers, header=header, origin=origin)


@dataclass(frozen=True)
class References:
    """Parallel lists. The `layers` are the `gold` that is named, if there is any; others came `from_file`."""

    labels: list[str]
    records: list[Record]
    layers: list[Layer | None]
    gold: str
    from_file: list[Layer | None]


def best_gold(store: Store, corpus: Corpus, annotator: str) -> tuple[str, str]:
    """Say whose gold should judge a method, and what to call it; both are empty where there is none."""
    if is_team_work(store, corpus):
        has_gold = team_gold.gold_count(team_gold.count_standings(store, corpus))
        return (FINAL, "the team's gold") if has_gold else ("", "")
    return (annotator, "your gold") if progress_of(store, corpus, annotator).gold_count else ("", "")


def find_references(store: Store, corpus: Corpus, annotator: str) -> References:
    """Take the gold first, and fill up with the start of the corpus."""
    owner, title = best_gold(store, corpus, annotator)
    start = select(items.c.label, items.c.record).filter_by(corpus_id=corpus.id, readable=True)
    with store.reading() as connection:
        gold = list(islice(decided_items(connection, corpus, owner, What.GOLD), MOST_RECORDS))
        others = connection.execute(start.order_by(items.c.position).limit(MOST_RECORDS)).all()
    texts = {row.label: row.record for row in (*(decided.item for decided in gold), *others)}
    records = {label: record_from_text(text) for label, text in islice(texts.items(), MOST_RECORDS)}
    decided = {item.label: Layer(links_from_text(decision.links, records[item.label])) for item, decision, _, _ in gold}
    from_file = reference_layers(list(records.values()), least=LayerStanding.UNMARKED)
    return References(list(records), list(records.values()), list(map(decided.get, records)), title, from_file)


def has_file_links(store: Store, corpus: Corpus) -> bool:
    """Return whether one of the first records came with alignments that are not SemAlign's own."""
    return any(reference_layers(list(records_as_imported(store, corpus, MOST_RECORDS)), least=LayerStanding.UNMARKED))


def records_as_imported(store: Store, corpus: Corpus, limit: int | None = None) -> Iterator[AnyRecord]:
    """Yield the records with their file's alignments, and without anyone's decisions."""
    query = select(items.c.label, items.c.record).filter_by(corpus_id=corpus.id).order_by(items.c.position)
    with store.reading() as connection:
        for row in streamed(connection, query.limit(limit)):
            record = jsonl.read_record(row.record)
            yield replace(record, id=record.id or row.label)
