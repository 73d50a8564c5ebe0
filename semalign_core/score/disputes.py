"""Sort several people's links on one record into those they agree on, and disputes that can be settled one by one.

Each person's links are their opinion. Links that compete for a node or a word make one place, and where opinions differ
in a place, each version of it is an option. A link in such a place has `votes` until an adjudicator settles it.
"""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import replace
from math import isclose
from typing import NamedTuple

from semalign_core.model import Alignment, Kind, Links, Votes, in_reading_order

RULING = "the ruling so far"  # stands among the annotators of a version


class Option(NamedTuple):
    """What some annotators have in a disputed place; it may be no link at all."""

    annotators: tuple[str, ...]
    links: Links


class Reopening(NamedTuple):
    """A ruling's links, of which those to rule on have `votes`, and its disputes, of which the first are `new`."""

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


def overlay(opinions: Mapping[str, Links]) -> Links:
    """Return everyone's links at once, the disputed ones with their votes."""
    shares = _shares(opinions)
    return in_reading_order(
        replace(link, confidence=None) if share == 1 else _disputed(link, opinions) for link, share in shares.items()
    )


def backers(link: Alignment, opinions: Mapping[str, Links]) -> tuple[str, ...]:
    """Return the annotators who have the link."""
    return tuple(name for name in sorted(opinions) if link in opinions[name])


def reopen(ruling: Links, seen: Links, opinions: Mapping[str, Links]) -> Reopening:
    """Open a ruling again wherever the annotators have moved away from it, and keep the rest of it.

    `seen` is the overlay that was shown to whoever ruled. The ruling may be a draft, with some links still in dispute.
    """
    before, now = {link: link.votes.share if link.votes else 1.0 for link in seen}, _shares(opinions)
    still_open = {link for link in ruling if link.votes}
    undecided = {link for link in still_open if before.get(link, 1) < 1}
    # An open link that no annotator had is the ruling's own, in a place that was opened again earlier.
    ruled = set(ruling) - (still_open & before.keys())

    def has_moved(link: Alignment) -> bool:
        """Say whether a link of the ruling has lost votes, or another link has gained some."""
        old, new = before.get(link, 0), now.get(link, 0)
        return not isclose(old, new) and (new < old) == (link in ruled)

    moved = {link for link in now.keys() | ruled if has_moved(link)} | (still_open - undecided)
    places = [place for place in _places(now.keys() | ruled) if place & moved] if opinions else []
    opened = {link for place in places for link in place}
    links = [link for link in ruling if not link.votes and link not in opened]
    links += [_disputed(link, opinions) for link in opened | (undecided & now.keys())]
    disputes = []
    for place in places:
        options, own = _options(place, opinions), in_reading_order(place & ruled)
        disputes.append(_with_ruling(options, own) if own or not place & undecided else options)
    disputes += [options for options in split(opinions)[1] if not any(opened & {*one.links} for one in options)]
    return Reopening(in_reading_order(links), disputes, len(places))


def pack_votes(links: Links) -> Links:
    """Return the links as the store and the browser have them, with any votes in place of confidence and reason."""
    return tuple(
        replace(link, votes=None, confidence=link.votes.share, reason=", ".join(link.votes.annotators))
        if link.votes
        else link
        for link in links
    )


def unpack_votes(links: Links) -> Links:
    """Return a ruling's links as they were before `pack_votes`."""
    return tuple(
        link
        if link.confidence is None
        else replace(link, votes=Votes(tuple(link.reason.split(", ")), link.confidence), confidence=None, reason="")
        for link in links
    )


def _disputed(link: Alignment, opinions: Mapping[str, Links]) -> Alignment:
    names = backers(link, opinions)
    return replace(link, confidence=None, reason="", votes=Votes(names or (RULING,), len(names) / len(opinions)))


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
    versions: dict[Links, list[str]] = {}
    for annotator in sorted(opinions):
        versions.setdefault(in_reading_order(place.intersection(opinions[annotator])), []).append(annotator)
    options = (Option(tuple(annotators), links) for links, annotators in versions.items())
    return sorted(options, key=lambda option: -len(option.annotators))


def _with_ruling(options: list[Option], ruled: Links) -> list[Option]:
    if all(option.links != ruled for option in options):
        return [*options, Option((RULING,), ruled)]
    return [Option((*one.annotators, RULING), one.links) if one.links == ruled else one for one in options]


def _claims(link: Alignment) -> set[Hashable]:
    """Return the elements and the words that no other link may have beside this one."""
    layer = Kind.SUBGRAPH if link.kind is Kind.IMPLICIT else link.kind  # a node is either spoken or hidden
    return {(layer, element) for element in link.elements} | {*(link.tokens if link.kind is Kind.SUBGRAPH else ())}
