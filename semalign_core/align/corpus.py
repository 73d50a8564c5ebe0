"""Run any aligner over a corpus, and rate the alignments that came with it."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from operator import attrgetter
from typing import Any, Protocol, TypeVar

from semalign_core.errors import SemAlignError
from semalign_core.formats import Piece
from semalign_core.formats.sbn.reader import without_text
from semalign_core.model import Alignment, AnyRecord, Kind, Layer, Record
from semalign_core.parallel import Ask, batched, mapped
from semalign_core.text import Language

BATCH_SIZE = 5000  # enough to learn from, and small enough to keep memory flat
OnRecord = Callable[[AnyRecord], None]
Proposed = tuple[AnyRecord, Layer | None]
_Result = TypeVar("_Result")
_AGREED, _UNCHECKED, _DISPUTED = 0.9, 0.75, 0.4


class Aligner(Protocol):
    """What every method offers."""

    name: str
    language: Language

    def prepare(self, record: Record, /) -> Record:
        """Tokenise the record unless its file gave tokens."""

    def align_batch(self, records: list[Record]) -> Iterable[Layer]:
        """Propose a layer for each prepared record; a method may learn from the batch first."""


def propose(records: Iterable[AnyRecord], aligner: Aligner, on_record: OnRecord = lambda _: None) -> Iterator[Proposed]:
    """Yield each record, tokenised, with its proposal; a bad record has none."""
    for batch in batched(records, BATCH_SIZE):
        for record, layer in _proposals(batch, aligner):
            on_record(record)
            yield record, layer


def align(records: Iterable[AnyRecord], aligner: Aligner, on_record: OnRecord = lambda _: None) -> Iterator[AnyRecord]:
    """Replace each record's alignments with the aligner's. Layers marked gold stay, ahead of the new one."""
    return (with_proposal(*found) for found in propose(records, aligner, on_record))


def with_proposal(
    record: AnyRecord, layer: Layer | None, keeps: Callable[[Layer], bool] = attrgetter("gold")
) -> AnyRecord:
    """Return the record with the proposal as its last layer, after those of its own that it `keeps`."""
    if not isinstance(record, Record) or not layer:
        return record
    return replace(record, layers=(*filter(keeps, record.layers), layer))


def propose_in_batches(
    pieces: Iterable[Piece[AnyRecord]],
    aligner: Aligner,
    finish: Callable[[Iterator[Proposed]], _Result],
    processes: int = 1,
    remake: Callable[[], Aligner] | None = None,
) -> Iterator[_Result]:
    """Yield what `finish` makes of each batch's proposals, which are those of `propose`.

    Other processes get their aligner from `remake`, and are used only if it is given.
    """
    batches = batched(pieces, BATCH_SIZE)
    if remake is None or processes < 2:
        return (finish(_proposals([piece.read() for piece in batch], aligner)) for batch in batches)
    return mapped(
        partial(_propose_in_worker, remake, finish), batches, processes, least=2, answer=partial(_merge_counts, aligner)
    )


def _proposals(records: list[AnyRecord], aligner: Aligner) -> Iterator[Proposed]:
    batch = [aligner.prepare(r) if isinstance(r, Record) else r for r in _with_sentences(records)]
    layers = iter(aligner.align_batch([record for record in batch if isinstance(record, Record)]))
    return ((record, next(layers) if isinstance(record, Record) else None) for record in batch)


def _propose_in_worker(
    remake: Callable[[], Aligner], finish: Callable[[Any], _Result], pieces: list[Piece[AnyRecord]], ask: Ask
) -> _Result:
    """Return what `finish` makes of one batch, in a worker process.

    The default aligner counts a batch at once and links it lazily. In between, it gets the earlier batches' counts.
    """
    from semalign_core.align.default.aligner import DefaultAligner
    from semalign_core.align.default.cooccurrence import Cooccurrence

    aligner = remake()
    proposals = _proposals([piece.read() for piece in pieces], aligner)
    if isinstance(aligner, DefaultAligner):
        aligner.knowledge.cooccurrence = Cooccurrence.from_data(ask(aligner.knowledge.cooccurrence))
    return finish(proposals)


def _merge_counts(aligner: Any, batch: Any) -> object:
    """Add a worker's co-occurrence counts to the aligner's, and return the sum as data."""
    known = aligner.knowledge.cooccurrence
    known.forget_rare()
    for part in ("concepts", "lemmas", "pairs"):
        getattr(known, part).update(getattr(batch, part))
    return known.to_data()


def _with_sentences(records: list[AnyRecord]) -> list[AnyRecord]:
    """Return the records, with a DRS that lacks its sentence as a bad one. Refuse them if all do."""
    has_text = {bool(record.sentence.text) for record in records if isinstance(record, Record)}
    if has_text == {False}:
        raise SemAlignError("These DRSs come without their sentences, so there is nothing to align; they can be scored")
    return [without_text(r) if isinstance(r, Record) and not r.sentence.text else r for r in records]


def rate(given: Layer, ours: Layer, record: Record) -> Layer:
    """Give each link without a confidence one, by whether our own proposal has it too.

    Agreement counts for nothing where the links may be ours: they are signed so, or say nothing that we would not.
    """
    same = {alignment: alignment for alignment in ours.alignments}
    placed = {node: link for link in ours.of_kind(Kind.SUBGRAPH) for node in link.elements}

    def counterpart(link: Alignment) -> Alignment | None:
        """Find our link to the same words, although a format may have dropped or regrouped some of its nodes."""
        found = (
            [placed.get(node) for node in record.graph.in_order(link.elements)] if link.kind is Kind.SUBGRAPH else []
        )
        is_ours = found and all(other and other.tokens == link.tokens for other in found)
        return same.get(link) or (found[0] if is_ours else None)

    is_echo = given.is_proposal or (not given.gold and all(map(counterpart, given.of_kind(Kind.SUBGRAPH))))

    def rated(link: Alignment) -> Alignment:
        if is_echo and (own := counterpart(link)):
            return replace(link, confidence=own.confidence or 0, reason=own.reason)
        if link in same:
            confidence = max(same[link].confidence or 0, _AGREED)
            return replace(link, confidence=confidence, reason=f"From the file; also, {same[link].reason}")
        if link.kind is not Kind.SUBGRAPH:
            return replace(link, confidence=_UNCHECKED, reason="From the file")
        node = record.graph.in_order(link.elements)[0]
        is_wider = any(set(placed[n].tokens) <= set(link.tokens) for n in link.elements if n in placed)
        if record.graph.is_drg and is_wider and not is_echo:
            # The PMB's spans take in the function words around the one that we choose.
            return replace(link, confidence=_AGREED, reason="From the file; SemAlign chooses a word within this span")
        other, name = placed.get(node), record.graph.name_of(node)
        if other is None:
            doubt = f"leave {name} unaligned"
        else:
            fragment = " + ".join(map(record.graph.name_of, record.graph.in_order(other.elements)))
            doubt = f"link {fragment} to “{record.sentence.quote(other.tokens)}”"
        return replace(link, confidence=_DISPUTED, reason=f"From the file; SemAlign would {doubt}")

    return replace(given, alignments=tuple(rated(a) if a.confidence is None else a for a in given.alignments))
