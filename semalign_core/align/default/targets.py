"""The parts of a graph that each look for words: concepts, constants, and names with their strings."""

import re
from enum import StrEnum

from semalign_core.align import amr
from semalign_core.graph import Graph, NodeKind

_NUMBER = re.compile(r"-?\d+(\.\d+)?|\d+/[1-9]\d*")
_CLOCK = re.compile(r"\d\d?:\d\d(:\d\d)?")


class Category(StrEnum):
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


class Target:
    def __init__(self, index: int, element: str, label: str, role: str, parent: "Target | None") -> None:
        self.index, self.label, self.role, self.parent = index, label, role, parent
        self.elements = [element]
        self.key = amr.key(label)
        self.is_predicate = label[-1].isdigit() and not self.key[-1:].isdigit()
        self.category = Category.CONCEPT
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
    if target.label.endswith(("-91", "-92")) or key.endswith(amr.FRAME_ENDINGS):
        return Category.FRAME
    return Category.CONCEPT


def constant_category(target: Target) -> Category:
    if target.key == "-":
        return Category.NEGATION
    if target.role in (":mode", ":polite"):
        return Category.MOOD
    if _CLOCK.fullmatch(target.key):
        return Category.CLOCK
    return Category.NUMBER if len(target.key) < 30 and _NUMBER.fullmatch(target.key) else Category.STRING
