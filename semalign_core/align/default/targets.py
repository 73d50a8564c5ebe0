"""The parts of an AMR or a DRG that each look for words.

They are put in AMR's terms, so that one model and one set of word lists serve both.
"""

import re
from enum import StrEnum

from semalign_core.align import amr
from semalign_core.model import Graph, NodeKind

_NUMBER = re.compile(r"-?\d+(\.\d+)?|\d+/[1-9]\d*")
_CLOCK = re.compile(r"\d\d?:\d\d(:\d\d)?")
_AS_AMR = {
    ":Agent": ":ARG0",
    ":Experiencer": ":ARG0",
    ":User": ":poss",
    ":Role": ":ARG0-of",
    ":MonthOfYear": ":month",
    ":Unit": ":unit",
}
_VALUE_BEARERS = ("time.n.08", "quantity.n.01", "number.n.02")
_VAGUE = ("now", "+", "-")


class Category(StrEnum):
    """The kind of a target, which decides what counts as evidence for it."""

    CONCEPT = "concept"
    FRAME = "frame"  # abstract, so a word that is only spelled like it is no evidence
    CUED = "cued"  # only a listed word can express it
    PRONOUN = "pronoun"
    COORDINATION = "coordination"
    NEGATION = "negation"
    MOOD = "mood"
    NAME = "name"
    NUMBER = "number"
    CLOCK = "clock"
    STRING = "string"
    SILENT = "silent"  # has no word, unless one spells it


class Line(StrEnum):
    """The class of a line of a DRS, which says what kind of word it is likely to have."""

    NOUN = "noun"
    VERB = "verb"
    ADJECTIVE = "adjective"
    ADVERB = "adverb"
    NAME = "name"
    VALUE = "value"  # a number or a date
    PRONOUN = "pronoun"
    TENSE = "tense"
    BOX = "box"
    ABSTRACT = "abstract"  # often has no word, or only a function word
    BEARER = "bearer"  # has the word of its role or its unit


_PARTS_OF_SPEECH = {"n": Line.NOUN, "v": Line.VERB, "a": Line.ADJECTIVE, "r": Line.ADVERB}


class Target:
    """A concept, a constant or a whole name that may take words. `key` is its spelling, and `elements` its nodes."""

    def __init__(self, index: int, element: str, label: str, role: str, parent: "Target | None") -> None:
        self.index, self.label, self.role, self.parent = index, label, role, parent
        self.elements = [element]
        self.key = amr.key(label)
        self.is_predicate = label[-1].isdigit() and not self.key[-1:].isdigit()
        self.category = Category.CONCEPT
        self.line: Line | None = None  # in a DRS
        self.children: list[Target] = []
        self.mentions: list[tuple[str, Target, str]] = []  # the mention's id, its parent and its role
        self.has_agent = False
        self.twins: list[Target] = []  # the targets with the same key, this one included

    @property
    def name(self) -> "Target | None":
        for child in self.children:
            if child.category is Category.NAME and child.label in amr.NAME:
                return child
        return None

    def child(self, role: str) -> "Target | None":
        for child in self.children:
            if child.role == role:
                return child
        return None


def find_targets(graph: Graph, pronouns: frozenset[str]) -> list[Target]:
    """List the targets in written order. Variable names are never looked at."""
    root = Target(0, graph.root.id, graph.root.label, "", None)
    root.category = _concept_category(root, pronouns)
    targets, target_of = [root], {graph.root.id: root}
    mentions, attributes = [], []
    name_parts: dict[Target, list[tuple[int, str]]] = {}
    for (_, source, role, _), (element, kind, label) in zip(graph.edges, graph.nodes[1:], strict=True):
        parent = target_of[source]
        parent.has_agent |= role == ":ARG0"
        if kind is NodeKind.MENTION:
            mentions.append((label, (element, parent, role)))
        elif kind is NodeKind.CONSTANT and parent.key in amr.NAME and role[3:].isdecimal():
            parent.elements.append(element)
            name_parts.setdefault(parent, []).append((int(role[3:9]), label.strip('"').lower()))
        elif kind is NodeKind.CONSTANT and role in amr.SILENT_ROLES:
            attributes.append((parent, role, element, label))
        else:
            target = target_of[element] = Target(len(targets), element, label, role, parent)
            is_concept = kind is NodeKind.CONCEPT
            target.category = _concept_category(target, pronouns) if is_concept else constant_category(target)
            targets.append(target)
            parent.children.append(target)
    for variable, mention in mentions:
        target_of[variable].mentions.append(mention)
    for target, parts in name_parts.items():
        target.category, target.key = Category.NAME, " ".join(part for _, part in sorted(parts))
    _absorb(attributes)
    return with_twins(targets)


def with_twins(targets: list[Target]) -> list[Target]:
    """Return the targets, each knowing the others that have its key."""
    twins: dict[str, list[Target]] = {}
    for target in targets:
        target.twins = twins.setdefault(target.key, [])
        target.twins.append(target)
    return targets


def _absorb(attributes: list[tuple[Target, str, str, str]]) -> None:
    """Put a `:wiki` value with its name, and read UMR's person and number as a pronoun."""
    numbers = {owner: label for owner, role, _, label in attributes if role.endswith("-number")}
    for owner, role, element, label in attributes:
        if role == ":wiki":
            (owner.name or owner).elements.append(element)
        elif role.endswith("-person"):
            owner.category, owner.key = (Category.PRONOUN, f"person-{label[0]}-{numbers.get(owner, 'singular')}")


def _concept_category(target: Target, pronouns: frozenset[str]) -> Category:
    key = target.key
    if key in pronouns:
        return Category.PRONOUN
    if key in amr.COORDINATION:
        return Category.COORDINATION
    if amr.is_silent(target.label):
        return Category.SILENT
    if target.label.endswith(("-91", "-92", "-091", "-092")) or key.endswith(amr.FRAME_ENDINGS):
        return Category.FRAME
    return Category.CONCEPT


def constant_category(target: Target) -> Category:
    """Return the category of a constant, from its role and its form."""
    if target.key == "-":
        return Category.NEGATION
    if target.role in (":mode", ":polite"):
        return Category.MOOD
    if _CLOCK.fullmatch(target.key):
        return Category.CLOCK
    return Category.NUMBER if len(target.key) < 30 and _NUMBER.fullmatch(target.key) else Category.STRING


def find_drg_targets(graph: Graph, pronouns: frozenset[str]) -> list[Target]:
    """List a DRG's targets: each line of its SBN, which is a box or a concept with its constants."""
    concepts = sorted((node for node in graph.nodes[1:] if node.kind is NodeKind.CONCEPT), key=_as_written)
    targets = {node.id: _target(index, node.id, graph, pronouns) for index, node in enumerate(concepts)}
    for edge in graph.edges:
        parent, child = targets.get(edge.source), targets.get(graph.resolve(edge.target).id)
        # A box is placed by its first predicate, and a concept by the first role that leads to it.
        if parent and child and edge.source[0] == "b":
            parent, child = child, parent
            if not parent.is_predicate:
                continue
        if parent and child and not child.parent and not _is_above(child, parent):
            child.parent, child.role = parent, child.role or _AS_AMR.get(edge.role, ":ARG1")
            parent.children.append(child)
    return with_twins(list(targets.values()))


def _as_written(node: tuple[str, NodeKind, str]) -> tuple[str, int, str]:
    """Return a key that sorts by variable, which in a DRG only numbers the lines of the SBN."""
    return node[0][0], len(node[0]), node[0]


def _is_above(one: Target, other: Target | None) -> bool:
    while other and other is not one:
        other = other.parent
    return other is one


def _target(index: int, variable: str, graph: Graph, pronouns: frozenset[str]) -> Target:
    label, edges = graph.name_of(variable), graph.outgoing[variable]
    constants = [(edge.role, node) for edge in edges if (node := graph.node[edge.target]).kind is NodeKind.CONSTANT]
    values = {role: amr.spelling(node.label) for role, node in constants}
    target = Target(index, variable, label, "", None)
    target.elements += [node.id for _, node in constants]
    target.key = amr.spelling(f'"{label}"')
    target.line = _PARTS_OF_SPEECH.get(label.rpartition(".")[0][-1:], Line.NOUN)
    target.is_predicate = target.line in (Line.VERB, Line.ADJECTIVE)
    deictic = next((v for role, v in values.items() if v in amr.DRS_KEYS and role in (":EQU", ":Name", ":Sub")), "")
    specific = {role: value for role, value in values.items() if value not in _VAGUE and value not in amr.DRS_KEYS}
    if label == "box":
        target.label = opener = graph.incoming[variable].role[1:]
        target.key, target.line = amr.DRS_KEYS.get(opener, ""), Line.BOX
        target.category = Category.COORDINATION if target.key in ("and", "or") else Category.CUED
    elif ":Name" in specific:
        target.key, target.category, target.line = specific[":Name"], Category.NAME, Line.NAME
    elif specific and label in _VALUE_BEARERS:
        role, target.key = next(iter(specific.items()))
        target.role, target.category, target.line = _AS_AMR.get(role, role), constant_category(target), Line.VALUE
    elif "?" in values.values() and label in (*amr.DRS_ABSTRACT, "measure.n.02"):
        target.key, target.category, target.line = amr.DRS_KEYS["?"], Category.CUED, Line.PRONOUN
    elif label == "measure.n.02":
        target.key, target.category, target.line = "measure", Category.FRAME, Line.BEARER
    elif any(edge.role == ":Role" for edge in edges) and label == "person.n.01":
        target.key, target.line = "person", Line.BEARER
    elif listed := amr.DRS_KEYS.get(label) or amr.DRS_KEYS.get(label.rpartition(".")[0]):
        key = amr.DRS_KEYS.get(deictic, listed)
        target.key, target.category = key, Category.PRONOUN if key in pronouns else Category.CUED
        if target.line is Line.NOUN:
            target.line = Line.TENSE if key == "tense" else Line.PRONOUN
    elif label in amr.DRS_ABSTRACT:
        target.line = Line.ABSTRACT
    elif label == "event.v.01":  # holds the parts of a fragment of a sentence together
        target.category = Category.SILENT
    return target
