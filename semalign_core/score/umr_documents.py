"""UMR for scoring: each sentence in brief, the documents that sentences form, and which prediction answers which."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, pairwise
from pathlib import PurePosixPath
from typing import NamedTuple

from semalign_core.errors import Problem, SemAlignError
from semalign_core.formats import Piece, umr
from semalign_core.formats.umr_relations import DocumentRelation, read_relations
from semalign_core.model import AnyRecord, BadRecord, Kind, Labels, Triples, tokens_by_element, triples_of
from semalign_core.parallel import batched, mapped
from semalign_core.score.alignments import Authority
from semalign_core.score.metrics import without_garbage_collection
from semalign_core.score.mismatches import sentence_key
from semalign_core.score.pairing import LazyMap, PairBy, Selection, Summary, pair
from semalign_core.spool import Spool
from semalign_core.wording import counted

Source = AnyRecord | Piece[AnyRecord]
_BATCH_SIZE = 1000
_SENTENCE_OF_VARIABLE = re.compile(r"s(\d{1,9})\D")


class Sentence(NamedTuple):
    """A sentence as it is scored. It has no `triples` if its graph cannot be read.

    `variables` and `links` are in the order of the triples' concepts, and a node that the alignment block leaves out
    has None for its words. `authority` is None where no node has any. `number` is the sentence's within its document.
    """

    summary: Summary
    file: str
    number: int | None
    problems: tuple[Problem, ...]
    words: Sequence[str] = ()
    triples: Triples | None = None
    variables: Sequence[str] = ()
    links: Sequence[frozenset[int] | None] = ()
    authority: Authority | None = None
    relations: Sequence[DocumentRelation] = ()


class Document(NamedTuple):
    name: str
    places: range


class Side(NamedTuple):
    """The gold's or a system's sentences, which may be on disk."""

    sentences: Sequence[Sentence]
    summaries: Sequence[Summary]
    documents: list[Document]
    authority: Authority | None  # the highest


def read_side(sources: Sequence[Source], processes: int = 1) -> Side:
    """Read the records, and find their documents."""
    sentences, summaries = Spool[Sentence](), Spool[Summary]()
    files, numbers, authorities = [], [], set()
    for sentence in chain.from_iterable(mapped(_read_batch, batched(sources, _BATCH_SIZE), processes, least=6)):
        sentences.append(sentence)
        summaries.append(sentence.summary)
        files.append(files[-1] if files and files[-1] == sentence.file else sentence.file)
        numbers.append(sentence.number)
        authorities.add(sentence.authority)
    highest = max((authority for authority in authorities if authority is not None), default=None)
    return Side(sentences, summaries, list(_documents(files, numbers)), highest)


def answers(gold: Side, pred: Side, by: PairBy | None) -> tuple[Sequence[Sentence], str]:
    """Return the predicted sentences in the gold's order, and how they were paired."""
    in_turn = pred.documents if by is PairBy.ORDER else _in_golds_order(gold, pred)
    order = [place for document in in_turn for place in document.places]
    wanted = gold.summaries
    given: Sequence[Summary] = Selection(pred.summaries, order)
    if by is PairBy.ID and len(gold.documents) == len(in_turn):  # snt1 names a sentence only within its document
        wanted, given = _with_documents(wanted, gold.documents), _with_documents(given, in_turn)
    places, method = pair(wanted, given, by)
    return Selection(pred.sentences, [order[place] for place in places]), method


def _with_documents(summaries: Sequence[Summary], documents: list[Document]) -> Sequence[Summary]:
    turns = [turn for turn, document in enumerate(documents) for _ in document.places]
    return LazyMap(range(len(turns)), lambda at: summaries[at]._replace(id=f"{turns[at]} {summaries[at].id}"))


@without_garbage_collection()
def _read_batch(sources: list[Source]) -> list[Sentence]:
    return [_sentence(source.read() if isinstance(source, Piece) else source) for source in sources]


def _sentence(record: AnyRecord) -> Sentence:
    if record.is_drs:
        raise SemAlignError("This is SBN, not UMR; score it as DRS")
    number, words = umr.number_and_words(record)
    if isinstance(record, BadRecord):
        summary = Summary.of(record.id, record.line, [" ".join(words)], "")
        return Sentence(summary, record.document, number, record.problems)
    triples, elements = triples_of(record.graph)
    if number is None and (named := _SENTENCE_OF_VARIABLE.match(elements.labels[0])):
        number = int(named[1])
    layer, problems = record.layer(), record.problems
    linked = tokens_by_element(layer.of_kind(Kind.SUBGRAPH)) if layer else {}
    links = [None if not layer or n in layer.unlabelled else frozenset(linked.get(n, ())) for n in elements.labels]
    relations, strays = read_relations(record.umr.document if record.umr else "")
    if strays:
        message = f"Part of the document-level annotation is no relation, and was left out: {' '.join(strays)[:60]}"
        problems += (problem_in(record.document, Summary(record.id, record.line, (), ""), message),)
    return Sentence(
        Summary.of(record.id, record.line, dict.fromkeys([" ".join(words), record.sentence.text]), record.graph.text),
        record.document,
        number,
        problems,
        words,
        triples,
        elements.labels,
        links,
        Authority.of(layer, record) if layer and any(links) else None,
        relations,
    )


def problem_in(file: str, summary: Summary, message: str) -> Problem:
    """Return a problem at a sentence's first line."""
    return replace(Problem(message, summary.line, summary.id), file=file)


def _documents(files: list[str], numbers: list[int | None]) -> Iterator[Document]:
    """Yield the documents. Each file begins one and, in a file that repeats numbers, so does a lower number."""
    repeats = Counter(zip(files, numbers, strict=True))
    joined = {file for (file, number), times in repeats.items() if number is not None and times > 1}
    starts, last = [], None
    for place, (file, number) in enumerate(zip(files, numbers, strict=True)):
        is_new_file = not place or file != files[place - 1]
        if is_new_file or (file in joined and number is not None and last is not None and number < max(last, 2)):
            starts.append(place)
        last = number if is_new_file or number is not None else last
    labels = Labels()
    for start, end in pairwise([*starts, len(files)]):
        yield Document(labels.take(files[start]) if starts[1:] else files[start], range(start, end))


def _in_golds_order(gold: Side, pred: Side) -> list[Document]:
    """Return the predicted documents, each in the place of the gold one that has its sentences, or else its name."""
    if len(gold.documents) == 1 == len(pred.documents):
        return pred.documents
    wanted, given = ([(_content(side, d), _stem(d.name)) for d in side.documents] for side in (gold, pred))
    found: list[int | None] = [None] * len(wanted)
    free = dict.fromkeys(range(len(given)))
    for part in (slice(2), slice(1), slice(1, 2)):
        waiting = defaultdict[tuple[object, ...], deque[int]](deque)
        for place in free:
            waiting[given[place][part]].append(place)
        for at, keys in enumerate(wanted):
            if found[at] is None and all(keys[part]) and waiting[keys[part]]:
                found[at] = place = waiting[keys[part]].popleft()
                del free[place]
    lacking = [document for document, place in zip(gold.documents, found, strict=True) if place is None]
    if len(gold.sentences) != len(pred.sentences) and bool(lacking) != bool(free):
        side, others, name = (
            (gold, lacking, "prediction") if lacking else (pred, [pred.documents[p] for p in free], "gold")
        )
        raise SemAlignError(f"The {name} lacks {counted(len(others), 'document')}: {_described(side, others)}")
    if len(lacking) != len(free):  # one side is not divided as the other is, so only its sentences can be paired
        return pred.documents
    left = iter(free)
    return [pred.documents[next(left) if place is None else place] for place in found]


def _content(side: Side, document: Document) -> int:
    """Return a hash of a document's sentences in any order, or 0 if it has none."""
    return sum(hash(sentence_key(text)) for place in document.places for text in side.summaries[place].sentences[:1])


def _stem(name: str) -> str:
    """Return a file's name without its folders and endings. A document that only has a number has none."""
    return "" if not name or name.isdigit() else re.sub(r"(\.[a-z]+)+$", "", PurePosixPath(name).name.lower())


def _described(side: Side, documents: list[Document]) -> str:
    first = side.summaries[documents[0].places[0]]
    begins = f", “{first.sentences[0][:50]}”" if first.sentences else ""
    named = documents[0].name if _stem(documents[0].name) else f"the one that begins at line {first.line}{begins}"
    return named + " and others" * (len(documents) > 1)
