"""Sort several people's links on one record into those they agree on, and disputes that can be settled one by one."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import replace
from math import isclose
from typing import NamedTuple

from semalign_core.model.alignment import Alignment, Kind, in_reading_order

Links = tuple[Alignment, ...]
RULING = "the ruling so far"  # stands among the annotators of a version


class Option(NamedTuple):
    """What some annotators have in a disputed place; it may be no link at all."""

    annotators: tuple[str, ...]
    links: Links


class Reopening(NamedTuple):
    """A ruling's links, of which those to rule on have a confidence, and its disputes, of which the first are `new`."""

    links: Links
    disputes: list[list[Option]]
    new: int


def split(opinions: Mapping[str, Links]) -> tuple[Links, list[list[Option]]]:
    """Return the unanimous links, and each dispute's options, the most popular first.

    Links belong to one dispute if they compete for a node or a word, so any choice of options makes a sound alignment.
    """
    shares = _shares(opinions)
    agreed = {link for link, share in shares.items() if share == 1}
    return in_reading_order(agreed), [_options(place, opinions) for place in _places(shares.keys() - agreed)]


def reopen(ruling: Links, seen: Links, opinions: Mapping[str, Links]) -> Reopening:
    """Open a ruling again wherever the annotators have moved away from it, and keep the rest of it.

    `seen` holds their links as they were shown to whoever ruled, the disputed ones with their share of the votes as
    confidence. A link of the `ruling` has a confidence while it is still open.
    """
    before, now = {link: link.confidence or 1.0 for link in seen}, _shares(opinions)
    still_open = {link for link in ruling if link.confidence is not None}
    undecided = {link for link in still_open if before.get(link, 1) < 1}
    # An open link that no annotator had is the ruling's own, in a place that was opened again earlier.
    ruled = set(ruling) - (still_open & before.keys())

    def has_moved(link: Alignment) -> bool:
        old, new = before.get(link, 0), now.get(link, 0)
        return not isclose(old, new) and (new < old) == (link in ruled)

    moved = {link for link in now.keys() | ruled if has_moved(link)} | (still_open - undecided)
    places = [place for place in _places(now.keys() | ruled) if place & moved] if opinions else []
    opened = {link for place in places for link in place}
    links = [link for link in ruling if link.confidence is None and link not in opened]
    for link in opened | (undecided & now.keys()):
        backers = [name for name in sorted(opinions) if link in opinions[name]]
        links.append(replace(link, confidence=now.get(link, 0.0), reason=", ".join(backers) or RULING))
    disputes = []
    for place in places:
        options, own = _options(place, opinions), in_reading_order(place & ruled)
        disputes.append(_with_ruling(options, own) if own or not place & undecided else options)
    disputes += [options for options in split(opinions)[1] if not any(opened & {*one.links} for one in options)]
    return Reopening(in_reading_order(links), disputes, len(places))


def _shares(opinions: Mapping[str, Links]) -> dict[Alignment, float]:
    votes = Counter(link for links in opinions.values() for link in set(links))
    return {link: count / len(opinions) for link, count in votes.items()}


def _places(links: Iterable[Alignment]) -> list[set[Alignment]]:
    """Group the links that compete, in reading order."""
    groups: list[tuple[set[Hashable], set[Alignment]]] = []
    for link in in_reading_order(links):
        claims, members = _claims(link), {link}
        for rival in [group for group in groups if group[0] & claims]:
            groups.remove(rival)
            claims, members = claims | rival[0], members | rival[1]
        groups.append((claims, members))
    places = (members for _, members in groups)
    return sorted(places, key=lambda place: min((link.tokens, sorted(link.elements)) for link in place))


def _options(place: set[Alignment], opinions: Mapping[str, Links]) -> list[Option]:
    backers: dict[Links, list[str]] = {}
    for annotator in sorted(opinions):
        backers.setdefault(in_reading_order(place.intersection(opinions[annotator])), []).append(annotator)
    options = (Option(tuple(annotators), links) for links, annotators in backers.items())
    return sorted(options, key=lambda option: -len(option.annotators))


def _with_ruling(options: list[Option], ruled: Links) -> list[Option]:
    if all(option.links != ruled for option in options):
        return [*options, Option((RULING,), ruled)]
    return [Option((*one.annotators, RULING), one.links) if one.links == ruled else one for one in options]


def _claims(link: Alignment) -> set[Hashable]:
    layer = Kind.SUBGRAPH if link.kind is Kind.IMPLICIT else link.kind  # a node is either spoken or hidden
    return {(layer, element) for element in link.elements} | {*(link.tokens if link.kind is Kind.SUBGRAPH else ())}
