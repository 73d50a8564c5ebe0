"""Turn the search's choices into links, each with a confidence and a reason."""

from math import exp, log
from typing import NamedTuple

from semalign_core.align import amr
from semalign_core.align.default.search import Search
from semalign_core.align.default.spelling import Features
from semalign_core.align.default.targets import Category, Target
from semalign_core.align.default.tokens import Span
from semalign_core.model import Alignment

# A node may have a word that the search never considered, and one that lost its likely word to a rival often has none.
_LEAST_UNLINKED, _MOST_UNLINKED = 0.45, 0.95
_REASONS = {
    "same word": "“{words}” spells {concept}",
    "accents": "“{words}” spells {concept}, accents apart",
    "lemma": "“{words}” is a form of {concept}",
    "inflection": "“{words}” is a form of {concept}",
    "same lemma": "“{words}” and {concept} are forms of one word",
    "derivation": "“{words}” shares its root with {concept}",
    "inside": "“{words}” holds the root of {concept}",
    "compound": "“{words}” has {concept} as a part",
    "characters": "“{words}” shares characters with {concept}",
    "misspelling": "“{words}” is spelled almost like {concept}",
    "phrase": "“{words}” spells {concept}",
    "part of a phrase": "“{words}” spells part of {concept}",
    "cue": "“{words}” signals {concept}",
    "weak cue": "“{words}” can signal {concept}",
    "synonym": "“{words}” is a synonym of {concept}",
    "pronoun": "“{words}” is a form of the pronoun {concept}",
    "weak pronoun": "“{words}” can be a form of the pronoun {concept}",
    "separator": "“{words}” stands between the conjuncts, which have no conjunction",
    "name": "“{words}” spells the name",
    "name alias": "“{words}” is another form of the name",
    "name adjective": "“{words}” is derived from the name",
    "name misspelled": "“{words}” is spelled almost like the name",
    "name initials": "“{words}” gives the name's initials",
    "name part": "“{words}” is part of the name",
    "number": "“{words}” is the number {concept}",
    "other number": "“{words}” is a number, though not {concept}",
    "month": "“{words}” is month {concept}",
    "date": "“{words}” holds the date",
    "clock": "“{words}” gives the time {concept}",
    "guess": "“{words}” is left over, and stands near the words around {concept}",
    "joins its name": "{concept} is the name's type",
    "joins as imperative": "the verb carries the imperative",
    "joins as commanded": "a command implies {concept}",
    "joins as negative affix": "its affix is the negation",
    "joins as opposite": "it means the opposite",
    "joins a negative word": "it is also the negation",
    "joins as degree": "its form gives {concept}",
    "joins as suffix": "its suffix gives {concept}",
    "shares a distant compound": "it also has {concept} as a part",
    "shares a compound": "it also has {concept} as a part",
}


class Fragment(NamedTuple):
    """The targets that share one span."""

    span: Span
    members: list[Target]


def find_fragments(search: Search) -> list[Fragment]:
    """Group the placed targets by their span."""
    members: dict[Span, list[Target]] = {}
    for target, place in zip(search.targets, search.places, strict=True):
        if place:
            members.setdefault(place, []).append(target)
    for target in search.targets:
        if target.key == "date-entity":
            _merge_date(target, search, members)
    return [Fragment(span, members[span]) for span in sorted(members)]


def to_alignment(fragment: Fragment, search: Search) -> Alignment:
    """Return a fragment as a link, with its confidence and reason."""
    odds = sum([search.weights.get(name, 0.0) * value for name, value in confidence_features(fragment, search)])
    elements = frozenset([element for member in fragment.members for element in member.elements])
    confidence = round(1 / (1 + exp(-odds)), 3)
    return Alignment(tuple(range(*fragment.span)), elements, confidence=confidence, reason=_reason(fragment, search))


def find_unlinked(search: Search) -> dict[str, float]:
    """Return, for each target that is left without a word, the confidence that it has none."""
    unplaced = (target for target in search.targets if not search.places[target.index])
    spread = _MOST_UNLINKED - _LEAST_UNLINKED
    return {target.elements[0]: round(_LEAST_UNLINKED + spread * search.probability(target), 3) for target in unplaced}


def confidence_features(fragment: Fragment, search: Search) -> Features:
    """Return the features of a whole link, which is also wrong if it lacks a node or a token."""
    probability, loose, kinds = 1.0, False, set()
    for member in fragment.members:
        probability *= search.probability(member)
        kinds.add(search.chosen[member.index].kind)
        for other in (member.parent, *member.children):
            if other and not search.places[other.index] and other.category not in (Category.PRONOUN, Category.SILENT):
                loose = True
    probability = min(max(probability, 1e-3), 1 - 1e-3)
    first, (start, end), tokens = fragment.members[0], fragment.span, search.tokens
    beside = [index for index in (start - 1, end) if 0 <= index < len(tokens.forms) and not search.is_taken(index)]
    return [
        (f"{tokens.language.code} link", 1),
        (f"{tokens.language.code} link beside an unaligned node", loose),
        ("link beside a free content word", any(not tokens.words[index].is_function for index in beside)),
        ("link beside a hyphen", any(tokens.forms[index] == "-" for index in beside)),
        ("link before a particle", end in beside and tokens.forms[end] in tokens.language.words("words", "particles")),
        ("link", 1),
        ("link belief", log(probability / (1 - probability))),
        ("link beside an unaligned node", loose),
        ("link of several targets", len(fragment.members) > 1),
        ("link of several tokens", end - start > 1),
        ("link by spelling", not kinds.isdisjoint(("same word", "lemma", "name"))),
        ("link of a re-entrant node", bool(first.mentions) and len(search.options[first.index]) > 2),
    ]


def _merge_date(date: Target, search: Search, members: dict[Span, list[Target]]) -> None:
    """Make one link of a date whose parts stand together: *3 de maio de 2020*."""
    parts = {search.places[child.index] for child in date.children if child.role in amr.DATE_PARTS}
    spans = sorted(span for span in parts if span in members)
    if len(spans) < 2:
        return
    whole = (spans[0][0], spans[-1][1])
    inside = [span for span in members if whole[0] <= span[0] < whole[1]]
    if (
        len(inside) == len(spans)
        and whole[1] - whole[0] - sum(end - start for start, end in spans) <= 2 * len(spans) - 2
    ):
        members[whole] = [member for span in spans for member in members.pop(span)]


def _reason(fragment: Fragment, search: Search) -> str:
    members = sorted(fragment.members, key=lambda member: search.chosen[member.index].joins is not None)
    return "; ".join(explain(member, fragment.span, search) for member in members)


def explain(target: Target, span: Span, search: Search) -> str:
    """Return, in plain words, why the search put a target on this span."""
    option = search.chosen[target.index]
    kind, features = option.kind, dict(option.features)
    template = _REASONS.get(kind, "{concept} has no word of its own")
    if kind == "guess" and "encoder" in features:
        template = "“{words}” is close in meaning to {concept}"
    elif kind == "guess" and "co-occurrence" in features:
        template = "“{words}” often comes with {concept} in this corpus"
    elif kind == "guess" and target.line:
        template = "“{words}” is left over, and stands where {concept} does among the lines"
    words = search.tokens.sentence.quote(range(*(option.span or span)))
    return template.format(words=words, concept="negation" if target.key == "-" else target.label)
