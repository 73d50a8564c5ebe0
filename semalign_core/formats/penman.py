"""One graph in PENMAN notation, with or without inline `~e.N` markers.

The parser is our own, because it keeps the author's layout, gives every element an identity, and says how to fix a
fault. It is property-tested against the penman library, which writes the graphs that SemAlign lays out itself.
"""

import re
from collections import Counter
from functools import lru_cache
from itertools import count
from typing import NamedTuple, NoReturn

from semalign_core.errors import Problem, SemAlignError
from semalign_core.limits import MAX_DEPTH, MAX_GRAPH_CHARACTERS, MAX_LABEL_CHARACTERS, MAX_NODES, too_long
from semalign_core.model.graph import Edge, Graph, Node, NodeKind, Tree

_LEXEME = re.compile(
    r"""(?: (?<!/)(?<!/[ \t])(?<!/[ \t]{2})\# | \#(?!\S) )[^\n]*  # a comment, but not the concept in (x / #Rcp)
      | (?P<text>"(?:[^"\\\n]++|\\.)*+" | :?[^\s"()/:~]+ | \S)
        (?:~(?:[A-Za-z]\.?)?(?P<marker>[0-9]{1,9}(?:,[0-9]{1,9})*+))?""",
    re.VERBOSE,
)
_MOST_LEXEMES = 6 * (MAX_NODES + 2)  # a node is at most :role ( v / concept )
_GOES_ON = re.compile(r'[^\s"()/:~]')
_NOT_A_VALUE = frozenset('()/:~"') | {""}
_SHORT_VARIABLE = re.compile(r"(?:s[0-9]+)?([a-z]{1,2}[0-9]{0,3})")
_LOOKS_LIKE_VARIABLE = re.compile(r"[a-z]\d*")


class ParsedGraph(NamedTuple):
    """A graph, the token numbers marked on its elements, and doubts about it; lines count from 1."""

    graph: Graph
    markers: dict[str, list[int]]
    problems: list[Problem]


class _Lexeme(NamedTuple):
    text: str
    marker: str | None
    start: int  # in the text with markers
    extent: tuple[int, int]  # in the text without them


class _Branch(NamedTuple):
    parent: int
    role: _Lexeme | None
    value: _Lexeme
    variable: _Lexeme | None


def read_graph(text: str) -> Graph:
    """Parse one graph.

    >>> [node.label for node in read_graph("(s / swim-01 :ARG0 (o / otter) :polarity -)").nodes]
    ['swim-01', 'otter', '-']
    """
    return parse(text).graph


@lru_cache(maxsize=2)  # a writer reads the text that a record came from again
def parse(text: str) -> ParsedGraph:
    """Parse one graph with its markers, or raise an error that gives the line and a likely mend."""
    return _Parser(text).run()


def write_graph(graph: Graph, markers: dict[str, list[int]]) -> str:
    """Write the graph as it was laid out, with a marker after each element that has one.

    >>> write_graph(read_graph("(o / otter)"), {"o": [1, 2]})
    '(o / otter~e.1,2)'
    """
    pieces, written = [], 0
    for element in graph.in_order(frozenset(markers)):
        end = graph.extents[element][1]
        pieces += [graph.text[written:end], "~e.", ",".join(map(str, markers[element]))]
        written = end
    return "".join([*pieces, graph.text[written:]])


def portable(graph: Graph) -> Graph:
    """Return the graph with quotes around concepts such as UMR's `#Rcp`, where other readers see a comment begin.

    >>> portable(read_graph("(s / see :ARG1 (x / #Rcp))")).text
    '(s / see :ARG1 (x / "#Rcp"))'
    """
    text = graph.text
    for node in reversed(graph.nodes) if "#" in text else ():
        if node.label[0] == "#":
            start, end = graph.extents[node.id]
            text = f"{text[:start]}{quoted(node.label)}{text[end:]}"
    return graph if text == graph.text else read_graph(text)


def quoted(text: str) -> str:
    """Return text as a string of PENMAN."""
    return '"{}"'.format(text.replace("\\", "\\\\").replace('"', '\\"'))


def lay_out(graph: Graph, names: dict[str, str], *, define_first: bool = False) -> str:
    """Write the graph with a line for each branch, no comments, and the variables that `names` gives its concepts.

    With `define_first`, a concept that is mentioned above its definition is defined there.

    >>> print(lay_out(read_graph("(s /see :ARG0 o :ARG1 (o / otter))"), {"s": "s1s", "o": "s1o"}, define_first=True))
    (s1s / see
        :ARG0 (s1o / otter)
        :ARG1 s1o)
    """
    return write_tree(graph.tree(names, define_first=define_first), indent=4)


def write_tree(tree: Tree, indent: int) -> str:
    """Write a graph with a line for each branch, indented by so many spaces a level."""
    import penman  # here, since most commands lay out no graph

    return penman.format(penman.Tree(tree), indent=indent)


def new_variables(graph: Graph, prefix: str) -> dict[str, str]:
    """Name each concept with the prefix, a letter and perhaps a number. A variable of that form keeps its end."""
    taken = {node.label for node in graph.nodes if node.kind is NodeKind.CONSTANT} | {f"{prefix}s0"}
    concepts = [node for node in graph.nodes if node.kind is NodeKind.CONCEPT]
    names = {}
    for node in concepts:
        if (short := _SHORT_VARIABLE.fullmatch(node.id)) and (name := prefix + short[1]) not in taken:
            names[node.id] = name
            taken.add(name)
    for node in concepts:
        if node.id not in names:
            stem = prefix + (node.label[0] if "a" <= node.label[0] <= "z" else "x")
            names[node.id] = next(name for n in count(1) if (name := f"{stem}{n if n > 1 else ''}") not in taken)
            taken.add(names[node.id])
    return names


class _Parser:
    def __init__(self, text: str) -> None:
        if len(text) > MAX_GRAPH_CHARACTERS:
            raise SemAlignError(too_long("The graph", MAX_GRAPH_CHARACTERS), line=1)
        self.text = text
        self.problems: list[Problem] = []
        self.lexemes: list[_Lexeme] = []
        kept, copied, removed = [], 0, 0
        for match in _LEXEME.finditer(text):
            word, marker = match.groups()
            if word is None:
                continue
            start, end = match.span(1)
            self.lexemes.append(_Lexeme(word, marker, start, (start - removed, end - removed)))
            if end - start > MAX_LABEL_CHARACTERS:
                self._fail(-1, too_long(f"The label {word[:20]}…", MAX_LABEL_CHARACTERS))
            if word == '"' or len(self.lexemes) > _MOST_LEXEMES:  # parsing fails by here
                break
            if marker:
                gap = " " if _GOES_ON.match(text, match.end()) else ""  # else two words would become one
                kept.append(text[copied:end] + gap)
                copied = match.end()
                removed += copied - end - len(gap)
        self.bare_text = "".join([*kept, text[copied:]])
        self.lexemes += [_Lexeme("", None, len(text.rstrip()), (0, 0))] * 4

    def run(self) -> ParsedGraph:
        return self._identify(self._branches())

    def _branches(self) -> list[_Branch]:
        lexemes = self.lexemes
        if lexemes[0].text != "(":
            self._fail(0, "The graph does not begin with '('; add the missing bracket")
        branches = [self._definition(0, -1, None)]
        open_nodes, at = [0], 4
        while open_nodes:
            lexeme = lexemes[at]
            if lexeme.text == ")":
                open_nodes.pop()
                at += 1
                continue
            if not lexeme.text.startswith(":") or lexeme.text == ":":
                self._fail(at, self._why_no_role(at, len(open_nodes)))
            value = lexemes[at + 1]
            if value.text == "(":
                branches.append(self._definition(at + 1, open_nodes[-1], lexeme))
                open_nodes.append(len(branches) - 1)
                at += 5
            elif value.text in _NOT_A_VALUE or value.text[0] == ":":
                self._fail(at, self._why_no_value(at))
            else:
                branches.append(_Branch(open_nodes[-1], lexeme, value, None))
                at += 2
            if len(open_nodes) > MAX_DEPTH:
                self._fail(at, f"The graph is nested more than {MAX_DEPTH} deep, which is the limit")
            if len(branches) > MAX_NODES:
                self._fail(at, f"The graph has more than {MAX_NODES:,} nodes, which is the limit")
        if surplus := lexemes[at].text:
            if surplus == ")":
                self._fail(at, "One ')' too many; remove it")
            if surplus == "(":
                self._fail(at, "A second graph follows the first; give it a record of its own")
            self._fail(at, f"The graph is closed before {surplus[:40]}; move the ')' before it to the end")
        return branches

    def _definition(self, at: int, parent: int, role: _Lexeme | None) -> _Branch:
        variable, slash, concept = self.lexemes[at + 1 : at + 4]
        if variable.text in _NOT_A_VALUE or variable.text[0] in ':"':
            self._fail(at, "A node has no variable; write it as (v / concept)")
        if slash.text != "/":
            self._fail(at, f"No '/' after ({variable.text[:40]}; write the node as (v / concept)")
        if concept.text in _NOT_A_VALUE or concept.text[0] == ":":
            self._fail(at, f"No concept after ({variable.text[:40]} /; add one")
        return _Branch(parent, role, concept, variable)

    def _why_no_role(self, at: int, unclosed: int) -> str:
        found, before = self.lexemes[at].text[:40], self.lexemes[at - 1].text[:40]
        if not found:
            return f"The graph is not closed; add {unclosed} ')' at its end"
        if found == "/":
            if self.lexemes[at - 1].start + len(before) == self.lexemes[at].start:
                value = f"{before}/{self.lexemes[at + 1].text[:40]}"
                return f'{value} has a "/" outside quotes; write "{value}"'
            if self.lexemes[at - 2].text == "/":
                return f"A second '/' follows the concept {before}; a node has only one concept"
            return f"Unexpected '/' after {before}; a '(' is probably missing before {before}"
        if found[0] == '"':
            return f'Stray quotation mark after {before}; a string needs exactly one straight " at each end'
        if found == "(":
            return f"No role between {before} and the next node; add one, such as :mod"
        if found == "~":
            return f"The marker after {before} cannot be read; write it as ~e.3, or put the value in quotes"
        if found == ":":
            return "A ':' stands alone; remove the space between it and the role's name"
        return f"Unexpected {found} after {before}; add the ':' of a role, or put a value with spaces in quotes"

    def _why_no_value(self, at: int) -> str:
        role, before = self.lexemes[at], self.lexemes[at - 1]
        if self.lexemes[at + 1].text == '"':
            return f'The string after {role.text[:40]} is not closed; add a " at its end'
        if before.start + len(before.text) == role.start and before.text != ")":
            value = (before.text + role.text)[:40]
            return f'{value} has a ":" outside quotes; write "{value}"'
        return f"{role.text[:40]} has no value; add one or remove the role"

    def _identify(self, branches: list[_Branch]) -> ParsedGraph:
        definitions = Counter(branch.variable.text for branch in branches if branch.variable)
        nodes: list[Node] = []
        edges: list[Edge] = []
        extents: dict[str, tuple[int, int]] = {}
        markers: dict[str, list[int]] = {}
        repeats: dict[str, int] = {}

        def place(wanted: str, lexeme: _Lexeme) -> str:
            element = wanted
            while element in extents:
                repeats[wanted] = repeats.get(wanted, 1) + 1
                element = f"{wanted} #{repeats[wanted]}"
            extents[element] = lexeme.extent
            if lexeme.marker:
                markers[element] = [int(number) for number in lexeme.marker.split(",")]
            return element

        for parent, role, value, variable in branches:
            source = nodes[parent].id if role else ""
            edge_id = place(f"{source} {role.text} {(variable or value).text}", role) if role else ""
            if variable:
                if variable.text in extents:
                    self._doubt(variable, f"Variable {variable.text} is defined twice; read as two nodes")
                node = Node(place(variable.text, value), NodeKind.CONCEPT, value.text)
                if variable.marker:
                    markers.setdefault(node.id, []).extend(map(int, variable.marker.split(",")))
            else:
                node = Node(place(f"{edge_id} >", value), self._leaf_kind(value, definitions), value.text)
            nodes.append(node)
            if role:
                edges.append(Edge(edge_id, source, role.text, node.id))
        return ParsedGraph(Graph(tuple(nodes), tuple(edges), self.bare_text, extents), markers, self.problems)

    def _leaf_kind(self, value: _Lexeme, definitions: Counter[str]) -> NodeKind:
        if definitions[value.text] > 1:
            message = f"Variable {value.text} is defined twice, so its mention is ambiguous; rename one"
            raise SemAlignError(message, line=self._line(value))
        if value.text in definitions:
            return NodeKind.MENTION
        if _LOOKS_LIKE_VARIABLE.fullmatch(value.text):
            self._doubt(value, f"{value.text} looks like a variable but is never defined; read as a constant")
        return NodeKind.CONSTANT

    def _line(self, lexeme: _Lexeme) -> int:
        return self.text.count("\n", 0, lexeme.start) + 1

    def _doubt(self, lexeme: _Lexeme, message: str) -> None:
        self.problems.append(Problem(message, self._line(lexeme)))

    def _fail(self, at: int, message: str) -> NoReturn:
        raise SemAlignError(message, line=self._line(self.lexemes[at]))
