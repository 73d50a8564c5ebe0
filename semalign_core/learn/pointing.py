"""How a lesson file points at words and nodes: by their text, which a teacher can read, not by numbers."""

import re
from collections.abc import Sequence
from typing import TypeVar

from semalign_core.errors import SemAlignError
from semalign_core.formats.sbn_records import fragment
from semalign_core.graph import Graph, NodeKind
from semalign_core.sentence import Sentence

_Found = TypeVar("_Found")


def find_words(text: str, sentence: Sentence) -> tuple[int, ...]:
    """
    >>> find_words("cat#2", Sentence.from_words("a cat and a cat".split()))
    (4,)
    """
    wanted, number = _numbered(text)
    words, length = wanted.split(), len(wanted.split())
    starts = [at for at in range(len(sentence.words)) if words and sentence.words[at : at + length] == words]
    if not starts:
        raise SemAlignError(f"The sentence has no “{wanted}”. Its words are: {' | '.join(sentence.words)}")
    start = _pick(starts, wanted, number)
    return tuple(range(start, start + length))


def find_nodes(text: str, graph: Graph) -> frozenset[str]:
    """Read variables, concepts, and `variable:role` for what that role leads to. A DRS's line is taken whole.

    >>> from semalign_core.formats.penman import read_graph
    >>> sorted(find_nodes("useful-05 u:polarity", read_graph("(u / useful-05 :polarity -)")))
    ['u', 'u :polarity - >']
    """
    nodes = [_find_node(name, graph) for name in text.split()]
    if not nodes:
        raise SemAlignError("Name at least one node")
    if graph.is_drg and any(graph.node[node].kind is not NodeKind.CONCEPT for node in nodes):
        raise SemAlignError("In a DRS, name the concept or the box; its constants go with it")
    return frozenset([part for node in nodes for part in fragment(node, graph)] if graph.is_drg else nodes)


def _find_node(text: str, graph: Graph) -> str:
    name, number = _numbered(text)
    concepts = [node.id for node in graph.nodes if node.kind is NodeKind.CONCEPT]
    if name in concepts and number is None:
        return name
    found = [node for node in concepts if _concept(node, graph) == name]
    found = found or [edge.target for edge in graph.edges if edge.source + edge.role == name]
    if not found:
        known = [_concept(node, graph) if graph.is_drg else node for node in concepts]
        known += [e.source + e.role for e in graph.edges if e.target not in concepts and not graph.is_drg]
        raise SemAlignError(f"The graph has no {name}. It has: {' '.join(dict.fromkeys(known))}")
    return _pick(found, name, number)


def _concept(node: str, graph: Graph) -> str:
    is_opened_box = graph.is_drg and graph.name_of(node) == "box" and node in graph.incoming
    return graph.name_of(graph.incoming[node].id if is_opened_box else node)


def _numbered(text: str) -> tuple[str, int | None]:
    match = re.fullmatch(r"(.+?)\s*#([0-9]{1,4})", text.strip())
    return (match[1], int(match[2])) if match else (text.strip(), None)


def _pick(found: Sequence[_Found], name: str, number: int | None) -> _Found:
    if number is None and len(found) > 1:
        raise SemAlignError(f"“{name}” is there {len(found)} times; say which, as in “{name}#2” for the second")
    if number is not None and not 1 <= number <= len(found):
        raise SemAlignError(f"There is no “{name}#{number}”; count from 1 to {len(found)}")
    return found[(number or 1) - 1]
