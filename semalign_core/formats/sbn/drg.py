"""A DRG in the two Penman forms of Wang, Zhang and Bos (2023)."""

from semalign_core.errors import SemAlignError
from semalign_core.formats.penman import quoted, write_tree
from semalign_core.formats.sbn.drs import INVERTIBLE, SYNSET, Drg, DrgEdge
from semalign_core.limits import MAX_DEPTH
from semalign_core.model.graph import UNLINKED, Tree


def penman_role(label: str) -> str:
    return f":{label[:-2]}-of" if label in INVERTIBLE else f":{label}"


def to_penman(drg: Drg, *, fine: bool = False) -> str:
    """Write the Smatch2 form; or with `fine` the Smatch1 form, which splits synsets and gives constants variables.

    >>> from semalign_core.formats.sbn.drs import read_drs
    >>> print(to_penman(read_drs("time.n.08 EQU now")))
    (b0 / "box"
       :member (s0 / "time.n.08"
          :EQU "now"))
    """
    constants = {id(edge): f"c{number}" for number, edge in enumerate(e for e in drg.edges if e.to_constant)}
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
            branches.append((penman_role(edge.label), target))
        return variable, branches

    root = subtree("b0", 1)
    # PENMAN has one root, so a box that nothing links to hangs from the first box by an edge of our own.
    root[1].extend((UNLINKED, subtree(box, 2)) for box in drg.labels if box[0] == "b" and box in outgoing)
    return write_tree(root, indent=3)


def _concept(label: str, fine: bool) -> list[tuple[str, str | Tree]]:
    if fine and (parts := SYNSET.fullmatch(label)):
        return [("/", '"synset"'), *zip((":lemma", ":pos", ":sense"), map(quoted, parts.groups()), strict=True)]
    return [("/", quoted(label))]
