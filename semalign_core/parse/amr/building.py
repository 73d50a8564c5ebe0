"""Join an analysis's pieces into one connected graph with no cycle, and write it as PENMAN."""

from collections import Counter
from dataclasses import dataclass, field

from semalign_core.parse.amr.examples import LATER_OPERAND, Analysis
from semalign_core.parse.amr.fragments import Fragment, Part
from semalign_core.parse.amr.trees import ROOT
from semalign_core.text.language import Language
from semalign_core.text.morphology import plain

_INDENT = "    "


@dataclass(eq=False)
class _Node:
    label: str
    is_constant: bool
    edges: list[tuple[str, "_Node"]] = field(default_factory=list)

    def link(self, role: str, target: "_Node") -> None:
        if role == LATER_OPERAND:
            taken = {role for role, _ in self.edges}
            role = next(name for number in range(2, len(taken) + 3) if (name := f":op{number}") not in taken)
        if not any(r == role and (t is target or (t.is_constant and t.label == target.label)) for r, t in self.edges):
            self.edges.append((role, target))

    def reaches(self, other: "_Node") -> bool:
        seen, waiting = {self}, [self]
        while waiting:
            fresh = {target for _, target in waiting.pop().edges} - seen
            seen |= fresh
            waiting += fresh
        return other in seen


def to_penman(analysis: Analysis, language: Language) -> str:
    pronouns: dict[Fragment, list[_Node]] = {}

    def nodes_of(fragment: Fragment, *, may_share: bool = True) -> list[_Node]:
        nodes = [_Node(part.label, part.is_constant) for part in fragment]
        for part, node in zip(fragment[1:], nodes[1:], strict=True):
            nodes[part.parent].link(part.role, node)
        is_pronoun = len(fragment) == 1 and fragment[0].label in language.pronouns
        return pronouns.setdefault(fragment, nodes) if is_pronoun and may_share else nodes

    # Only leaves are merged, which can make no cycle.
    pieces = [nodes_of(piece.fragment, may_share=i not in analysis.heads) for i, piece in enumerate(analysis.pieces)]
    for nodes, head, written in zip(pieces, analysis.heads, analysis.roles, strict=True):
        if head != ROOT:
            role, _, part = written.rpartition("@") if "@" in written else (written, "", "")
            inner = [node for index, node in enumerate(pieces[head]) if str(index) == part and not node.is_constant]
            (inner or pieces[head])[0].link(role, nodes[0])
    for source, role, target in analysis.extras:
        node = (nodes_of((Part(target),)) if isinstance(target, str) else pieces[target])[0]
        if not node.reaches(pieces[source][0]):
            pieces[source][0].link(role, node)
    return _write(pieces[analysis.heads.index(ROOT)][0], {}, Counter(), 1)


def _write(node: _Node, variables: dict[_Node, str], letters: Counter[str], depth: int) -> str:
    if node.is_constant or node in variables:
        return variables.get(node, node.label)
    letter = plain(node.label)[:1]
    letter = letter if letter.isascii() and letter.isalpha() else "x"
    letters[letter] += 1
    variables[node] = letter + (str(letters[letter]) if letters[letter] > 1 else "")
    branches = [
        f"\n{_INDENT * depth}{role} {_write(target, variables, letters, depth + 1)}" for role, target in node.edges
    ]
    return f"({variables[node]} / {node.label}{''.join(branches)})"
