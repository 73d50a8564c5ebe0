"""Sort several people's links on one record into those they agree on, and disputes that can be settled one by one."""

from collections.abc import Hashable, Mapping
from typing import NamedTuple

from semalign_core.alignment import Alignment, Kind, in_reading_order

Links = tuple[Alignment, ...]


class Option(NamedTuple):
    """What some annotators have in a disputed place; it may be no link at all."""

    annotators: tuple[str, ...]
    links: Links


def split(opinions: Mapping[str, Links]) -> tuple[Links, list[list[Option]]]:
    """Return the unanimous links, and each dispute's options, the most popular first.

    Links belong to one dispute if they compete for a node or a word, so any choice of options makes a sound alignment.
    """
    held = {annotator: set(links) for annotator, links in opinions.items()}
    agreed = set.intersection(*held.values()) if held else set()
    groups: list[tuple[set[Hashable], set[Alignment]]] = []
    for link in in_reading_order(set().union(*held.values()) - agreed):
        claims, members = _claims(link), {link}
        for rival in [group for group in groups if group[0] & claims]:
            groups.remove(rival)
            claims, members = claims | rival[0], members | rival[1]
        groups.append((claims, members))
    disputes = []
    for _, members in sorted(groups, key=lambda group: min((link.tokens, sorted(link.elements)) for link in group[1])):
        backers: dict[Links, list[str]] = {}
        for annotator in sorted(held):
            backers.setdefault(in_reading_order(held[annotator] & members), []).append(annotator)
        options = (Option(tuple(annotators), links) for links, annotators in backers.items())
        disputes.append(sorted(options, key=lambda option: -len(option.annotators)))
    return in_reading_order(agreed), disputes


def _claims(link: Alignment) -> set[Hashable]:
    layer = Kind.SUBGRAPH if link.kind is Kind.IMPLICIT else link.kind  # a node is either spoken or hidden
    return {(layer, element) for element in link.elements} | {*(link.tokens if link.kind is Kind.SUBGRAPH else ())}
