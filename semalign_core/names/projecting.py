"""Make Chinese DRSs from English ones by replacing their names, or check replacements already made."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import chain, islice

from semalign_core.errors import SemAlignError
from semalign_core.formats.sbn_names import can_be_written, replace_names, written_names
from semalign_core.names import linking, paper, word_aligner
from semalign_core.names.choosing import choose, linked_to_names
from semalign_core.names.cooccurrence import companions
from semalign_core.names.mentions import mentions_of
from semalign_core.names.ranking import Candidate, rank, share_out
from semalign_core.names.risk import assess, stem
from semalign_core.names.settings import Method, Settings
from semalign_core.pair import Fault, Pair, Projection, Reason, Replacement, WordLinks
from semalign_core.wording import counted

__all__ = ["Method", "Settings", "check", "name_dictionary", "project"]
OnProgress = Callable[[int, int], None]


def project(pairs: Iterable[Pair], settings: Settings, on_progress: OnProgress | None = None) -> list[Projection]:
    """Give one projection for each pair, in order. A row that cannot be used has no replacements.

    >>> pair = Pair("1", "Lena lives in Oslo.", "莉娜住在奧斯陸。", 'female.n.02 Name "Lena" city.n.01 Name "Oslo"')
    >>> project([pair], Settings())[0].sbn_zh
    'female.n.02 Name "莉娜" city.n.01 Name "奧斯陸"'
    """
    by_links = settings.method == Method.PAPER or bool(settings.links)
    job = _Job(pairs, settings, by_links or settings.word_links, on_progress)
    if by_links:
        chosen = paper.replace_by_links(job.rows, job.words, settings.decided)
    else:
        chosen = [
            [
                choose(mention, listed, settings.decided.get(mention.name, {}))
                for mention, listed in zip(*row, strict=True)
            ]
            for row in zip(job.rows, job.ranked, strict=True)
        ]
    return [
        Projection(pair, pair.sbn_zh if unusable else replace_names(pair.sbn_en, names), replacements, words)
        for pair, unusable, names, replacements, words in zip(
            job.pairs, job.unusable, chosen, job.assess(chosen), job.drawn(None if by_links else chosen), strict=True
        )
    ]


def check(pairs: Iterable[Pair], settings: Settings, on_progress: OnProgress | None = None) -> list[Projection]:
    """Keep each pair's own Chinese DRS, and give its names a risk and reasons."""
    pairs = list(pairs)
    if pairs and not any(pair.sbn_zh.strip() for pair in pairs):
        raise SemAlignError("There is no Chinese DRS to check; it belongs in a column named sbn_zh")
    job = _Job(pairs, settings, bool(settings.links) or settings.word_links, on_progress)
    written = [written_names(pair.sbn_zh) for pair in pairs]
    given = [
        [*(name.text for name in names), *[""] * len(row)][: len(row)]
        for row, names in zip(job.rows, written, strict=True)
    ]
    projections = []
    drawn = job.drawn(None if settings.links else given)
    for pair, names, replacements, words in zip(job.pairs, written, job.assess(given), drawn, strict=True):
        if len(names) != len(replacements) and not pair.problems:
            message = f"The Chinese DRS has {counted(len(names), 'name')}, but the English has {len(replacements)}"
            replacements = tuple(_certainly_wrong(each, Fault.DISLOCATION, message) for each in replacements)
            pair = pair if replacements else pair.with_problem(message)
        elif not all(name.is_closed for name in names):
            replacements = tuple(
                each
                if name.is_closed
                else _certainly_wrong(each, Fault.LEFT_OUT, f'the " after {name.text} is missing')
                for name, each in zip(names, replacements, strict=False)
            )
        elif not pair.problems and _without_names(pair.sbn_zh) != _without_names(pair.sbn_en):
            message = "The Chinese DRS differs from the English in more than its names"
            replacements = tuple(_certainly_wrong(each, Fault.DISLOCATION, message) for each in replacements)
            pair = pair if replacements or not pair.sbn_zh.strip() else pair.with_problem(message)
        projections.append(Projection(pair, pair.sbn_zh, replacements, words))
    return projections


def name_dictionary(projections: Iterable[Projection]) -> dict[str, Counter[str]]:
    """Count each name's spellings, leaving out those that stayed in English."""
    counts: dict[str, Counter[str]] = {}
    for each in chain.from_iterable(projection.replacements for projection in projections):
        if each.chinese != each.english and can_be_written(each.chinese):
            counts.setdefault(each.english, Counter())[each.chinese] += 1
    return counts


def _without_names(sbn: str) -> list[str]:
    """The paper's own Chinese DRSs also translate other constants, and the ? of a question."""
    return re.sub(r'"[^"]*"|\S*[^\x00-\x7f]\S*|\?', "_", sbn).split()


def _certainly_wrong(replacement: Replacement, fault: Fault, explanation: str) -> Replacement:
    return replace(replacement, risk=1.0, reasons=(Reason(fault, explanation), *replacement.reasons))


class _Job:
    """What projecting and checking both start from: each row's names, their ranked spans, and the word links."""

    def __init__(self, pairs: Iterable[Pair], settings: Settings, link: bool, on_progress: OnProgress | None) -> None:
        self.pairs, self._settings, self._on_progress = list(pairs), settings, on_progress
        self.unusable = [bool(pair.problems) for pair in self.pairs]
        self.rows = [mentions_of(pair) for pair in self.pairs]
        mentions = list(chain.from_iterable(self.rows))
        self._to_align = len(self.pairs) + len(settings.parallel) if link and not settings.links else 0
        self._done, self._total = 0, len(mentions) + self._to_align + word_aligner.ROUNDS * (self._to_align // 10) + 1
        self._advance(0)
        self.words = self._link() if link else [WordLinks()] * len(self.pairs)
        corpus = chain(((pair.en, pair.zh) for pair in self.pairs if not pair.problems), settings.parallel)
        found = companions((mention.name for mention in mentions), corpus)
        ranked = iter(rank(mentions, found, settings.encoder, self._advance, settings.processes))
        self.ranked: list[list[list[Candidate]]] = [share_out(row, [*islice(ranked, len(row))]) for row in self.rows]

    def assess(self, chosen: Sequence[Sequence[str]]) -> list[tuple[Replacement, ...]]:
        spellings: dict[str, Counter[str]] = {mention.name: Counter() for row in self.rows for mention in row}
        for mention, chinese in zip(chain(*self.rows), chain(*chosen), strict=True):
            if chinese != mention.name and chinese.strip():
                spellings[mention.name][stem(mention, chinese)] += 1
        decided = self._settings.decided
        assessed = [
            tuple(
                [
                    assess(m, zh, listed, spellings[m.name], decided.get(m.name, {}))
                    for m, zh, listed in zip(*row, strict=True)
                ]
            )
            for row in zip(self.rows, chosen, self.ranked, strict=True)
        ]
        self._advance(self._total - self._done)
        return assessed

    def drawn(self, chosen: Sequence[Sequence[str]] | None) -> list[WordLinks]:
        """Give the links to show. Where they did not choose the names, they are made to show what was chosen."""
        if chosen is None or not self._to_align:
            return self.words
        return [linked_to_names(*row) for row in zip(self.words, self.rows, chosen, strict=True)]

    def _link(self) -> list[WordLinks]:
        settings = self._settings
        if settings.links:
            words, problems = linking.given_links(
                self.pairs,
                settings.links,
                lambda: linking.cut_words(self.pairs, settings.segmenter, settings.hanlp_model),
            )
            for at, message in problems.items():
                self.pairs[at] = self.pairs[at].with_problem(message)
            return words
        more = [Pair("", en, zh, "") for en, zh in settings.parallel if en and zh]
        words = linking.cut_words(self.pairs + more, settings.segmenter, settings.hanlp_model, self._advance)
        return linking.with_own_links(words, lambda: self._advance(self._to_align // 10))[: len(self.pairs)]

    def _advance(self, steps: int) -> None:
        self._done += steps
        if self._on_progress:
            self._on_progress(self._done, self._total)
