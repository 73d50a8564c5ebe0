"""A DRG in the two Penman forms of Wang, Zhang and Bos (2023)."""

from collections.abc import Iterator

from semalign_core.errors import SemAlignError
from semalign_core.formats.sbn.drs import BOX, INVERTIBLE, SYNSET, Drg, DrgEdge
from semalign_core.limits import MAX_DEPTH
from semalign_core.model.graph import UNLINKED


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

    def opening(variable: str, indent: str) -> str:
        label = drg.labels[variable]
        if not fine or label == BOX or not (parts := SYNSET.fullmatch(label)):
            return f"({variable} / {_quoted(label)}"
        named = zip(("lemma", "pos", "sense"), parts.groups(), strict=True)
        return f'({variable} / "synset"' + "".join(f"{indent}:{name} {_quoted(part)}" for name, part in named)

    pieces, open_depth = [opening("b0", "")], 0
    for depth, edge, defines in walk(drg):
        indent = "\n" + "   " * (depth + 1)
        if edge.to_constant:
            value = f"({constants[id(edge)]} / {_quoted(edge.target)})" if fine else _quoted(edge.target)
        else:
            value = opening(edge.target, indent + "   ") if defines else edge.target
        pieces += [")" * (open_depth - depth), indent, penman_role(edge.label), " ", value]
        open_depth = depth + defines
    return "".join(pieces) + ")" * (open_depth + 1)


def walk(drg: Drg) -> Iterator[tuple[int, DrgEdge, bool]]:
    """Yield edges depth first from the first box, each with its depth and whether it defines its target.

    Penman has one root, so a box that nothing links to hangs from the first box by an edge of our own.
    """
    outgoing: dict[str, list[DrgEdge]] = {variable: [] for variable in drg.labels}
    for edge in drg.edges:
        outgoing[edge.source].append(edge)
    seen = {"b0"}
    loose = (DrgEdge("b0", UNLINKED[1:], box) for box in drg.labels if box[0] == "b" and box not in seen)
    for top in (iter(outgoing["b0"]), loose):
        stack = [top]
        while stack:
            if (step := next(stack[-1], None)) is None:
                stack.pop()
                continue
            defines = not step.to_constant and step.target not in seen
            yield len(stack) - 1, step, defines
            if defines:
                seen.add(step.target)
                stack.append(iter(outgoing[step.target]))
                if len(stack) > MAX_DEPTH:
                    raise SemAlignError(f"The DRS is nested more than {MAX_DEPTH} deep, which is the limit")


def _quoted(text: str) -> str:
    return '"{}"'.format(text.replace("\\", "\\\\").replace('"', '\\"'))
