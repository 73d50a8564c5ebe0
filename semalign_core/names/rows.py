"""What becomes of single rows, once the corpus has been counted."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from semalign_core.formats.sbn.drs import find_names, replace_names, written_names
from semalign_core.model.pair import Fault, Pair, Projection, Reason, Replacement, WordLinks
from semalign_core.names import paper
from semalign_core.names.mentions import Mention
from semalign_core.names.ranking import Candidate
from semalign_core.names.settings import Settings
from semalign_core.names.spellings import assess, choose, linked_to_names, stem
from semalign_core.wording import counted

Spellings = dict[str, Counter[str]]  # by English name


class Plan(NamedTuple):
    """With `checks`, a row keeps its own names. Otherwise word links choose them if `by_links`, else their ranks."""

    settings: Settings
    checks: bool
    by_links: bool


def spell(
    plan: Plan,
    pairs: Sequence[Pair],
    rows: Sequence[Sequence[Mention]],
    ranked: Sequence[Sequence[Sequence[Candidate]]],
    words: Sequence[WordLinks],
    dictionary: Spellings,
) -> list[list[str]]:
    """Give each name of each row its Chinese."""
    decided = plan.settings.decided
    if plan.checks:
        return [[*find_names(p.sbn_zh), *[""] * len(row)][: len(row)] for p, row in zip(pairs, rows, strict=True)]
    if plan.by_links:
        return paper.replace_by_links(rows, words, decided, dictionary)
    return [
        [choose(mention, listed, decided.get(mention.name, {})) for mention, listed in zip(*row, strict=True)]
        for row in zip(rows, ranked, strict=True)
    ]


def count_stems(rows: Sequence[Sequence[Mention]], chosen: Sequence[Sequence[str]]) -> Spellings:
    counts: Spellings = {mention.name: Counter() for row in rows for mention in row}
    for mention, chinese in zip(chain(*rows), chain(*chosen), strict=True):
        if chinese != mention.name and chinese.strip():
            counts[mention.name][stem(mention, chinese)] += 1
    return counts


def chinese_drs(plan: Plan, pair: Pair, names: Sequence[str]) -> str:
    return pair.sbn_zh if plan.checks or pair.problems else replace_names(pair.sbn_en, names)


def rate(
    plan: Plan,
    pair: Pair,
    words: WordLinks,
    names: Sequence[tuple[Mention, str, Sequence[Candidate]]],
    stems: Spellings,
    link_problem: str,
) -> Projection:
    """Give a row's names their risks and reasons. Links that did not choose them are made to show what was chosen."""
    decided, chosen = plan.settings.decided, [chinese for _, chinese, _ in names]
    replacements = tuple([assess(m, zh, listed, stems[m.name], decided.get(m.name, {})) for m, zh, listed in names])
    if plan.settings.word_links and not plan.by_links:
        words = linked_to_names(words, [mention for mention, _, _ in names], chosen)
    drs, pair = chinese_drs(plan, pair, chosen), pair.with_problem(link_problem) if link_problem else pair
    if plan.checks:
        pair, replacements = _checked(pair, replacements)
    return Projection(pair, drs, replacements, words)


def _checked(pair: Pair, replacements: tuple[Replacement, ...]) -> tuple[Pair, tuple[Replacement, ...]]:
    """Find what is wrong with a given Chinese DRS as a whole."""
    names = written_names(pair.sbn_zh)
    if len(names) != len(replacements) and not pair.problems:
        message = f"The Chinese DRS has {counted(len(names), 'name')}, but the English has {len(replacements)}"
        replacements = tuple(_certainly_wrong(each, Fault.DISLOCATION, message) for each in replacements)
        pair = pair if replacements else pair.with_problem(message)
    elif not all(name.is_closed for name in names):
        replacements = tuple(
            each if name.is_closed else _certainly_wrong(each, Fault.LEFT_OUT, f'the " after {name.text} is missing')
            for name, each in zip(names, replacements, strict=False)
        )
    elif not pair.problems and _without_names(pair.sbn_zh) != _without_names(pair.sbn_en):
        message = "The Chinese DRS differs from the English in more than its names"
        replacements = tuple(_certainly_wrong(each, Fault.DISLOCATION, message) for each in replacements)
        pair = pair if replacements or not pair.sbn_zh.strip() else pair.with_problem(message)
    return pair, replacements


def _without_names(sbn: str) -> list[str]:
    """The paper's own Chinese DRSs also translate other constants, and the ? of a question."""
    return re.sub(r'"[^"]*"|\S*[^\x00-\x7f]\S*|\?', "_", sbn).split()


def _certainly_wrong(replacement: Replacement, fault: Fault, explanation: str) -> Replacement:
    return replace(replacement, risk=1.0, reasons=(Reason(fault, explanation), *replacement.reasons))
