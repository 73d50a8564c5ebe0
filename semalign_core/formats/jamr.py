"""JAMR's notation: `2-3|0.1+0.1.0` items, and the `::node`, `::root` and `::edge` lines."""

import re
from collections.abc import Iterable
from dataclasses import replace

from semalign_core.alignment import Alignment, Kind, runs, tokens_by_element
from semalign_core.errors import SemAlignError
from semalign_core.formats.addresses import jamr_addresses
from semalign_core.graph import Graph, NodeKind

_ITEM = re.compile(r"(\*?)([0-9]{1,9})-([0-9]{1,9})\|([^\s|]+)(?:\|(\S+))?")


def read_item(item: str, elements: dict[str, str], token_count: int, kind: Kind) -> Alignment:
    """Read one item; a leading `*` makes it a re-entrancy, and in our own lines a type may follow."""
    match = _ITEM.fullmatch(item)
    if not match:
        raise SemAlignError("it is not of the form 2-3|0.1")
    start, end, addresses = int(match[2]), int(match[3]), match[4].split("+")
    if start >= end:
        raise SemAlignError("its span is empty (the end is not included, so one token is 2-3)")
    if end > token_count:
        raise SemAlignError(f"the sentence has only {token_count} tokens")
    for address in addresses:
        if address not in elements:
            raise SemAlignError(f"the graph has no address {address}")
    fragment = frozenset(elements[address] for address in addresses)
    detail = (match[5] or "").replace("_", " ")
    return Alignment(tuple(range(start, end)), fragment, Kind.REENTRANCY if match[1] else kind, detail)


def join_split_spans(alignments: Iterable[Alignment]) -> list[Alignment]:
    """Make one alignment of a fragment that is listed with spans apart, as in *put* it *out*."""
    joined: list[Alignment] = []
    latest: dict[tuple[Kind, frozenset[str]], int] = {}
    for alignment in sorted(set(alignments), key=lambda a: a.tokens):
        index = latest.get((alignment.kind, alignment.elements))
        if index is not None and joined[index].tokens[-1] + 1 < alignment.tokens[0]:
            joined[index] = replace(alignment, tokens=joined[index].tokens + alignment.tokens)
        else:
            latest[alignment.kind, alignment.elements] = len(joined)
            joined.append(alignment)
    return joined


def write_items(alignments: Iterable[Alignment], graph: Graph, addresses: dict[str, str]) -> list[str]:
    items = []
    for alignment in alignments:
        fragment = "+".join([addresses[element] for element in graph.in_order(alignment.elements)])
        if alignment.detail and alignment.kind is Kind.REENTRANCY:
            fragment += "|" + "_".join(alignment.detail.split())
        items += [(start, end, fragment) for start, end in runs(alignment.tokens)]
    return [f"{start}-{end}|{fragment}" for start, end, fragment in sorted(items)]


def items_of_node_lines(rows: list[str], graph: Graph) -> list[str]:
    """Recover items from `::node` lines, whose ids are addresses or variables."""
    addresses = jamr_addresses(graph)
    constants = {node.label: node.id for node in reversed(graph.nodes) if node.kind is NodeKind.CONSTANT}
    fragments: dict[str, list[str]] = {}
    for row in rows:
        cells = row.split("\t")
        if len(cells) == 3:
            element = cells[0] if cells[0] in addresses or cells[0][0].isdigit() else constants.get(cells[1], cells[0])
            fragments.setdefault(cells[2], []).append(addresses.get(element, element))
    return [f"{span}|{'+'.join(fragment)}" for span, fragment in fragments.items()]


def node_lines(alignments: Iterable[Alignment], graph: Graph) -> list[str]:
    """List nodes, root and edges as CAMR and AMREager expect: sorted as strings, a tab after each edge."""
    addresses = jamr_addresses(graph)
    label = {node_id: graph.node[node_id].label.replace("\t", " ") for node_id in addresses}
    spans = {
        element: "{}-{}".format(*runs(sorted(tokens))[0]) for element, tokens in tokens_by_element(alignments).items()
    }
    nodes = [f"# ::node\t{address}\t{label[n]}\t{spans.get(n, '')}" for n, address in addresses.items()]
    edges = []
    for edge in graph.edges:
        source, target = edge.source, graph.resolve(edge.target).id
        cells = [label[source], edge.role[1:], label[target], addresses[source], addresses[target]]
        edges.append("# ::edge\t" + "\t".join(cells) + "\t")
    return [*sorted(nodes), f"# ::root\t0\t{label[graph.root.id]}", *sorted(edges)]
