"""What a target can do, given where the others stand: take a span, join a neighbour's fragment, or stay unaligned."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from semalign_core.align import amr
from semalign_core.align.default.context import Places, Surroundings, gap
from semalign_core.align.default.cooccurrence import Cooccurrence
from semalign_core.align.default.matches import EXPLAINING_KINDS, OPEN_CATEGORIES, SURE_KINDS, Analysis
from semalign_core.align.default.spelling import ALTERED, Features, spelling_of
from semalign_core.align.default.targets import Category, Line, Target
from semalign_core.align.default.tokens import Span
from semalign_core.text import Morphology, Word, morphology_of

WordOf = Callable[[Target], Word | None]
MOST_OPTIONS = 24  # the nearest, so that work grows in step with very long sentences
_SPELLED_KINDS = SURE_KINDS | {"same lemma", "derivation", "inside", "part of a phrase"}
_SHARED_KINDS = {
    "cue": "shares a cue",
    "weak cue": "shares a weak cue",
    "date": "shares a date",
    "inside": "shares a compound",
    "synonym": "shares a synonym",
    "derivation": "shares a root",
}


def find_joins(target: Target, word_of: WordOf, morphology: Morphology) -> Iterator[tuple[Target, str]]:
    """Yield each placed neighbour that a rule of the convention names, with the rule."""
    for neighbour, rule in _structural(target):
        if neighbour and word_of(neighbour):
            yield neighbour, rule
            break
    for neighbour in _carriers(target):
        if (word := word_of(neighbour)) and (affix := _affix_rule(target, neighbour, word, morphology)):
            yield neighbour, affix


def may_join(target: Target) -> bool:
    """Say whether the graph's structure lets the target join a neighbour's fragment."""
    if not target.children:
        return target.key == "imperative"
    return any(neighbour for neighbour, _ in _structural(target))


def _structural(target: Target) -> Iterator[tuple[Target | None, str]]:
    """Yield the neighbours that the target may join by the graph's structure, each with its rule."""
    key, parent = target.key, target.parent
    if target.line not in (None, Line.BEARER):
        return
    if not target.children:
        if key == "imperative":
            yield parent, "joins as imperative"
        elif target.role == ":unit" and parent:
            yield parent, "joins as unit"
        return
    yield target.name, "joins its name"
    if key in amr.FRAME_WORDS:
        yield from ((target.child(role), "joins as frame") for role in amr.FRAME_WORDS[key])
    elif key.endswith(("-quantity", "-quant")):
        yield target.child(":unit") or target.child(":scale"), "joins its unit"
        yield target.child(":quant"), "joins its amount"
    elif key == "date-entity":
        for roles in (amr.DATE_PARTS, amr.DATE_CONCEPTS):
            yield from ((child, "joins its date") for child in target.children if child.role in roles)
        yield from ((child, "joins its amount") for child in target.children)
    elif key.endswith("-entity"):
        yield target.child(":value"), "joins its value"
    elif key in amr.UNSPOKEN_HEADS:
        for child in target.children:
            if child.role.startswith(":ARG") and child.role.endswith("-of"):
                yield child, "joins as unspoken head"
        yield from (
            (child, "joins its nationality") for child in target.children if child.name and child.role == ":mod"
        )
        yield from ((child, "joins as bare head") for child in target.children)


def _carriers(target: Target) -> list[Target]:
    """List the neighbours whose word may hold the target as an affix, as *useless* holds `-`."""
    parent = target.parent
    if target.key in amr.POSSIBILITY:
        return [*target.children, parent] if parent else target.children
    if parent is None:
        return []
    if target.category is Category.NEGATION:
        return [parent, *(sibling for sibling in parent.children if sibling is not target)]
    if target.key in amr.DEGREE or target.role == ":degree":
        return [parent.child(":ARG2") or parent] if parent.key in amr.FRAME_WORDS else [parent]
    is_commanded = target.category is Category.PRONOUN and any(c.key == "imperative" for c in parent.children)
    return [parent] if is_commanded and target.role in (":ARG0", ":ARG1") else []


def _affix_rule(target: Target, neighbour: Target, word: Word, morphology: Morphology) -> str:
    """Return the rule by which the neighbour's word holds the target as an affix, or an empty string."""
    form, language = word.form, morphology.language
    is_altered = neighbour.key not in word.lemmas
    if target.category is Category.PRONOUN:
        return "joins as commanded" if target.key in language.words("words", "commanded") else ""
    if target.key in amr.POSSIBILITY:
        return "joins as suffix" if is_altered and form.endswith(morphology.affixes("possibility")) else ""
    if target.category is not Category.NEGATION:
        is_graded = form != neighbour.key and form.endswith(morphology.affixes("degree"))
        return "joins as degree" if is_graded or form in language.words("words", "comparatives") else ""
    if form in language.words("words", "negative"):
        return "joins a negative word"
    if neighbour is not target.parent or not is_altered:
        return ""
    has_prefix = form.startswith(morphology.affixes("negative_prefixes")) and form[:3] != neighbour.key[:3]
    if has_prefix or form.endswith(morphology.affixes("negative_suffixes")):
        return "joins as negative affix"
    return "joins as opposite" if form[:3] != neighbour.key[:3] else ""


@dataclass
class Knowledge:
    """Everything that scores an option."""

    weights: dict[str, float]
    cooccurrence: Cooccurrence = field(default_factory=Cooccurrence)
    similarity: dict[tuple[str, str], float] = field(default_factory=dict)  # of a concept and a word, by an encoder

    def corpus_data(self) -> dict[str, Any]:
        """Return what was learnt from the corpus, as JSON data."""
        similarity = [(concept, word, value) for (concept, word), value in self.similarity.items()]
        return {"cooccurrence": self.cooccurrence.to_data(), "likeness": similarity}

    def load_corpus_data(self, data: dict[str, Any]) -> None:
        self.cooccurrence = Cooccurrence.from_data(data["cooccurrence"])
        self.similarity = {(concept, word): value for concept, word, value in data["likeness"]}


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

    def add(self, name: str, value: float, weights: dict[str, float]) -> None:
        """Add a feature, and its share of the score."""
        self.features.append((name, value))
        self.score += weights.get(name, 0.0) * value


class SearchState:
    """The state of one sentence's alignment, and the options that it leaves each target."""

    def __init__(self, analysis: Analysis, knowledge: Knowledge) -> None:
        self.tokens, self.targets, self.matches = analysis.tokens, analysis.targets, analysis.matches
        self.claims = analysis.claims
        self.knowledge, self.weights = knowledge, knowledge.weights
        self.spelling = spelling_of(self.tokens.language)
        self.morphology = morphology_of(self.tokens.language)
        self.places: Places = [None] * len(self.targets)
        self.options: dict[int, list[Option]] = {}
        self.chosen: dict[int, Option] = {}
        self.of_lines: dict[int, list[Option]] = {}  # in a DRS, the options that no round changes
        self.settled_tokens: set[int] = set()
        self.holder: dict[int, Target] = {}  # who took each other token in the round before

    def options_for(self, target: Target) -> list[Option]:
        """List the options, with staying unaligned first."""
        if own := self.of_lines.get(target.index):
            return own if target.line is Line.TENSE else own + self._joins(target)
        weights, matches, settled = self.weights, self.matches[target.index], self.settled_tokens
        options = [Option("unaligned", None, [(f"unaligned {target.category}", 1)], weights)]
        around = Surroundings(target, self.places, self.tokens)
        spans = [span for span in matches if settled.isdisjoint(range(*span))]
        strong = sorted([span for span in spans if not matches[span].kind.startswith("weak")])
        twins = target.twins
        for span in _nearest(spans, around):
            evidence = matches[span]
            is_lone = len(spans) == len(twins) == 1 and evidence.kind in _SPELLED_KINDS and around.conjuncts is None
            is_lone = is_lone and self.claims[span[0]] == (evidence.kind in EXPLAINING_KINDS)
            place = around.lone_features(span) if is_lone else around.features(span, strong)
            features = [*evidence.details, *place, *self.learnt(target, span)]
            if len(twins) > 1 and len(twins) == len(strong):
                features.append(("same rank", strong[twins.index(target)] == span))
            options.append(Option(evidence.kind, span, features, weights))
        joins = self._joins(target)
        found = sum([matches[s].kind in SURE_KINDS for s in spans]) + sum([e.is_part for e in matches.values()])
        if target.category in OPEN_CATEGORIES and found < len(twins):
            options += self._guesses(target, around, bool(joins))
        return options + joins

    def is_taken(self, token: int) -> bool:
        return token in self.settled_tokens or token in self.holder

    def learnt(self, target: Target, span: Span) -> Features:
        """Return the features from co-occurrence, the encoder and the round before."""
        features: Features = []
        holder = self.holder.get(span[0])
        if holder and holder.key != target.key and self.chosen[holder.index].kind != "guess":
            features.append(("held by another", 1))
        if strength := self.knowledge.cooccurrence.strength(target.key, self.tokens.words[span[0]].lemma):
            features += [("co-occurrence", strength**0.5), ("line co-occurrence", strength**0.5 * bool(target.line))]
        if similarity := self.knowledge.similarity.get((target.key, self.tokens.forms[span[0]])):
            features += [("encoder", 1), ("encoder likeness", similarity)]
        return features

    def _guesses(self, target: Target, around: Surroundings, can_join: bool) -> list[Option]:
        """Return an option for each content word that nothing else explains."""
        matches, tokens = self.matches[target.index], self.tokens
        free = [
            (index, index + 1)
            for index in tokens.content_words
            if index not in self.settled_tokens and (index, index + 1) not in matches
        ]
        unheld = sum([self.holder.get(start, target) is target for start, _ in free])
        shared: Features = [
            ("guess for abstract", can_join or target.category is Category.FRAME or target.key in amr.UNSPOKEN_HEADS),
            ("guess for cued", target.key in self.spelling.cues),
            ("guess among few", 1 / max(unheld, 1)),
            ("guess for repeated", len(target.twins) > 1),
        ]
        options = []
        for span in _nearest(free, around):
            word = tokens.words[span[0]]
            features = [*shared, *around.guess_features(span), *self.learnt(target, span)]
            features.append(("guess same initial", word.plain[0] == target.key[:1]))
            if not self.spelling.knows_function_words:
                features.append(("guess short word", tokens.shortness[span[0]]))
            if target.category is Category.NAME:
                features.append(("guess capital", tokens.sentence.words[span[0]][0].isupper()))
            options.append(Option("guess", span, features, self.weights))
        return options

    def _joins(self, target: Target) -> list[Option]:
        """Return an option for each placed neighbour whose span the target may share."""
        rules = dict(find_joins(target, self._word_of, self.morphology))
        matches, parent = self.matches[target.index], target.parent
        neighbours = [*target.children, parent, *parent.children] if parent else target.children
        for neighbour in neighbours[:MOST_OPTIONS] if matches else ():
            span = self.places[neighbour.index]
            if not span or neighbour in rules or neighbour.key == target.key:
                continue
            if span in matches and matches[span].is_part:
                rules[neighbour] = "shares a compound"
            elif span in matches and matches[span].kind in _SHARED_KINDS and ALTERED not in matches[span].details:
                rules[neighbour] = _SHARED_KINDS[matches[span].kind]
            elif span[1] - span[0] > 1 and any(
                span[0] <= s < span[1] and matches[s, e].kind in SURE_KINDS for s, e in matches
            ):
                rules[neighbour] = "shares a phrase"
        for (start, _), evidence in matches.items():
            if not (holder := self.holder.get(start)) or holder.key == target.key:
                continue
            if evidence.is_part:
                rules.setdefault(holder, "shares a distant compound")
            elif target.line and {target.line, holder.line} == {Line.BOX, Line.PRONOUN}:  # nobody, everything
                rules.setdefault(holder, "shares a cue")
        options = []
        for neighbour, rule in rules.items():
            span, joined = self.places[neighbour.index], self.chosen[neighbour.index]
            if span and joined.joins is not target:
                features: Features = []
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
    if len(spans) <= MOST_OPTIONS:
        return spans
    centre = around.neighbours[0] if around.neighbours else (0, 0)
    return sorted(spans, key=lambda span: gap(span, centre))[:MOST_OPTIONS]
