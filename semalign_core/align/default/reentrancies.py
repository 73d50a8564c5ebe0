"""Link each re-entrant mention to the word that explains it, with LEAMR's types."""

from collections.abc import Iterator

from semalign_core.align.default.assignment import assign
from semalign_core.align.default.context import expected_case, gap, nearest_below
from semalign_core.align.default.search import Search
from semalign_core.align.default.spelling import spelling_of
from semalign_core.align.default.targets import Category, Target
from semalign_core.align.default.tokens import Span
from semalign_core.alignment import Alignment, Kind

Use = tuple[str, Target, str]  # the element written there, its parent and its role
_REASONS = {
    "coref": "“{words}” refers to {concept} again",
    "repetition": "“{words}” names {concept} again",
    "coordination": "“{words}” joins predicates that share {concept}",
    "control": "“{words}” passes {concept} on to the predicate it governs",
    "adjunct control": "“{words}” introduces a clause that shares {concept}",
    "unmarked adjunct control": "“{words}” heads a clause that shares {concept}",
    "pragmatic": "Only the context gives {concept} to “{words}”",
}
_CONFIDENCE = {"coref": 0.8, "repetition": 0.8, "coordination": 0.8, "control": 0.75}


def find_reentrancies(search: Search, taken: set[int]) -> Iterator[Alignment]:
    for target in search.targets:
        if not target.mentions:
            continue
        uses = [(target.elements[0], target.parent, target.role)] if target.parent else []
        uses += target.mentions
        primary = _primary(target, uses, search)
        others = [use for use in uses if use is not primary]
        spoken = _spoken_again(target, others, search, taken)
        for index, use in enumerate(others):
            if found := spoken.get(index) or _shared_by_structure(use, uses, search):
                span, kind = found
                words = search.tokens.sentence.quote(range(*span))
                reason = _REASONS[kind].format(words=words, concept=target.label)
                confidence = _CONFIDENCE.get(kind, 0.5)
                yield Alignment(tuple(range(*span)), frozenset(use[:1]), Kind.REENTRANCY, kind, confidence, reason)


def _place_of(target: Target, search: Search) -> Span | None:
    return search.places[target.index] or next(iter(nearest_below(target, search.places)), None)


def _primary(target: Target, uses: list[Use], search: Search) -> Use | None:
    """Find the use that the concept's own word fills: its definition, unless another is plainly nearer."""
    place = search.places[target.index]
    if not target.parent:
        return None if len(uses) > 1 or target.category is not Category.PRONOUN else uses[0]

    def distance(use: Use) -> float:
        parent = _place_of(use[1], search)
        if not place or not parent:
            return 99
        return gap(place, parent) + 4 * search.tokens.pauses_between(place[0], parent[0]) + 3 * (use is not uses[0])

    return min(uses, key=distance)


def _spoken_again(target: Target, uses: list[Use], search: Search, taken: set[int]) -> dict[int, tuple[Span, str]]:
    tokens, cases = search.tokens, spelling_of(search.tokens.language).cases
    words: dict[int, tuple[str, set[str], bool]] = {}
    for index, word in enumerate(tokens.words):
        if index not in taken:
            if target.category is not Category.PRONOUN and target.key in word.lemmas:
                words[index] = ("repetition", set(), True)
            elif found := [forms[word.form] for forms in cases.values() if word.form in forms]:
                is_clitic = index > 0 and tokens.forms[index - 1] == "-"
                if is_clitic or word.form not in tokens.language.words("words", "articles"):
                    words[index] = ("coref", found[0], word.form in cases.get(target.key, ()))
    gains: dict[int, dict[Span, float]] = {}
    for number, (_, parent, role) in enumerate(uses):
        if place := _place_of(parent, search):
            expected = expected_case(role, parent)
            for index, (_, forms, agrees) in words.items():
                clashes = bool(forms) and (expected not in forms if expected else forms == {"possessive"})
                stranger = target.category is Category.PRONOUN and not agrees
                cost = gap((index, index + 1), place) + 3 * clashes + 3 * stranger
                cost += 3 * tokens.pauses_between(index, place[0]) + 2 * (
                    expected != "object" and bool(expected) and index > place[0]
                )
                if cost < 8:
                    gains.setdefault(number, {})[index, index + 1] = 8 - cost
    chosen = assign(gains)
    taken.update(span[0] for span in chosen.values())
    return {number: (span, words[span[0]][0]) for number, span in chosen.items()}


def _shared_by_structure(use: Use, uses: list[Use], search: Search) -> tuple[Span, str] | None:
    _, predicate, role = use
    place, language = search.places[predicate.index], search.tokens.language
    sharers = {parent for _, parent, _ in uses if parent is not predicate}
    branch = predicate
    for _ in range(3):
        above = branch.parent
        if above is None:
            break
        is_argument = branch.role.startswith(":ARG") and not branch.role.endswith("-of")
        governor = search.places[above.index]
        if above.category is Category.COORDINATION and governor and not sharers.isdisjoint(above.children):
            return governor, "coordination"
        if (
            above in sharers
            and is_argument
            and governor
            and predicate.is_predicate
            and expected_case(role, predicate) in ("subject", "")
        ):
            return governor, "control"
        if above in sharers and not is_argument and place and predicate.is_predicate:
            markers = language.words("control", "adjuncts")
            for index in range(place[0] - 1, max(place[0] - 4, -1), -1):
                if search.tokens.forms[index] in markers:
                    return (index, index + 1), "adjunct control"
            return place, "unmarked adjunct control"
        if branch.role.endswith("-of"):  # nothing governs into a relative clause
            break
        branch = above
    return (place, "pragmatic") if place else None
