"""Names in alignments that link a name's strings alone, as ISI's do."""

from dataclasses import replace

from semalign_core.alignment import Alignment, Kind, Layer, in_reading_order
from semalign_core.graph import Edge, Graph


def with_whole_names(graph: Graph, layer: Layer) -> Layer:
    """Join each name's strings, its `name` node and its entity in one link, or a name would be learnt as a string."""
    links = layer.of_kind(Kind.SUBGRAPH)
    for edge in graph.edges:
        if edge.role == ":name":
            links = _joined(graph, edge, links)
    others = (link for link in layer.alignments if link.kind is not Kind.SUBGRAPH)
    is_same = links == layer.of_kind(Kind.SUBGRAPH)
    return layer if is_same else replace(layer, alignments=in_reading_order([*links, *others]))


def _joined(graph: Graph, naming: Edge, links: list[Alignment]) -> list[Alignment]:
    entity, name = naming.source, naming.target
    strings = {edge.target for edge in graph.outgoing.get(name, ()) if edge.role.startswith(":op")}
    whole = {entity, name, *strings, *(edge.target for edge in graph.outgoing[entity] if edge.role == ":wiki")}
    spelling = [link for link in links if link.elements & strings]
    if not spelling or any(name in link.elements or not link.elements <= whole for link in spelling):
        return links
    tokens = {token for link in spelling for token in link.tokens}
    kept = [link for link in links if not (link.elements <= whole and tokens.issuperset(link.tokens))]
    free = whole.difference(*(link.elements for link in kept))  # in *the city of Natal*, the entity has its own word
    return [*kept, Alignment(tuple(sorted(tokens)), frozenset(free))] if name in free else links
