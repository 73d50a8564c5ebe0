"""What a target can do, given where the others stand: take a span, join a neighbour, or stay unaligned."""

from dataclasses import dataclass, field
from typing import Any

from semalign_core.align import amr
from semalign_core.align.default.analysis import OPEN_CATEGORIES, SURE_KINDS, Analysis
from semalign_core.align.default.context import Places, Surroundings, gap
from semalign_core.align.default.experience import Cooccurrence, Lessons
from semalign_core.align.default.joins import find_joins
from semalign_core.align.default.spelling import Features, spelling_of
from semalign_core.align.default.targets import Category, Target
from semalign_core.align.default.tokens import Span
from semalign_core.text.morphology import Word, morphology_of

_MOST_OPTIONS = 24  # the nearest, so that work grows in step with very long sentences
_SHARED_KINDS = {
    "cue": "shares a cue",
    "weak cue": "shares a weak cue",
    "date": "shares a date",
    "inside": "shares a compound",
    "synonym": "shares a synonym",
    "derivation": "shares a root",
}


@dataclass
class Knowledge:
    """Everything that scores an option."""

    weights: dict[str, float]
    cooccurrence: Cooccurrence = field(default_factory=Cooccurrence)
    lessons: Lessons = field(default_factory=Lessons)
    likeness: dict[tuple[str, str], float] = field(default_factory=dict)  # of a concept and a word, by an encoder

    def corpus_data(self) -> dict[str, Any]:
        """Return what was learnt from the corpus, for storing."""
        likeness = [(concept, word, value) for (concept, word), value in self.likeness.items()]
        return {"cooccurrence": self.cooccurrence.to_data(), "likeness": likeness}

    def load_corpus_data(self, data: dict[str, Any]) -> None:
        self.cooccurrence = Cooccurrence.from_data(data["cooccurrence"])
        self.likeness = {(concept, word): value for concept, word, value in data["likeness"]}


class Option:
    """A span of the target's own, a span shared with the neighbour it joins, or no span."""

    __slots__ = ("features", "joins", "kind", "score", "span")

    def __init__(
        self, kind: str, span: Span | None, features: Features, weights: dict[str, float], joins: Target | None = None
    ) -> None:
        features.append((kind, 1))
        self.kind, self.span, self.features, self.joins = kind, span, features, joins
        score = 0.0
        for name, value in features:
            if value:
                score += weights.get(name, 0.0) * value
        self.score = score


class Board:
    """The state of one sentence's alignment, and the options that it leaves each target."""

    def __init__(self, analysis: Analysis, knowledge: Knowledge) -> None:
        self.tokens, self.targets, self.matches = analysis.tokens, analysis.targets, analysis.matches
        self.knowledge, self.weights = knowledge, knowledge.weights
        self.morphology = morphology_of(self.tokens.language)
        self.places: Places = [None] * len(self.targets)
        self.chosen: dict[int, Option] = {}
        self.taught = [knowledge.lessons.about(target.key) for target in self.targets]
        self.settled_tokens: set[int] = set()
        self.holder: dict[int, Target] = {}  # who took each other token in the round before

    def options_for(self, target: Target) -> list[Option]:
        """List the options, with staying unaligned first."""
        weights, matches, settled = self.weights, self.matches[target.index], self.settled_tokens
        options = [Option("unaligned", None, [(f"unaligned {target.category}", 1)], weights)]
        around = Surroundings(target, self.places, self.tokens)
        spans = [span for span in matches if settled.isdisjoint(range(*span))]
        strong = sorted([span for span in spans if not matches[span].kind.startswith("weak")])
        twins = target.twins
        for span in _nearest(spans, around):
            evidence = matches[span]
            features = [*evidence.details, *around.features(span, strong), *self._learnt(target, span)]
            if len(twins) > 1 and len(twins) == len(strong):
                features.append(("same rank", strong[twins.index(target)] == span))
            options.append(Option(evidence.kind, span, features, weights))
        for phrase, rating in self.taught[target.index].items():
            for span in self.tokens.find_phrase(phrase) if rating > 0 else ():
                if span not in matches and settled.isdisjoint(range(*span)):
                    features = [*around.features(span, strong), *self._learnt(target, span)]
                    options.append(Option("taught only", span, features, weights))
        joins = self._joins(target)
        found = sum([matches[s].kind in SURE_KINDS for s in spans]) + sum([e.is_part for e in matches.values()])
        if target.category in OPEN_CATEGORIES and found < len(twins):
            options += self._guesses(target, around, bool(joins))
        return options + joins

    def is_taken(self, token: int) -> bool:
        return token in self.settled_tokens or token in self.holder

    def _learnt(self, target: Target, span: Span) -> Features:
        features: Features = []
        holder = self.holder.get(span[0])
        if holder and holder.key != target.key and self.chosen[holder.index].kind != "guess":
            features.append(("held by another", 1))
        if taught := self.taught[target.index]:
            features.append(("taught", taught.get(self.tokens.lemmas(span), 0)))
        if strength := self.knowledge.cooccurrence.strength(target.key, self.tokens.words[span[0]].lemma):
            features.append(("co-occurrence", strength**0.5))
        if likeness := self.knowledge.likeness.get((target.key, self.tokens.forms[span[0]])):
            features += [("encoder", 1), ("encoder likeness", likeness)]
        return features

    def _guesses(self, target: Target, around: Surroundings, can_join: bool) -> list[Option]:
        """Offer the content words that nothing else explains."""
        matches, tokens = self.matches[target.index], self.tokens
        free = [
            (index, index + 1)
            for index in tokens.content_words
            if index not in self.settled_tokens and (index, index + 1) not in matches
        ]
        unheld = sum([self.holder.get(start, target) is target for start, _ in free])
        shared: Features = [
            ("guess for abstract", can_join or target.category is Category.FRAME or target.key in amr.UNSPOKEN_HEADS),
            ("guess for cued", target.key in spelling_of(tokens.language).cues),
            ("guess among few", 1 / max(unheld, 1)),
            ("guess for repeated", len(target.twins) > 1),
        ]
        options = []
        for span in _nearest(free, around):
            word = tokens.words[span[0]]
            features = [*shared, *around.guess_features(span), *self._learnt(target, span)]
            features.append(("guess same initial", word.plain[0] == target.key[:1]))
            if target.category is Category.NAME:
                features.append(("guess capital", tokens.sentence.words[span[0]][0].isupper()))
            options.append(Option("guess", span, features, self.weights))
        return options

    def _joins(self, target: Target) -> list[Option]:
        rules = dict(find_joins(target, self._word_of, self.morphology))
        matches, taught, parent = self.matches[target.index], self.taught[target.index], target.parent
        neighbours = [*target.children, parent, *parent.children] if parent else target.children
        for neighbour in neighbours[:_MOST_OPTIONS] if matches or taught else ():
            span = self.places[neighbour.index]
            if not span or neighbour in rules or neighbour.key == target.key:
                continue
            if taught and taught.get(self.tokens.lemmas(span), 0) > 0:
                rules[neighbour] = "joins as taught"
            elif span in matches and matches[span].is_part:
                rules[neighbour] = "shares a compound"
            elif span in matches and matches[span].kind in _SHARED_KINDS:
                rules[neighbour] = _SHARED_KINDS[matches[span].kind]
            elif span[1] - span[0] > 1 and any(
                span[0] <= s < span[1] and matches[s, e].kind in SURE_KINDS for s, e in matches
            ):
                rules[neighbour] = "shares a phrase"
        options = []
        for neighbour, rule in rules.items():
            span, joined = self.places[neighbour.index], self.chosen[neighbour.index]
            if span and joined.joins is not target:
                features: Features = [("taught", taught.get(self.tokens.lemmas(span), 0))] if taught else []
                if rule.endswith("head"):
                    is_plain = joined.kind in ("same word", "lemma", "inflection") and neighbour.is_predicate
                    features += [("head of a plain verb", is_plain)]
                    features += [("head of a function word", self.tokens.words[span[0]].is_function)]
                options.append(Option(rule, span, features, self.weights, neighbour))
        return options

    def _word_of(self, target: Target) -> Word | None:
        place = self.places[target.index]
        return self.tokens.words[place[0]] if place else None


def _nearest(spans: list[Span], around: Surroundings) -> list[Span]:
    if len(spans) <= _MOST_OPTIONS:
        return spans
    centre = around.neighbours[0] if around.neighbours else (0, 0)
    return sorted(spans, key=lambda span: gap(span, centre))[:_MOST_OPTIONS]
