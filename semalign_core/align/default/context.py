"""Features of a span's place in the sentence, given where the target's neighbours in the graph stand."""

from math import log

from semalign_core.align import amr
from semalign_core.align.default.spelling import Features, spelling_of
from semalign_core.align.default.targets import Category, Target
from semalign_core.align.default.tokens import SEPARATORS, Span, Tokens

Places = list[Span | None]
_ORDERED_ROLES = frozenset(
    {":ARG0", ":ARG1", ":ARG2", ":mod", ":degree", ":quant", ":domain", ":poss", ":op1", ":op2", ":name", ":ARG0-of"}
)


def gap(one: Span, other: Span) -> int:
    """Count the steps from one span to the other: 1 for neighbours."""
    return max(one[0] - other[1], other[0] - one[1], 0) + 1


def nearest_below(target: Target, places: Places) -> list[Span]:
    """Return the places of the children, looking through those that have none."""
    found, waiting = [], list(target.children)
    for child in waiting:
        if place := places[child.index]:
            if child.category is not Category.MOOD:
                found.append(place)
        else:
            waiting += child.children
    return found


def nearest_above(target: Target, places: Places) -> Span | None:
    """Return the place of the parent, or failing that of a sibling or an ancestor."""
    while parent := target.parent:
        if place := places[parent.index]:
            return place
        for sibling in parent.children:
            if sibling is not target and sibling.category is not Category.MOOD and places[sibling.index]:
                return places[sibling.index]
        target = parent
    return None


def extent(target: Target, places: Places) -> list[int]:
    """List the positions of a target and all below it, but for pronouns, which may stand anywhere."""
    positions, waiting = [], [target]
    for member in waiting:
        place = places[member.index]
        if place and (member is target or not (member.mentions or member.category is Category.MOOD)):
            positions.append(place[0])
        waiting += member.children
    return positions


def expected_case(role: str, parent: Target | None) -> str:
    if role in (":poss", ":part-of", ":possessor") or (parent and parent.key == "have-rel-role" and role == ":ARG1"):
        return "possessive"
    if role in (":ARG0", ":domain"):
        return "subject"
    if role == ":ARG1" and parent and parent.has_agent:
        return "object"
    return "" if role in (":ARG1", "") or role.startswith(":op") else "object"


class Surroundings:
    """One target's neighbours, placed."""

    def __init__(self, target: Target, places: Places, tokens: Tokens) -> None:
        self.target, self.places, self.tokens = target, places, tokens
        self.above = nearest_above(target, places)
        self.below = nearest_below(target, places)
        self.neighbours = [self.above, *self.below] if self.above else self.below
        self.parent_place = places[target.parent.index] if target.parent else None
        is_connective = target.category is Category.COORDINATION or target.key in amr.CONTRAST
        self.conjuncts = self._conjuncts() if is_connective else None

    def features(self, span: Span, strong: list[Span]) -> Features:
        """Describe one span; `strong` lists, in order, all the target's spans with more than weak evidence."""
        category = self.target.category
        if self.conjuncts is not None:
            return self._connective(span, self.conjuncts)
        if category is Category.MOOD:
            return self._mood(span)
        if self.tokens.forms[span[0]] in "?？":
            is_yes_or_no = self.target.role in (":polarity", ":mode")
            has_word = any(self.tokens.forms[start] not in "?？" for start, _ in strong)
            return [
                *self._mood(span),
                ("mark for yes or no" if is_yes_or_no else "mark despite a question word", is_yes_or_no or has_word),
            ]
        if category is Category.NEGATION:
            return self._negation(span)
        features = self._pronoun(span, strong[:1] == [span]) if category is Category.PRONOUN else self._distances(span)
        if category is Category.NUMBER and self.above and self.tokens.words[span[0]].is_function:
            features.append(("article apart", gap(span, self.above) > 2 or span[0] > self.above[0]))
        if self.parent_place and self.target.role in _ORDERED_ROLES:
            side = 1 if span[0] < self.parent_place[0] else -1
            features.append((f"{self.tokens.language.code} {self.target.role} before its parent", side))
        return features

    def lone_features(self, span: Span) -> Features:
        """Describe the one word that is spelled like the target and like no other, so that distance says little."""
        nearest = min([gap(span, place) for place in self.neighbours], default=1)
        return [("lone match", 1), ("lone match far", log(nearest))]

    def guess_features(self, span: Span) -> Features:
        """Describe a word that only its place speaks for."""
        if not self.neighbours:
            return []
        gaps = [gap(span, place) for place in self.neighbours]
        nearest = self.neighbours[gaps.index(min(gaps))]
        return [
            ("guess far from nearest", log(min(gaps))),
            ("guess far from all", sum(map(log, gaps)) / len(gaps)),
            ("guess across a pause", self.tokens.pauses_between(span[0], nearest[0]) > 0),
        ]

    def _distances(self, span: Span) -> Features:
        features: Features = [("early", -span[0] / len(self.tokens.words))]
        if self.above:
            features.append(("far from parent", log(gap(span, self.above))))
        if self.below:
            features.append(("far from children", sum(log(gap(span, p)) for p in self.below) / len(self.below)))
        if self.neighbours:
            pauses = min(self.tokens.pauses_between(span[0], place[0]) for place in self.neighbours)
            features.append(("across a pause", pauses > 0))
        if self.target.key in amr.MODALS and span[1] < len(self.tokens.forms):
            particles = self.tokens.language.words("words", "modal_particles")
            features.append(("modal particle follows", self.tokens.forms[span[1]] in particles))
        return features

    def _negation(self, span: Span) -> Features:
        if not self.above:
            return []
        return [
            ("negation far", log(gap(span, self.above))),
            ("negation after", span[0] > self.above[0]),
            ("negation across a pause", self.tokens.pauses_between(span[0], self.above[0]) > 0),
        ]

    def _mood(self, span: Span) -> Features:
        if not self.above:
            return []
        return [("mark before", span[0] < self.above[0]), ("mark far", log(gap(span, self.above)))]

    def _pronoun(self, span: Span, is_first: bool) -> Features:
        target, forms = self.target, self.tokens.forms
        cases = spelling_of(self.tokens.language).cases.get(target.key, {}).get(forms[span[1] - 1], set())
        expected = expected_case(target.role, target.parent)
        fits = not cases or expected in cases or (not expected and cases != {"possessive"})
        distance = gap(span, self.above) if self.above else 1
        same_clause = not self.above or not self.tokens.pauses_between(span[0], self.above[0])
        features: Features = [
            ("first mention", is_first),
            ("pronoun far", log(distance)),
            ("pronoun fills the role", fits and distance <= 4 and same_clause),
            ("case clashes", not fits),
            ("case clashes, used once", not fits and not target.mentions),
        ]
        if forms[span[0]] in self.tokens.language.words("words", "articles"):
            beside_verb = (
                self.parent_place and target.parent and target.parent.is_predicate and span[1] == self.parent_place[0]
            )
            features.append(("clitic place", bool(beside_verb) or (span[0] > 0 and forms[span[0] - 1] == "-")))
        return features

    def _conjuncts(self) -> list[list[int]]:
        operands = [
            child for child in self.target.children if child.role.startswith((":op", ":ARG")) and child.role[-1] != "f"
        ]
        return sorted(filter(None, (extent(operand, self.places) for operand in operands)), key=min)

    def _connective(self, span: Span, conjuncts: list[list[int]]) -> Features:
        at, forms = span[0], self.tokens.forms
        if not conjuncts:
            return [("connective opens", at < 2)]
        if len(conjuncts) == 1:
            first = min(conjuncts[0])
            if forms[at] in SEPARATORS:
                return [("separator elsewhere", 1)]
            return [("connective opens", at < first), ("connective far", log(abs(first - at) + 1))]
        if forms[at] in SEPARATORS:
            after = min(max(conjuncts[0]), min(conjuncts[1]))
            is_first = after < at < min(conjuncts[1]) and not self.tokens.pauses_between(after, at)
            inside = min(conjuncts[0]) < at < max(conjuncts[-1])
            return [("first separator" if is_first else "later separator" if inside else "separator elsewhere", 1)]
        last = min(conjuncts[-1])
        return [
            ("connective before last", max(conjuncts[-2]) < at < last),
            (f"{self.tokens.language.code} connective after first", max(conjuncts[0]) < at < min(conjuncts[1])),
            ("connective inside", min(conjuncts[0]) < at < max(conjuncts[-1])),
            ("connective far", log(abs(last - at) + 1)),
        ]
