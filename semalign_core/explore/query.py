"""Read a query, and suggest examples for the corpus at hand. `docs/exploring.md` describes the language."""

import fnmatch
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple, NoReturn

import numpy as np

from semalign_core.errors import SemAlignError
from semalign_core.explore.columns import Ints, Mask
from semalign_core.explore.index import Index, fold, plain_role
from semalign_core.limits import MAX_QUERY_CHARACTERS, MAX_QUERY_PARTS
from semalign_core.model import Kind, NodeKind

FIELDS = ("word", "concept", "role", "name", "id")
_LEXEME = re.compile(r'"(?:[^"\\]|\\.)*"|[()/="]|:[^\s()/=":]*|(?:[^\s()/=":]|(?<=\d):(?=\d))+:?')
_MARKER = re.compile(r"(?<=\S)~(?:e\.)?\d+(?:,\d+)*")  # in a graph pasted from an ISI file
_SENSE = r"(?:(?<!\d)-\d+|\.[nvar]\.\d+|(?<=\.[nvar])\.\d+)?"  # so that 1 does not find 1.5
_NOT_TEXT = ("(", ")", "/", "=", "")


class Text(NamedTuple):
    """What to look for. Unless it is exact, `*` stands for any characters and `|` separates alternatives."""

    value: str
    is_exact: bool = False

    @property
    def choices(self) -> list[str]:
        return [self.value] if self.is_exact or "" in self.value.split("|") else self.value.split("|")

    def test(self, *, any_sense: bool = False) -> Callable[[str], object]:
        """Return a function that tests folded text.

        >>> accepts = Text("cause|ti*e").test(any_sense=True)
        >>> [bool(accepts(label)) for label in ("cause-01", "time.n.08", "causeway")]
        [True, True, False]
        """
        if self.is_exact:
            return self.value.__eq__
        # fnmatch's expressions do not backtrack, however many stars they have.
        globs = (fnmatch.translate(re.sub(r"[?\[]", r"[\g<0>]", choice))[:-2] for choice in self.choices)
        return re.compile(f"(?:{'|'.join(globs)}){_SENSE * any_sense}").fullmatch


class Role(NamedTuple):
    text: Text
    is_inverse: bool


@dataclass
class Pattern:
    """Nodes by number, and edges as source, role and target. `focus` is the node that a pairing speaks of."""

    labels: list[Text] = field(default_factory=list)
    edges: list[tuple[int, Text, int]] = field(default_factory=list)
    focus: int = 0

    def add_node(self, label: Text) -> int:
        self.labels.append(label)
        return len(self.labels) - 1

    def add_edge(self, parent: int, role: Role, child: int) -> None:
        self.edges.append((child, role.text, parent) if role.is_inverse else (parent, role.text, child))


class Lookup(NamedTuple):
    """Text in one field; with no field, in words, concepts and names."""

    field: str
    text: Text


Target = Lookup | Role | Pattern


class Pairing(NamedTuple):
    """A part of the graph aligned to words, as in `cause-01 = because`."""

    target: Target
    words: Text


class Unaligned(NamedTuple):
    target: Target


Term = Target | Pairing | Unaligned


def read_query(query: str) -> list[Term]:
    """Return the terms, all of which a sentence must satisfy."""
    if len(query) > MAX_QUERY_CHARACTERS:
        raise SemAlignError(f"The query has more than {MAX_QUERY_CHARACTERS:,} characters, which is the limit")
    return _Reader(_LEXEME.findall(_MARKER.sub("", fold(query)))).terms()


class _Reader:
    """A recursive-descent parser over a query's lexemes, which are kept in reverse as a stack."""

    def __init__(self, lexemes: list[str]) -> None:
        self._rest = lexemes[::-1]
        self._parts = 0
        if '"' in lexemes:
            _fail('A quotation mark is not closed; add a " at the end of the phrase')

    def terms(self) -> list[Term]:
        terms = []
        while self._rest:
            terms.append(self._term())
        return terms

    def _term(self) -> Term:
        target = self._target()
        is_pairing = self._takes("=") or self._takes("↔") or self._takes("aligned", "to")
        if not is_pairing and not self._takes("unaligned"):
            return target
        if isinstance(target, Lookup) and target.field == "id":
            _fail("An id has no links; name a concept or a word instead")
        if not is_pairing:
            return Unaligned(target)
        if not self._rest:
            _fail("The pairing has no words; write it as cause-01 = because")
        other = self._target()
        for graph_side, words in ((target, other), (other, target)):
            if isinstance(words, Lookup) and words.field in ("", "word") and _may_be_in_graph(graph_side):
                return Pairing(graph_side, words.text)
        raise SemAlignError("A pairing joins a part of the graph to words, as in cause-01 = because")

    def _target(self) -> Target:
        self._count_part()
        lexeme = self._next
        if lexeme == "(":
            return self._pattern()
        if lexeme.startswith(":"):
            role = self._role(self._rest.pop())
            return self._value_of(role) if self._has_value() else role
        if lexeme.endswith(":"):
            return self._field(self._rest.pop()[:-1])
        if lexeme in _NOT_TEXT:
            causes = {
                ")": "One ')' too many; remove it",
                "/": "A '/' stands outside a pattern; put brackets round the pattern, or quotes round the text",
                "=": "A '=' needs a concept before it and a word after it, as in cause-01 = because",
            }
            _fail(causes[lexeme])
        if "|" in (lexeme[0], lexeme[-1]):
            _fail("Write alternatives without spaces, as in cat|dog; to find a | itself, put it in quotes")
        return Lookup("", self._text(""))

    def _field(self, name: str) -> Target:
        if name not in FIELDS:
            known = ", ".join(f"{known}:" for known in FIELDS)
            _fail(f"There is no field {name}:. Use {known}; a role needs a space before its colon")
        if name == "role":
            return self._role(self._rest.pop() if self._next.startswith(":") else f":{self._text('role:').value}")
        text = self._text(f"{name}:")
        while name == "id" and self._takes("/"):  # as in the PMB's ids
            text = Text(f"{text.value}/{self._text('/').value}")
        return Lookup(name, text)

    def _has_value(self) -> bool:
        is_keyword = self._next in ("unaligned", "↔") or self._rest[-2:] == ["to", "aligned"]
        return self._next == "(" or not (
            is_keyword or self._next in _NOT_TEXT or ":" in (self._next[0], self._next[-1])
        )

    def _value_of(self, role: Role) -> Pattern:
        pattern = self._pattern() if self._next == "(" else Pattern([self._text("")])
        pattern.add_edge(pattern.add_node(Text("*")), role, 0)
        return pattern

    def _pattern(self) -> Pattern:
        pattern = Pattern()
        variables: dict[str, int] = {}
        leaves: list[tuple[int, Role, Text]] = []

        def node() -> int:
            self._rest.pop()
            label = Text("*") if self._next.startswith(":") else self._text("(")
            if self._takes("/"):
                if label.value in variables:
                    _fail(f"Variable {label.value} is defined twice; to mean the same node, write it without brackets")
                if label.value != "*":
                    variables[label.value] = len(pattern.labels)
                label = self._text(f"({label.value} /")
            number = pattern.add_node(label)
            while not self._takes(")"):
                if not self._rest:
                    _fail("The pattern is not closed; add ')' at its end")
                if not self._next.startswith(":"):
                    _fail(f"Expected a role such as :ARG0, or ')', before {self._next}")
                self._count_part()
                role = self._role(written := self._rest.pop())
                if self._next == "(":
                    pattern.add_edge(number, role, node())
                else:
                    leaves.append((number, role, self._text(written)))
            return number

        node()
        for parent, role, text in leaves:  # last, since a variable may be used before it is defined
            is_variable = not text.is_exact and text.value in variables
            pattern.add_edge(parent, role, variables[text.value] if is_variable else pattern.add_node(text))
        return pattern

    def _role(self, written: str) -> Role:
        if written == ":":
            _fail("A ':' stands alone; write a role as :ARG0, or put the colon in quotes")
        choices = [plain_role(f":{choice.lstrip(':')}") for choice in Text(written).choices]
        if "" in written.split("|") or len({is_inverse for _, is_inverse in choices}) > 1:
            _fail(f"Write the alternatives in {written} as :ARG0|ARG1, all with -of or all without")
        return Role(Text("|".join(role for role, _ in choices)), choices[0][1])

    def _text(self, after: str) -> Text:
        if self._next in _NOT_TEXT or self._next.startswith(":"):
            _fail(f"Something is missing after {after}; write * for anything")
        lexeme = self._rest.pop()
        if lexeme.endswith(":"):
            _fail(f"Unexpected {lexeme} after {after}; a role needs a space before its colon")
        if not lexeme.startswith('"'):
            return Text(lexeme)
        if not (value := " ".join(re.sub(r"\\(.)", r"\1", lexeme[1:-1]).split())):
            _fail("There is nothing between the quotation marks")
        return Text(value, is_exact=True)

    @property
    def _next(self) -> str:
        return self._rest[-1] if self._rest else ""

    def _takes(self, *lexemes: str) -> bool:
        if found := self._rest[-len(lexemes) :] == list(reversed(lexemes)):
            del self._rest[-len(lexemes) :]
        return found

    def _count_part(self) -> None:
        self._parts += 1
        if self._parts > MAX_QUERY_PARTS:
            _fail(f"The query has more than {MAX_QUERY_PARTS} terms and roles, which is the limit")


def _may_be_in_graph(target: Target) -> bool:
    return not isinstance(target, Lookup) or target.field in ("", "concept", "name")


def _fail(message: str) -> NoReturn:
    raise SemAlignError(message)


def examples(index: Index) -> list[tuple[str, str]]:
    """List kinds of query, each with one that has hits here."""
    nodes, (sources, targets), link = index.nodes, index.ends, index.link_of_nodes(Kind.SUBGRAPH)
    is_concept = index.is_kind(NodeKind.CONCEPT) & ~nodes.where("title", lambda title: title.endswith(" box"))
    has_sense = is_concept & nodes.where("label", re.compile(r".*\D[-.]\d+").fullmatch)
    is_edge = nodes.where("role", re.compile(r":[\w-]+").fullmatch) & is_concept[sources] & is_concept[targets]

    def label(node: Ints | int) -> str:
        return _written(nodes.text("label", int(node)))

    found = []
    for node in _commonest(nodes["label"], has_sense & (link >= 0)) or _commonest(nodes["label"], link >= 0):
        words = _written(index.links.text("phrase", link[node]))
        found += [
            ("Word", f"word:{words}"),
            ("Concept", f"concept:{label(node)}"),
            ("Pairing", f"{label(node)} = {words}"),
        ]
    for node in _commonest(nodes["name"], nodes.where("name", bool)):
        found.append(("Name", f"name:{_written(nodes.text('name', node))}"))
    for edge in _commonest(nodes["role"], is_edge):
        role = nodes.text("role", edge).replace(":arg", ":ARG")
        source, target = label(sources[edge]), label(targets[edge])
        found += [("Role", role), ("Pattern", f"({source} {role} *)"), ("Inverse role", f"({target} {role}-of *)")]
    if (np.bincount(targets[nodes.where("role", bool)], minlength=1) > 1).any():
        found.append(("Re-entrancy", "(* :* (x / * :*-of *))"))
    for node in _commonest(nodes["label"], is_concept & (index.link_of_nodes(Kind.SUBGRAPH, Kind.IMPLICIT) < 0)):
        found.append(("Without a link", f"concept:{label(node)} unaligned"))
    return [*found, ("Id", f"id:{_written(index.sentences.text('label', 0))}")] if len(index) else []


def _commonest(values: Ints, among: Mask) -> list[int]:
    """Return the first row that has the commonest value, if there is any."""
    rows = np.flatnonzero(among)
    return [int(rows[np.argmax(values[rows] == np.bincount(values[rows]).argmax())])] if len(rows) else []


def _written(text: str) -> str:
    """Return text as a query has to write it."""
    return text if re.fullmatch(r"[\w.-]+", text) else '"{}"'.format(re.sub(r'["\\]', r"\\\g<0>", text))
