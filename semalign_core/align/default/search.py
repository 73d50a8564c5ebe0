"""Choose for each target a span, a neighbour to join, or nothing.

Targets with one sure, uncontested word are placed first. The others are scored against their placed neighbours
and assigned, and then again with those places known, until nothing moves.
"""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from math import exp

from semalign_core.align import amr
from semalign_core.align.default.assignment import assign
from semalign_core.align.default.context import Places, Surroundings, gap
from semalign_core.align.default.experience import Cooccurrence, Lessons, Phrase
from semalign_core.align.default.joins import find_joins, may_join
from semalign_core.align.default.matches import Matches, find_matches
from semalign_core.align.default.spelling import Features, spelling_of
from semalign_core.align.default.targets import Category, Target, find_targets
from semalign_core.align.default.tokens import Span, Tokens
from semalign_core.record import Record
from semalign_core.text.language import Language
from semalign_core.text.morphology import Word, morphology_of

_SURE = frozenset({"same word", "lemma", "name", "phrase", "accents", "inflection"})
_EXPLAINED = _SURE | {"same lemma", "cue", "pronoun", "number"}
_GUESSED = (Category.CONCEPT, Category.NAME, Category.STRING, Category.FRAME)
_MOST_ROUNDS = 4
_MOST_OPTIONS = 24  # the nearest, so that work grows in step with very long sentences


@dataclass
class Knowledge:
    """Everything that scores an option."""

    weights: dict[str, float]
    cooccurrence: Cooccurrence = field(default_factory=Cooccurrence)
    lessons: Lessons = field(default_factory=Lessons)
    similarity: Callable[[str, str], float] | None = None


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


class Analysis:
    """A record's targets and their matches: all that does not depend on what has been learnt."""

    def __init__(self, record: Record, language: Language) -> None:
        self.record = record
        self.tokens = Tokens(record.sentence, language)
        self.targets = find_targets(record.graph, spelling_of(language).pronouns)
        self.matches: list[Matches] = find_matches(self.targets, self.tokens)

    def leftovers(self) -> tuple[set[str], set[str]]:
        """Return the concepts and the lemmas that spelling and the word lists do not explain."""
        concepts, explained = set(), set[int]()
        for target, matches in zip(self.targets, self.matches, strict=True):
            spans = [span for span, evidence in matches.items() if evidence.kind in _EXPLAINED]
            for span in spans:
                explained.update(range(*span))
            if not spans and target.category in _GUESSED:
                concepts.add(target.key)
        return concepts, {w.lemma for i, w in enumerate(self.tokens.words) if i not in explained and w.plain}


class Search:
    def __init__(self, analysis: Analysis, knowledge: Knowledge) -> None:
        self.tokens, self.targets, self.matches = analysis.tokens, analysis.targets, analysis.matches
        self.knowledge, self.weights = knowledge, knowledge.weights
        self.morphology = morphology_of(self.tokens.language)
        count = len(self.targets)
        self.places: Places = [None] * count
        self.options: list[list[Option]] = [[] for _ in range(count)]
        self.chosen: dict[int, Option] = {}
        self._taught: list[dict[Phrase, float]] = [knowledge.lessons.about(t.key) for t in self.targets]
        self._holder: dict[int, Target] = {}
        self._settled_tokens: set[int] = set()
        self._twins: dict[str, list[Target]] = {}
        for target in self.targets:
            self._twins.setdefault(target.key, []).append(target)
        self._run()

    def probability(self, target: Target) -> float:
        """Return the model's belief that the target ends up on the span it was given."""
        options, span = self.options[target.index], self.chosen[target.index].span
        top = max([option.score for option in options])
        shares = [(exp(option.score - top), option.span) for option in options]
        return sum([share for share, other in shares if other == span]) / sum([share for share, _ in shares])

    def _run(self) -> None:
        unsettled = self._settle()
        for round_number in range(_MOST_ROUNDS if unsettled else 0):
            before = list(self.places)
            for target in unsettled:
                self.options[target.index] = self._options(target)
            self._choose(unsettled)
            if self.places == before or (round_number == 0 and len(unsettled) == 1):
                break

    def _settle(self) -> list[Target]:
        wanted = Counter(
            token
            for matches in self.matches
            for span, evidence in matches.items()
            if evidence.kind in _EXPLAINED
            for token in range(*span)
        )
        unsettled = []
        for target, matches in zip(self.targets, self.matches, strict=True):
            if len(matches) == 1 and not self._taught[target.index]:
                [(span, evidence)] = matches.items()
                is_alone = all(wanted[token] == 1 for token in range(*span))
                if (
                    evidence.kind in _SURE
                    and is_alone
                    and not may_join(target)
                    and target.category is not Category.COORDINATION
                ):
                    option = Option(evidence.kind, span, [("only match", 1), *evidence.details], self.weights)
                    self.options[target.index] = [option, Option("unaligned", None, [], self.weights)]
                    self.chosen[target.index], self.places[target.index] = option, span
                    self._settled_tokens.update(range(*span))
                    continue
            unsettled.append(target)
        if any(self._taught):
            return self._reopen_wanted(unsettled)
        return unsettled

    def _reopen_wanted(self, unsettled: list[Target]) -> list[Target]:
        """Let a taught phrase compete for tokens that spelling had settled."""
        taught = [p for target in unsettled for p, rating in self._taught[target.index].items() if rating > 0]
        wanted = {token for phrase in taught for span in self.tokens.find_phrase(phrase) for token in range(*span)}
        for index, option in list(self.chosen.items()):
            if option.span and not wanted.isdisjoint(range(*option.span)):
                self._settled_tokens.difference_update(range(*option.span))
                unsettled.append(self.targets[index])
        return unsettled

    def _choose(self, unsettled: list[Target]) -> None:
        gains, own, fallback = {}, {}, {}
        for target in unsettled:
            options = self.options[target.index]
            best = fallback[target.index] = max((o for o in options if o.joins or not o.span), key=lambda o: o.score)
            own[target.index] = spans = {o.span: o for o in options if o.span and not o.joins and o.score > best.score}
            gains[target.index] = {span: option.score - best.score for span, option in spans.items()}
        assigned = assign(gains)
        self._holder = {token: self.targets[index] for index, span in assigned.items() for token in range(*span)}
        for target in unsettled:
            span = assigned.get(target.index)
            self.chosen[target.index] = own[target.index][span] if span else fallback[target.index]
        for target in unsettled:
            self.places[target.index] = self._follow(target)
        for target in unsettled:
            if self.places[target.index] is None:
                self.chosen[target.index] = self.options[target.index][0]

    def _follow(self, target: Target) -> Span | None:
        """Return the span at the end of a chain of joins, or none if the chain closes on itself."""
        for _ in self.targets:
            option = self.chosen[target.index]
            if not option.joins:
                return option.span
            target = option.joins
        return None

    def _options(self, target: Target) -> list[Option]:
        weights, matches, taught = self.weights, self.matches[target.index], self._taught[target.index]
        options = [Option("unaligned", None, [(f"unaligned {target.category.value}", 1)], weights)]
        around = Surroundings(target, self.places, self.tokens)
        spans = [span for span in matches if self._settled_tokens.isdisjoint(range(*span))]
        ranked = sorted(span for span in spans if not matches[span].kind.startswith("weak"))
        twins = self._twins[target.key]
        for span in self._nearest(spans, around):
            evidence = matches[span]
            features = [*evidence.details, *around.features(span, ranked[:1] == [span]), *self._learnt(target, span)]
            if len(twins) > 1 and len(twins) == len(ranked):
                features.append(("same rank", ranked[twins.index(target)] == span))
            options.append(Option(evidence.kind, span, features, weights))
        for phrase, rating in taught.items():
            for span in self.tokens.find_phrase(phrase) if rating > 0 else ():
                if span not in matches and self._settled_tokens.isdisjoint(range(*span)):
                    features = [*around.features(span, False), *self._learnt(target, span)]
                    options.append(Option("taught only", span, features, weights))
        joins = self._joins(target)
        if target.category in _GUESSED and sum(matches[span].kind in _SURE for span in spans) < len(twins):
            options += self._guesses(target, around, bool(joins))
        return options + joins

    def _learnt(self, target: Target, span: Span) -> Features:
        holder = self._holder.get(span[0])
        is_held = holder is not None and holder.key != target.key and self.chosen[holder.index].kind != "guess"
        features: Features = [("held by another", is_held)]
        if taught := self._taught[target.index]:
            features.append(("taught", taught.get(self.tokens.lemmas(span), 0)))
        lemma = self.tokens.words[span[0]].lemma
        if strength := self.knowledge.cooccurrence.strength(target.key, lemma):
            features.append(("co-occurrence", strength**0.5))
        return features

    def _guesses(self, target: Target, around: Surroundings, can_join: bool) -> list[Option]:
        """Offer the content words that nothing else explains."""
        matches, tokens, similarity = self.matches[target.index], self.tokens, self.knowledge.similarity
        free = [
            (index, index + 1)
            for index, word in enumerate(tokens.words)
            if not word.is_function and index not in self._settled_tokens and (index, index + 1) not in matches
        ]
        is_abstract = target.category is Category.FRAME or target.key in amr.UNSPOKEN_HEADS
        unheld = sum(span[0] not in self._holder or self._holder[span[0]] is target for span in free)
        options = []
        for span in self._nearest(free, around):
            word = tokens.words[span[0]]
            features = around.guess_features(span) + self._learnt(target, span)
            features += [
                ("guess for abstract", is_abstract or can_join),
                ("guess for cued", target.key in spelling_of(tokens.language).cues),
                ("guess among few", 1 / max(unheld, 1)),
                ("guess same initial", word.plain[0] == target.key[:1]),
                ("guess for repeated", len(self._twins[target.key]) > 1),
            ]
            if target.category is Category.NAME:
                features.append(("guess capital", tokens.sentence.words[span[0]][0].isupper()))
            if similarity and target.category is not Category.FRAME:
                features += [("encoder", 1), ("encoder similarity", similarity(target.key, word.form))]
            options.append(Option("guess", span, features, self.weights))
        return options

    def _joins(self, target: Target) -> list[Option]:
        rules = dict(find_joins(target, self._word_of, self.morphology))
        matches, taught, parent = self.matches[target.index], self._taught[target.index], target.parent
        for neighbour in (*target.children, *((parent, *parent.children) if parent else ()))[:_MOST_OPTIONS]:
            span = self.places[neighbour.index]
            if span and neighbour not in rules and neighbour.key != target.key:
                if taught and taught.get(self.tokens.lemmas(span), 0) > 0:
                    rules[neighbour] = "joins as taught"
                elif span in matches and matches[span].kind in ("cue", "weak cue", "compound", "date"):
                    rules[neighbour] = f"shares a {matches[span].kind}"
        options = []
        for neighbour, rule in rules.items():
            span, joined = self.places[neighbour.index], self.chosen[neighbour.index]
            if span and joined.joins is not target:
                features: Features = [("taught", taught.get(self.tokens.lemmas(span), 0))] if taught else []
                if rule.endswith("head"):
                    is_plain = joined.kind in ("same word", "lemma", "inflection") and neighbour.is_predicate
                    features.append(("head of a plain verb", is_plain))
                options.append(Option(rule, span, features, self.weights, neighbour))
        return options

    def _word_of(self, target: Target) -> Word | None:
        place = self.places[target.index]
        return self.tokens.words[place[0]] if place else None

    @staticmethod
    def _nearest(spans: list[Span], around: Surroundings) -> list[Span]:
        if len(spans) <= _MOST_OPTIONS:
            return spans
        centre = around.neighbours[0] if around.neighbours else (0, 0)
        return sorted(spans, key=lambda span: gap(span, centre))[:_MOST_OPTIONS]
