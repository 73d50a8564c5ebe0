"""Link a role to a word of its own, as `:time` to *quando*."""

from collections.abc import Iterator
from functools import cache

from semalign_core.align.default.context import extent
from semalign_core.align.default.search import Search
from semalign_core.align.default.targets import Target
from semalign_core.align.default.tokens import PAUSES, Span
from semalign_core.alignment import Alignment, Kind
from semalign_core.graph import Graph
from semalign_core.text.language import Cue, Language

_REACH = 5
_SUBORDINATING = (":time", ":condition", ":concession", ":cause", ":purpose")


def find_relations(search: Search, graph: Graph, taken: set[int]) -> Iterator[Alignment]:
    """Yield relation links on free tokens, and add those tokens to `taken`."""
    tokens = search.tokens
    for target in search.targets[1:]:
        cues = _cues(tokens.language).get(target.role) or _spelled_by_role(target.role)
        introduced: Target | None = target
        if not cues and target.role.endswith("-of"):
            cues, introduced = _cues(tokens.language).get(target.role[:-3], []), target.parent
        taught = search.knowledge.lessons.about(target.role)
        cues = [*cues, *(Cue(phrase, True) for phrase, rating in taught.items() if rating > 0)]
        found = [  # one removal drops a weak cue, and two a strong one
            (span, cue)
            for cue in cues
            if cue.words[0] in tokens.with_lemma
            for span in tokens.find_phrase(cue.words)
            if taken.isdisjoint(range(*span)) and taught.get(tokens.lemmas(span), 0) > (-0.1 if cue.weak else -0.6)
        ]
        if found and introduced and (best := _introducing(found, introduced, search, taken)):
            span, cue = best
            taken.update(range(*span))
            reason = f"“{tokens.sentence.quote(range(*span))}” introduces the {target.role} relation"
            edge = frozenset({graph.incoming[target.elements[0]].id})
            yield Alignment(tuple(range(*span)), edge, Kind.RELATION, "", 0.75 if cue.weak else 0.9, reason)


def _introducing(
    found: list[tuple[Span, Cue]], target: Target, search: Search, taken: set[int]
) -> tuple[Span, Cue] | None:
    """Choose the cue that stands right before the target's phrase, or right after it for a possessive ending."""
    positions, forms = extent(target, search.places), search.tokens.forms
    if not positions:
        return None
    head = (search.places[target.index] or (min(positions),))[0]
    is_clause = target.role in _SUBORDINATING and (target.is_predicate or len(positions) > 2)
    ranked = []
    for (start, end), cue in found:
        if cue.words[0] in search.tokens.language.words("words", "postpositions"):
            if start - 1 in positions:
                ranked.append((0, (start, end), cue))
        elif end <= head:
            first = min(position for position in (*positions, head) if position >= end)
            between = range(end, first)
            strangers = sum(index in taken for index in between)
            is_broken = not PAUSES.isdisjoint(forms[end:first])
            if len(between) <= _REACH and strangers <= is_clause and (not is_broken or (is_clause and not cue.weak)):
                ranked.append(
                    (len(between) + 2 * cue.weak + (first > min(positions)) * 3 - (end - start), (start, end), cue)
                )
    return min(ranked)[1:] if ranked else None


def _spelled_by_role(role: str) -> list[Cue]:
    return [Cue(tuple(role.split("-")[1:]), False)] if role.startswith((":prep-", ":conj-")) else []


@cache
def _cues(language: Language) -> dict[str, list[Cue]]:
    return language.cues("relations")
