"""Make Chinese DRSs from English ones by replacing their names, or check those made already."""

import pickle
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import fields, replace
from functools import partial
from itertools import chain, islice, starmap
from math import ceil
from operator import attrgetter
from typing import Any, NamedTuple, TypeVar

from semalign_core.errors import SemAlignError
from semalign_core.formats.lines import Piece
from semalign_core.formats.pairs.reader import require_readable
from semalign_core.formats.pairs.writer import PROJECTED, Columns, Layout, displaced_by
from semalign_core.formats.sbn.drs import can_be_written
from semalign_core.model.pair import Pair, Projection, WordLinks
from semalign_core.names import paper, word_links
from semalign_core.names.cooccurrence import companions
from semalign_core.names.mentions import Mention, mentions_of
from semalign_core.names.ranking import Candidate, rank_rows
from semalign_core.names.rows import Plan, Spellings, chinese_drs, count_stems, rate, spell
from semalign_core.names.settings import Method, Segmenter, Settings
from semalign_core.parallel import batched, mapped
from semalign_core.spool import Spool

OnProgress = Callable[[int, int], None]
Entry = Pair | Piece[Pair]
_Made = TypeVar("_Made")
_BATCH_SIZE, _ENCODER_BATCH_SIZE = 4000, 200
_LINKED_TOGETHER = 160_000  # the most rows from which the word aligner learns at a time
_RANKING_STEPS = 6  # how much longer than any other pass it takes
_AS_TUPLE = attrgetter(*(field.name for field in fields(Pair)))
__all__ = ["Method", "Settings", "check", "name_dictionary", "project"]


class _Batch(NamedTuple):
    """Pickled, since this process only passes them on, and as plain tuples, which are several times as quick."""

    rows: bytes
    names: bytes
    words: bytes = b""
    link_problems: Mapping[int, str] = {}

    def pairs(self) -> list[Pair]:
        return [*starmap(Pair, pickle.loads(self.rows))]

    def mentions(self) -> list[list[Mention]]:
        return [[*map(Mention._make, row)] for row in pickle.loads(self.names)]

    def links(self, count: int) -> list[WordLinks]:
        return pickle.loads(self.words) if self.words else [WordLinks()] * count


class _Survey(NamedTuple):
    batch: _Batch
    names: set[str]
    sentences: list[tuple[str, str]]
    columns: Columns
    has_chinese: bool


class Job:
    """Building one finds and chooses every name; `finish` then rates them against the whole corpus."""

    def __init__(
        self, entries: Iterable[Entry], settings: Settings, on_progress: OnProgress | None = None, *, checks: bool
    ) -> None:
        by_links = bool(settings.links) or (settings.method == Method.PAPER and not checks)
        self._plan = Plan(replace(settings, links="", parallel=()), checks, by_links)
        self._settings, self._on_progress = settings, on_progress or (lambda *_: None)
        self._size = _ENCODER_BATCH_SIZE if settings.encoder else _BATCH_SIZE
        self._batches, self._names, self._chosen = Spool[_Batch](), Spool[set[str]](), Spool[bytes]()
        self._spellings: Spellings = {}
        self._columns, self._displaced = Columns(), set[str]()
        self._on_progress(0, 1)
        with Spool[list[tuple[str, str]]]() as sentences:
            self._survey(entries, sentences)
            makes_links = not settings.links and (by_links or settings.word_links)
            self._done, self._total = 0, len(self._batches) * (_RANKING_STEPS + 1 + 2 * makes_links)
            if settings.links or makes_links:
                self._batches = Spool(self._own_links() if makes_links else self._given_links())
            corpus = chain(chain.from_iterable(sentences), settings.parallel)
            found = companions(chain.from_iterable(self._names), corpus, settings.processes)
        self._choose(found)

    def layout(self) -> Layout:
        """Return the columns in which the projections are written."""
        return self._columns.layout(PROJECTED, self._displaced)

    def require_readable(self) -> None:
        """Refuse a corpus in which no row can be used."""
        require_readable(pair for batch in self._batches for pair in batch.pairs())

    def finish(self, function: Callable[[list[Projection]], _Made]) -> Iterator[_Made]:
        """Yield what the function, which another process may run, makes of each batch."""
        tasks = zip(self._batches, self._chosen, self._by_batch(self._spellings), strict=True)
        return self._map(partial(_finished, self._plan, function), tasks)

    def _survey(self, entries: Iterable[Entry], sentences: Spool[list[tuple[str, str]]]) -> None:
        has_chinese = False
        for found in mapped(_surveyed, batched(entries, self._size), self._settings.processes, least=10):
            self._batches.append(found.batch)
            self._names.append(found.names)
            sentences.append(found.sentences)
            self._columns.update(found.columns)
            has_chinese |= found.has_chinese
        if self._plan.checks and self._batches and not has_chinese:
            raise SemAlignError("There is no Chinese DRS to check; it belongs in a column named sbn_zh")

    def _given_links(self) -> Iterator[_Batch]:
        """The file's direction and gaps show only against all rows, so these are held at once."""
        settings, pairs = self._settings, [pair for batch in self._batches for pair in batch.pairs()]
        cut = partial(word_links.cut_words, pairs, settings.segmenter, settings.hanlp_model)
        words, problems = word_links.given_links(pairs, settings.links, cut)
        for number, batch in enumerate(self._batches):
            own = range(number * self._size, (number + 1) * self._size)
            faults = {at - own.start: message for at, message in problems.items() if at in own}
            yield batch._replace(words=pickle.dumps(words[own.start : own.stop]), link_problems=faults)

    def _own_links(self) -> Iterator[_Batch]:
        settings = self._settings
        more = [Pair("", en, zh, "") for en, zh in settings.parallel if en and zh]
        more_words = word_links.cut_words(more, settings.segmenter, settings.hanlp_model)
        cut, is_shared = partial(_cut, settings.segmenter, settings.hanlp_model), settings.segmenter == Segmenter.JIEBA
        stretches = ceil(len(self._batches) * self._size / _LINKED_TOGETHER) or 1  # even ones, so that none is short
        for stretch in batched(self._batches, ceil(len(self._batches) / stretches)):
            by_batch = list(self._map(cut, stretch, is_shared=is_shared))
            linked = iter(word_links.with_own_links([*chain(*by_batch), *more_words]))
            self._advance(len(stretch))
            for batch, words in zip(stretch, by_batch, strict=True):
                yield batch._replace(words=pickle.dumps([*islice(linked, len(words))]))

    def _choose(self, found: Mapping[str, object]) -> None:
        dictionary: Spellings = {}
        if self._plan.by_links and not self._plan.checks:
            for counts in mapped(_linked_spellings, self._batches, self._settings.processes, least=10):
                _add(dictionary, counts)
        tasks = zip(self._batches, self._by_batch(found), self._by_batch(dictionary), strict=True)
        is_shared = not self._settings.encoder  # which uses every core by itself
        for chosen, counts, displaced in self._map(partial(_chosen, self._plan), tasks, _RANKING_STEPS, is_shared):
            self._chosen.append(chosen)
            _add(self._spellings, counts)
            self._displaced |= displaced

    def _by_batch(self, by_name: Mapping[str, _Made]) -> Iterator[dict[str, _Made]]:
        return ({name: by_name[name] for name in names if name in by_name} for names in self._names)

    def _map(
        self, function: Callable[[Any], _Made], tasks: Iterable[object], steps: int = 1, is_shared: bool = True
    ) -> Iterator[_Made]:
        for made in mapped(function, tasks, self._settings.processes if is_shared else 1, least=4 if steps > 1 else 10):
            self._advance(steps)
            yield made

    def _advance(self, steps: int) -> None:
        self._done += steps
        self._on_progress(self._done, self._total)


def _add(total: Spellings, more: Spellings) -> None:
    for name, counts in more.items():
        total.setdefault(name, Counter()).update(counts)


def _surveyed(entries: list[Entry]) -> _Survey:
    pairs = [entry if isinstance(entry, Pair) else entry.read() for entry in entries]
    rows = list(map(mentions_of, pairs))
    return _Survey(
        _Batch(pickle.dumps([*map(_AS_TUPLE, pairs)]), pickle.dumps([[*map(tuple, row)] for row in rows])),
        {mention.name for row in rows for mention in row},
        [(pair.en, pair.zh) for pair in pairs if not pair.problems],
        Columns.of(pairs),
        any(pair.sbn_zh.strip() for pair in pairs),
    )


def _cut(segmenter: str, model: str, batch: _Batch) -> list[WordLinks]:
    return word_links.cut_words(batch.pairs(), segmenter, model)


def _linked_spellings(batch: _Batch) -> Spellings:
    rows = batch.mentions()
    return paper.linked_spellings(rows, batch.links(len(rows)))


def _chosen(plan: Plan, task: tuple[_Batch, Any, Spellings]) -> tuple[bytes, Spellings, set[str]]:
    batch, found, dictionary = task
    pairs, rows = batch.pairs(), batch.mentions()
    ranked = rank_rows(rows, found, plan.settings.encoder)
    words = batch.links(len(rows)) if plan.by_links else []
    chosen = spell(plan, pairs, rows, ranked, words, dictionary)
    plain = [[[*map(tuple, candidates)] for candidates in row] for row in ranked]
    given = ((pair, names) for pair, names in zip(pairs, chosen, strict=True) if pair.sbn_zh)
    displaced = {key for pair, names in given for key in displaced_by(pair, chinese_drs(plan, pair, names))}
    return pickle.dumps((plain, chosen)), count_stems(rows, chosen), displaced


def _finished(
    plan: Plan, function: Callable[[list[Projection]], _Made], task: tuple[_Batch, bytes, Spellings]
) -> _Made:
    batch, choices, spellings = task
    pairs, found = batch.pairs(), []
    rows = zip(pairs, batch.mentions(), batch.links(len(pairs)), *pickle.loads(choices), strict=True)
    for at, (pair, mentions, words, plain, chosen) in enumerate(rows):
        names = [*zip(mentions, chosen, ([*map(Candidate._make, listed)] for listed in plain), strict=True)]
        found.append(rate(plan, pair, words, names, spellings, batch.link_problems.get(at, "")))
    return function(found)


def project(pairs: Iterable[Pair], settings: Settings, on_progress: OnProgress | None = None) -> list[Projection]:
    """Give one projection for each pair, in order. A row that cannot be used has no replacements.

    >>> pair = Pair("1", "Lena lives in Oslo.", "莉娜住在奧斯陸。", 'female.n.02 Name "Lena" city.n.01 Name "Oslo"')
    >>> project([pair], Settings())[0].sbn_zh
    'female.n.02 Name "莉娜" city.n.01 Name "奧斯陸"'
    """
    return [*chain(*Job(pairs, settings, on_progress, checks=False).finish(list))]


def check(pairs: Iterable[Pair], settings: Settings, on_progress: OnProgress | None = None) -> list[Projection]:
    """Keep each pair's own Chinese DRS, and give its names a risk and reasons."""
    return [*chain(*Job(pairs, settings, on_progress, checks=True).finish(list))]


def name_dictionary(projections: Iterable[Projection]) -> dict[str, Counter[str]]:
    """Count each name's spellings, leaving out those that stayed in English."""
    counts: dict[str, Counter[str]] = {}
    for each in chain.from_iterable(projection.replacements for projection in projections):
        if each.chinese != each.english and can_be_written(each.chinese):
            counts.setdefault(each.english, Counter())[each.chinese] += 1
    return counts
