"""A DRG in the two Penman forms of Wang, Zhang and Bos (2023)."""

from semalign_core.errors import SemAlignError
from semalign_core.formats.penman import quoted, read_graph, write_tree
from semalign_core.formats.sbn.drs import INVERTIBLE, SYNSET, Drg, DrgEdge
from semalign_core.limits import MAX_DEPTH, MAX_GRAPH_CHARACTERS, MAX_LABEL_CHARACTERS, MAX_NODES
from semalign_core.model import UNLINKED, Edge, Graph, Node, NodeKind, Tree

_INDENT = 3


def to_penman(drg: Drg, *, fine: bool = False) -> str:
    """Return the Smatch2 form or, with `fine`, the Smatch1 form, which splits synsets and gives constants variables.

    >>> from semalign_core.formats.sbn.drs import read_drs
    >>> print(to_penman(read_drs("time.n.08 EQU now")))
    (b0 / "box"
       :member (s0 / "time.n.08"
          :EQU "now"))
    """
    return write_tree(_tree(drg, fine), _INDENT)


def to_graph(drg: Drg) -> Graph:
    """Return the graph that reading `to_penman(drg)` gives. Building it from the tree takes half the time."""
    tree = _tree(drg, fine=False)
    text = write_tree(tree, _INDENT)
    nodes, edges, extents, end = list[Node](), list[Edge](), dict[str, tuple[int, int]](), 0

    def locate(element: str, lexeme: str) -> None:
        nonlocal end
        start = text.index(lexeme, end)
        extents[element] = start, (end := start + len(lexeme))

    def add(variable: str, branches: list[tuple[str, str | Tree]]) -> None:
        for role, target in branches:
            if not isinstance(target, str):
                edges.append(edge := Edge(f"{variable} {role} {target[0]}", variable, role, target[0]))
                locate(edge.id, role)
                add(*target)
            elif role == "/":
                nodes.append(Node(variable, NodeKind.CONCEPT, target))
                locate(variable, target)
            else:
                edges.append(edge := Edge(name := f"{variable} {role} {target}", variable, role, f"{name} >"))
                nodes.append(Node(edge.target, NodeKind.CONSTANT if target[0] == '"' else NodeKind.MENTION, target))
                locate(edge.id, role)
                locate(edge.target, target)

    add(*tree)
    has_repeats = len(extents) < len(nodes) + len(edges)
    is_large = len(nodes) > MAX_NODES or len(text) > MAX_GRAPH_CHARACTERS
    if has_repeats or is_large or max(len(node.label) for node in nodes) > MAX_LABEL_CHARACTERS:
        return read_graph(text)  # which numbers repeated ids, and words the limits
    return Graph(tuple(nodes), tuple(edges), text, extents)


def _tree(drg: Drg, fine: bool) -> Tree:
    constants = {id(edge): f"c{n}" for n, edge in enumerate(e for e in drg.edges if e.to_constant)} if fine else {}
    outgoing: dict[str, list[DrgEdge]] = {variable: [] for variable in drg.labels}
    for edge in drg.edges:
        outgoing[edge.source].append(edge)

    def subtree(variable: str, depth: int) -> Tree:
        if depth > MAX_DEPTH:
            raise SemAlignError(f"The DRS is nested more than {MAX_DEPTH} deep, which is the limit")
        branches = _concept(drg.labels[variable], fine)
        for edge in outgoing.pop(variable):
            target: str | Tree = edge.target
            if edge.to_constant:
                target = (constants[id(edge)], [("/", quoted(edge.target))]) if fine else quoted(edge.target)
            elif edge.target in outgoing:  # it is not yet defined
                target = subtree(edge.target, depth + 1)
            branches.append((_role(edge.label), target))
        return variable, branches

    root = subtree("b0", 1)
    # PENMAN has one root, so a box that nothing links to hangs from the first box by an edge of our own.
    root[1].extend((UNLINKED, subtree(box, 2)) for box in drg.labels if box[0] == "b" and box in outgoing)
    return root


def _role(label: str) -> str:
    return f":{label[:-2]}-of" if label in INVERTIBLE else f":{label}"


def _concept(label: str, fine: bool) -> list[tuple[str, str | Tree]]:
    if fine and (parts := SYNSET.fullmatch(label)):
        return [("/", '"synset"'), *zip((":lemma", ":pos", ":sense"), map(quoted, parts.groups()), strict=True)]
    return [("/", quoted(label))]
