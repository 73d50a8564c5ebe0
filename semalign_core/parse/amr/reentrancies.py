"""The fourth step: edges outside the tree, to hidden subjects and to nodes that fill two roles."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

from semalign_core.parse.amr.choice import Choices, Chooser, Option, Templates
from semalign_core.parse.amr.context import Facts
from semalign_core.parse.amr.edges import Pairs
from semalign_core.parse.amr.examples import Extra
from semalign_core.parse.amr.trees import ROOT

_PENALTY = 2.0
_MOST_ROLES, _MOST_UNSPOKEN = 5, 6
_REACH = 12
_LEAST_PROBABILITY = 0.3  # an edge raises Smatch if it is right more often than about half of that score
_NEVER_SHARED = ("adjective", "adverb", "degree", "and", "connective", "verb")
_ANY = Templates("""
    h.tag+filled h.class+h.role+filled h.frame h.frame+filled h.class+h.helper+filled h.tag+h.lead
    h.class+h.persons+filled
""")
_BY_NAME = Templates("""
    target+h.persons target+h.finite target+h.finite_end target+h.tag+filled target+h.persons+has_subject
    target+h.class+h.helper target+h.persons+closer target+h.persons+h.before
""")
_UNSPOKEN = Templates("""
    unspoken+h.tag+has_subject unspoken+h.tag+h.role+has_subject unspoken+subjects+has_subject target+unspoken+others
    target+unspoken+h.frame
""")
_SHARED = Templates("""
    path path+role+has_subject path+h.tag+has_subject path+role+h.role path+class+role role+class+side+has_subject
    side+distance class+h.tag+has_subject label+role path+h.lead+role class+h.persons+role role+side+verbs+marks
    path+role+above
""")


@dataclass(frozen=True)
class Extras:
    """Adds the edges outside the tree."""

    unspoken: list[str]  # the concepts that most often have no word
    chooser: Chooser

    @classmethod
    def learn(cls, sentences: Sequence[Pairs]) -> Self:
        extras = [extra for pairs in sentences for extra in pairs.analysis.extras]
        roles = dict(Counter(extra.role for extra in extras).most_common(_MOST_ROLES))
        counts = Counter(extra.target for extra in extras if isinstance(extra.target, str))
        unspoken, choices = [label for label, _ in counts.most_common(_MOST_UNSPOKEN)], Choices()
        for pairs in sentences:
            wanted = {extra.source: extra for extra in reversed(pairs.analysis.extras) if extra.role in roles}
            for source, piece in enumerate(pairs.analysis.pieces):
                if piece.top.is_constant:
                    continue
                options, extra = _options(pairs, source, unspoken), wanted.get(source)
                if extra is None:
                    choices.add(list(options.values()))
                elif (target := _known_as(pairs, extra.target)) in options:
                    choices.add(list(options.values()), list(options).index(target), extra.role)
        return cls(unspoken, choices.fit(_PENALTY))

    def find(self, pairs: Pairs) -> list[Extra]:
        analysis, found = pairs.analysis, []
        for source, piece in enumerate(analysis.pieces):
            if piece.top.is_constant:
                continue
            options = _options(pairs, source, self.unspoken)
            filled = {"", *(analysis.roles[child] for child in analysis.children(source))}
            probabilities = self.chooser.probabilities(list(options.values()))
            probabilities[0] = probabilities[:, [role in filled for role in self.chooser.labels]] = 0
            row, column = divmod(int(probabilities.argmax()), probabilities.shape[1])
            if probabilities[row, column] > _LEAST_PROBABILITY:
                found.append(Extra(source, self.chooser.labels[column], list(options)[row]))
        return found

    def to_data(self) -> dict[str, Any]:
        return {"unspoken": self.unspoken, "weights": self.chooser.to_data()}

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> Self:
        return cls(data["unspoken"], Chooser.from_data(data["weights"]))


def _known_as(pairs: Pairs, target: int | str) -> int | str:
    """Return the piece that stands for the target: the first of a pronoun's pieces, which become one node."""
    labels = [piece.top.label for piece in pairs.analysis.pieces]
    label = target if isinstance(target, str) else labels[target]
    if label in labels and (isinstance(target, str) or pairs.own[target]["is_pronoun"]):
        return labels.index(label)
    return target


def _options(pairs: Pairs, source: int, unspoken: list[str]) -> dict[int | str, Option]:
    """Return the options for a further edge, of which the first is to add none."""
    analysis = pairs.analysis
    filled = sorted({analysis.roles[child] for child in analysis.children(source)} & {":ARG0", ":ARG1", ":domain"})
    facts: Facts = {f"h.{name}": value for name, value in pairs.own[source].items()}
    facts |= {
        "h.role": analysis.roles[source],
        "filled": "".join(filled),
        "has_subject": ":ARG0" in filled or ":domain" in filled,
        "subjects": min(analysis.roles.count(":ARG0"), 2),
        "closer": analysis.words[-1].form,
        "others": "/".join(sorted({str(own["label"]) for own in pairs.own if own["is_pronoun"]})),
        "unspoken": "",
    }
    shared = _ANY(facts)
    options: dict[int | str, Option] = {"": [f"none {feature}" for feature in shared]}
    for label in unspoken:
        if _known_as(pairs, label) == label:
            facts["target"] = label
            options[label] = shared + _BY_NAME(facts) + _UNSPOKEN(facts)
    for target in sorted(range(len(analysis.pieces)), key=lambda target: abs(target - source))[1 : 2 * _REACH]:
        known = _known_as(pairs, target)
        if known in options or pairs.classes[target] in _NEVER_SHARED or analysis.pieces[target].top.is_constant:
            continue
        head = analysis.heads[target]
        facts |= pairs.facts(target, source) | {
            "role": analysis.roles[target],
            "path": _path(analysis.heads, source, target),
        }
        facts |= {
            "target": facts["label"] if facts["is_pronoun"] else "noun",
            "above": head != ROOT and pairs.own[head]["label"],
        }
        options[known] = shared + _BY_NAME(facts) + _SHARED(facts)
    return options


def _path(heads: list[int], source: int, target: int) -> str:
    """Count the steps up from the source, and down to the target."""
    up, down = _line(heads, source), _line(heads, target)
    common = len(set(up) & set(down))
    return f"{min(len(up) - common, 3)}/{min(len(down) - common, 3)}"


def _line(heads: list[int], piece: int) -> list[int]:
    line = []
    while piece != ROOT and piece not in line:
        line.append(piece)
        piece = heads[piece]
    return line
