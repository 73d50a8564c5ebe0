"""The words that each line of a DRS may take.

Synsets are English whatever the sentence's language, so spelling often says nothing. But the lines mostly stand in the
order of their words, and that order takes the place of the distances between neighbours that serve for AMR.
"""

from bisect import bisect_left
from itertools import pairwise
from math import exp, log

from semalign_core.align.default.matches import EXPLAINING_KINDS
from semalign_core.align.default.options import MOST_OPTIONS, Option, SearchState
from semalign_core.align.default.order import Candidates, room
from semalign_core.align.default.spelling import Features
from semalign_core.align.default.targets import Category, Line, Target
from semalign_core.align.default.tokens import PAUSES, Span

_OUT_OF_ORDER = 0.02  # the odds that a line stands elsewhere than its word
_TENSE_OUT_OF_ORDER = 0.5  # it may follow its verb's line, far from the auxiliary
_LISTED = (Line.BOX, Line.TENSE, Line.PRONOUN)  # only a listed word expresses these, in a language that lists any
_MAY_BE_FUNCTION_WORDS = (Line.ADJECTIVE, Line.ADVERB, Line.ABSTRACT)


class Lines:
    """Works out the options of one DRS's lines, which do not change from round to round."""

    def __init__(self, state: SearchState) -> None:
        self.state, self.tokens = state, state.tokens
        language, words = state.tokens.language, state.tokens.words
        self.determiners = language.words("words", "determiners")
        self.linkers = language.words("words", "compound_linkers")
        self.auxiliaries = {cue.words[0] for cue, _ in state.spelling.cues.get("tense", ())}
        self.free = [index for index, word in enumerate(words) if word.plain and index not in state.settled_tokens]

    def options(self) -> dict[int, list[Option]]:
        """Return each unsettled line's options but for joins, by its index. Boxes with listed words are left out."""
        state, found, in_order, centre = self.state, {}, [], 0.0
        step = len(self.tokens.words) / max(sum([target.line is not Line.BOX for target in state.targets]), 1)
        for target in state.targets:
            if place := state.places[target.index]:
                in_order.append((target, state.options[target.index][1:]))
                centre = place[1]
            elif target.line is not Line.BOX:
                found[target.index] = self._unordered(target, centre)
                in_order.append((target, found[target.index][1:]))
                centre += step
            elif target.key and target.key not in state.spelling.cues:
                found[target.index] = self._unordered(target, centre)
        in_order = [(target, options) for target, options in in_order if options]
        if not any(target.index in found for target, _ in in_order):
            return found
        rooms = room([_candidates(*line) for line in in_order], len(self.tokens.words))
        for (target, options), probabilities in zip(in_order, rooms, strict=True):
            if target.index in found:
                astray = _astray(target)
                for option, probability in zip(options, probabilities, strict=True):
                    option.add("line in order", log((probability + astray) / (1 + astray)), state.weights)
        return found

    def _unordered(self, target: Target, centre: float) -> list[Option]:
        """List a line's options near the token at `centre`, with staying unaligned first."""
        state, matches = self.state, self.state.matches[target.index]
        is_listed = any(cue.words[0] not in "?!" for cue, _ in state.spelling.cues.get(target.key, ()))
        line = f"line {target.line}" if is_listed or target.line not in _LISTED else f"line unlisted {target.line}"
        options = [Option("unaligned", None, [], state.weights)]
        spans = [span for span in matches if state.settled_tokens.isdisjoint(range(*span))]
        spans = [span for span in spans if self.tokens.forms[span[0]] not in PAUSES]
        for span in sorted(spans, key=lambda span: abs(span[0] - centre))[:MOST_OPTIONS]:
            evidence = matches[span]
            features = [(line, 1), *evidence.details, *state.learnt(target, span)]
            if evidence.kind.startswith("weak"):  # order supports it better than any place in an AMR
                features.append((f"{line} on a {evidence.kind}", 1))
            elif target.line not in _LISTED and "cue" not in evidence.kind:
                features += self._word_features(line, span[0])
                features.append((f"{line} guess", evidence.kind not in EXPLAINING_KINDS))  # a cognate is no worse
            options.append(Option(evidence.kind, span, features, state.weights))
        explained = sum([matches[span].kind in EXPLAINING_KINDS for span in spans])
        has_no_word = target.line is Line.BEARER or target.category is Category.SILENT
        if explained >= len(target.twins) or has_no_word or (is_listed and target.line in _LISTED):
            return options
        for span in self._guessed_spans(target, centre):
            if span not in matches:
                features = [(line, 1), (f"{line} guess", 1), *self._word_features(line, span[0])]
                is_claimed = any(state.claims[slice(*span)]) and not self._is_auxiliary(span[0])
                features += [("line guess of a claimed word", is_claimed)]
                features += [("line guess of several words", span[1] - span[0] > 1), *state.learnt(target, span)]
                options.append(Option("guess", span, features, state.weights))
        return options

    def _guessed_spans(self, target: Target, centre: float) -> list[Span]:
        """List the words that may express the line whatever their spelling, and for a compound the phrases too."""
        words, first = self.tokens.words, max(bisect_left(self.free, centre) - MOST_OPTIONS // 2, 0)
        near = self.free[first : first + MOST_OPTIONS]
        if target.line in _MAY_BE_FUNCTION_WORDS:
            return [(index, index + 1) for index in near]
        if target.line in _LISTED:
            is_known = self.state.spelling.knows_function_words
            return [(index, index + 1) for index in near if words[index].is_function or not is_known]
        content = [index for index in near if not words[index].is_function]
        spans = [(index, index + 1) for index in content]
        if target.line is Line.VERB:
            spans += [(index, index + 1) for index in near if words[index].is_function and self._is_auxiliary(index)]
        elif target.line is Line.NOUN and "-" in target.key and self.linkers:  # so compounds are written apart
            pairs = pairwise(content)
            spans += [(i, j + 1) for i, j in pairs if self.linkers.issuperset(self.tokens.forms[i + 1 : j])]
        return spans

    def _is_auxiliary(self, index: int) -> bool:
        return not self.auxiliaries.isdisjoint(self.tokens.words[index].lemmas)

    def _word_features(self, line: str, index: int) -> Features:
        """Describe what a word's class is likely to be, paired with the class of the line."""
        tokens, features = self.tokens, []
        if not self.state.spelling.knows_function_words:
            features.append((f"{line} on a short word", tokens.shortness[index]))
        elif tokens.words[index].is_function:
            features.append((f"{line} on a function word", 1))
        if index and tokens.forms[index - 1] in self.determiners and not self.state.claims[index - 1]:
            features.append((f"{line} after a determiner", 1))
        if index and tokens.sentence.words[index][0].isupper() and tokens.words[index - 1].plain:
            features.append((f"{line} on a capital", 1))
        if index and PAUSES.issuperset(tokens.forms[index - 1 : index + 2 : 2]):
            features.append(("line on a word between pauses", 1))
        return features


def _astray(target: Target) -> float:
    return _TENSE_OUT_OF_ORDER if target.line is Line.TENSE else _OUT_OF_ORDER


def _candidates(target: Target, options: list[Option]) -> Candidates:
    """Return each span with its odds against the line's having no word or standing out of order."""
    odds = [exp(option.score) for option in options]
    otherwise = 1 + _astray(target) * sum(odds)
    return [(*option.span, value / otherwise) for option, value in zip(options, odds, strict=True) if option.span]
