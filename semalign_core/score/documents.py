"""Sides that come as several documents, and which predicted document answers which gold one."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any, NamedTuple

from semalign_core.errors import Problem, SemAlignError, blaming
from semalign_core.formats import Documents, Text
from semalign_core.score.blank_lines import is_blank
from semalign_core.score.mismatches import sentence_key
from semalign_core.score.pairing import Disagreement, LazyMap, PairBy, Pairing, Selection, Summary, pair
from semalign_core.wording import counted

_ENDINGS = re.compile(r"(?:\.[a-z]+)+$")


class Filed(NamedTuple):
    """An entry from one of several files: the file's name among them, and what messages call it."""

    entry: Any
    document: str
    place: str

    @property
    def id(self) -> str:
        return str(self.entry.id)

    @property
    def line(self) -> int:
        return int(self.entry.line)

    @property
    def source(self) -> str:
        return str(self.entry.source)

    @property
    def problems(self) -> tuple[Problem, ...]:
        return tuple(replace(problem, file=self.place) for problem in self.entry.problems)


class Document(NamedTuple):
    """Where a document's records are on their side. One of several in a file is named by its number."""

    name: str
    places: range


class Divided(NamedTuple):
    summaries: Sequence[Summary]
    documents: list[Document]


def cut_files(documents: Documents, cut: Callable[[Text], Iterable[Any]]) -> Iterator[Any]:
    """Yield the entries of every file, each `Filed` unless there is only the one file."""
    for name, place, text in documents:
        with blaming(place):
            for entry in cut(text):
                if not name:
                    yield entry
                elif not (hasattr(entry, "id") and is_blank(entry)):
                    yield Filed(entry, name, place)


def by_file(entries: Sequence[Any]) -> list[Document]:
    """Return a document for each file that the entries came from."""
    if not entries or not isinstance(entries[0], Filed):
        return [Document("", range(len(entries)))]
    documents, start = [], 0
    for name, found in groupby(entry.document for entry in entries):
        documents.append(Document(name, range(start, start := start + sum(1 for _ in found))))
    return documents


def pair_documents(gold: Divided, pred: Divided, by: PairBy | None) -> Pairing:
    """Return the pairing of the records, with the predicted documents taken in the order of the gold's."""
    if len(gold.documents) == 1 == len(pred.documents) or by is PairBy.ORDER:
        return pair(gold.summaries, pred.summaries, by)
    in_turn = _in_golds_order(gold, pred, by)
    order = [place for document in in_turn for place in document.places]
    wanted = gold.summaries
    given: Sequence[Summary] = Selection(pred.summaries, order)
    if by is PairBy.ID and len(gold.documents) == len(in_turn):  # snt1 names a sentence only within its document
        wanted, given = _with_documents(wanted, gold.documents), _with_documents(given, in_turn)
    places, method = pair(wanted, given, by)
    return Pairing([order[place] for place in places], method)


def _with_documents(summaries: Sequence[Summary], documents: list[Document]) -> Sequence[Summary]:
    turns = [turn for turn, document in enumerate(documents) for _ in document.places]
    return LazyMap(range(len(turns)), lambda at: summaries[at]._replace(id=f"{turns[at]} {summaries[at].id}"))


class _Keys(NamedTuple):
    """What a document is known by. Each is empty, or 0, where it says nothing."""

    sentences: int
    path: str
    stem: str

    def only(self, fields: tuple[str, ...]) -> tuple[object, ...]:
        return tuple(getattr(self, field) for field in fields)


def _in_golds_order(gold: Divided, pred: Divided, by: PairBy | None) -> list[Document]:
    """Return the predicted documents, each in the place of the gold one that has its sentences, or else its name."""
    wanted, given = _keys(gold), _keys(pred)
    found: list[int | None] = [None] * len(wanted)
    free, is_by_name = dict.fromkeys(range(len(given))), False
    for fields in (("sentences", "path"), ("sentences", "stem"), ("sentences",), ("path",), ("stem",)):
        waiting = defaultdict[tuple[object, ...], deque[int]](deque)
        for place in free:
            waiting[given[place].only(fields)].append(place)
        for at, keys in enumerate(wanted):
            if found[at] is None and all(key := keys.only(fields)) and waiting[key]:
                found[at] = place = waiting[key].popleft()
                is_by_name |= not (keys.sentences and given[place].sentences)
                del free[place]
    lacking = [document for document, place in zip(gold.documents, found, strict=True) if place is None]
    extra = [pred.documents[place] for place in free]
    if len(gold.summaries) != len(pred.summaries) and bool(lacking) != bool(extra):
        side, others, name = (gold, lacking, "prediction") if lacking else (pred, extra, "gold")
        raise SemAlignError(f"The {name} lacks {counted(len(others), 'document')}: {_described(side, others)}")
    if lacking and extra and is_by_name and not by:
        raise Disagreement(
            f"The files pair by name, but the gold has {_described(gold, lacking)} "
            f"where the prediction has {_described(pred, extra)}"
        )
    if len(lacking) != len(extra):  # one side is not divided as the other is, so only the records can be paired
        return pred.documents
    left = iter(extra)
    return [next(left) if place is None else pred.documents[place] for place in found]


def _keys(side: Divided) -> list[_Keys]:
    paths = [_path(document) for document in side.documents]
    stems = Counter(path.rpartition("/")[2] for path in paths)
    return [
        _Keys(
            sum(hash(sentence_key(text)) for place in places for text in side.summaries[place].sentences[:1]),
            path,
            stem if stems[stem := path.rpartition("/")[2]] == 1 else "",
        )
        for (_, places), path in zip(side.documents, paths, strict=True)
    ]


def _path(document: Document) -> str:
    """Return a file's path without its endings. A document that only has a number has none."""
    return "" if document.name.isdigit() else _ENDINGS.sub("", document.name.lower())


def _described(side: Divided, documents: list[Document]) -> str:
    first = side.summaries[documents[0].places[0]]
    begins = f" with “{first.sentences[0][:50]}”" if first.sentences else ""
    named = documents[0].name if _path(documents[0]) else f"the one that begins at {first.place}{begins}"
    return named + " and others" * (len(documents) > 1)
