"""Choose and rate the names of single rows, once their spans are ranked and the corpus is counted."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from semalign_core.formats.sbn.drs import find_names, replace_names, written_names
from semalign_core.model import Fault, Pair, Projection, Reason, Replacement, WordLinks
from semalign_core.names import paper
from semalign_core.names.contexts import NameContext
from semalign_core.names.model import shipped_model
from semalign_core.names.ranking import Candidate
from semalign_core.names.settings import Settings
from semalign_core.names.spellings import assess, base_form, choose, linked_to_names
from semalign_core.wording import counted

Spellings = dict[str, Counter[str]]  # by English name


class Plan(NamedTuple):
    """How names are chosen: a row keeps its own if the job `checks`; else `by_links`, or else by their ranks."""

    settings: Settings
    checks: bool
    by_links: bool


def spell(
    plan: Plan,
    pairs: Sequence[Pair],
    rows: Sequence[Sequence[NameContext]],
    ranked: Sequence[Sequence[Sequence[Candidate]]],
    words: Sequence[WordLinks],
    dictionary: Spellings,
) -> list[list[str]]:
    """Return the spelling of each name of each row."""
    decided = plan.settings.decided
    if plan.checks:
        return [[*find_names(p.sbn_zh), *[""] * len(row)][: len(row)] for p, row in zip(pairs, rows, strict=True)]
    if plan.by_links:
        return paper.replace_by_links(rows, words, decided, dictionary)
    return [
        [choose(context, listed, decided.get(context.name, {})) for context, listed in zip(*row, strict=True)]
        for row in zip(rows, ranked, strict=True)
    ]


def count_base_forms(rows: Sequence[Sequence[NameContext]], chosen: Sequence[Sequence[str]]) -> Spellings:
    """Return how often each name has each spelling, whatever its script and optional ending."""
    counts: Spellings = {context.name: Counter() for row in rows for context in row}
    for context, chinese in zip(chain(*rows), chain(*chosen), strict=True):
        if chinese != context.name and chinese.strip():
            counts[context.name][base_form(context, chinese)] += 1
    return counts


def chinese_drs(plan: Plan, pair: Pair, names: Sequence[str]) -> str:
    return pair.sbn_zh if plan.checks or pair.problems else replace_names(pair.sbn_en, names)


def rate(
    plan: Plan,
    pair: Pair,
    words: WordLinks,
    names: Sequence[tuple[NameContext, str, Sequence[Candidate]]],
    base_forms: Spellings,
    link_problem: str,
) -> Projection:
    """Return a row's projection, with risks and reasons. Links that did not choose the names are fitted to them."""
    decided, chosen = plan.settings.decided, [chinese for _, chinese, _ in names]
    model = shipped_model(plan.settings.encoder)
    replacements = tuple(
        [assess(c, zh, spans, base_forms[c.name], decided.get(c.name, {}), model) for c, zh, spans in names]
    )
    if plan.settings.word_links and not plan.by_links:
        words = linked_to_names(words, [context for context, _, _ in names], chosen)
    drs, pair = chinese_drs(plan, pair, chosen), pair.with_problem(link_problem) if link_problem else pair
    if plan.checks:
        pair, replacements = _checked(pair, replacements)
    return Projection(pair, drs, replacements, words)


def _checked(pair: Pair, replacements: tuple[Replacement, ...]) -> tuple[Pair, tuple[Replacement, ...]]:
    """Return the row and its names, marked with whatever is wrong with its given Chinese DRS as a whole."""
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
    """Return a DRS's tokens with its constants masked.

    The paper's own Chinese DRSs also translate constants other than names, and the ? of a question.
    """
    return re.sub(r'"[^"]*"|\S*[^\x00-\x7f]\S*|\?', "_", sbn).split()


def _certainly_wrong(replacement: Replacement, fault: Fault, explanation: str) -> Replacement:
    return replace(replacement, risk=1.0, reasons=(Reason(fault, explanation), *replacement.reasons))
