"""Find the words, concepts and edges of one version of a record in another.

Smatch's mapping will not do: it pairs whatever raises its count, and does not say when another pairing is as good.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from rapidfuzz.distance import OSA, LCSseq

from semalign_core.model.graph import Graph, NodeKind
from semalign_core.model.sentence import Sentence
from semalign_core.model.triples import is_inverse
from semalign_core.text.morphology import plain

_Piece = tuple[range, range]  # old tokens, and the new ones that cover the same characters
_WIDEST_GAP = 8  # tokens; in a longer rewritten stretch, a likeness is chance
_MEMBER = ":member"
_CONTENT_DEPTH = 3
_Tie = tuple[str, bool, str]  # a role, whether it leads away from the concept, and the concept at its other end


def is_respelt(one: str, other: str) -> bool:
    """Tell a mended slip from another word.

    >>> is_respelt("oters", "Otters"), is_respelt("nao", "não"), is_respelt("house", "mouse")
    (True, True, False)
    """
    one, other = plain(one) or one, plain(other) or other
    longest = max(len(one), len(other))
    is_word = longest > 3 and one[:1] == other[:1] and not re.search(r"\d", one + other)
    return one == other or (is_word and OSA.distance(one, other) <= 1 + longest // 9)


class WordMap:
    """Old tokens to new ones. A token that is gone, or could be either of two, maps to nothing."""

    def __init__(self, old: Sentence, new: Sentence) -> None:
        self._pieces = {token: piece for piece in _pieces(old.words, new.words) for token in piece[0]}
        self._new_count = len(new.tokens)

    def has(self, token: int) -> bool:
        return token in self._pieces

    def find(self, tokens: Sequence[int]) -> tuple[int, ...] | None:
        """Return the new tokens that cover just these, if there are such."""
        if not all(self.has(token) and set(self._pieces[token][0]) <= set(tokens) for token in tokens):
            return None
        return tuple(sorted({new for token in tokens for new in self._pieces[token][1]}))

    def carry(self, cells: Sequence[str]) -> list[str]:
        """Carry a row with a cell for each token. A merged token joins its cells; one with none gets `_`."""
        carried = ["_"] * self._new_count
        for old, new in self._pieces.values():
            carried[new[0]] = "+".join(cells[token] for token in old)
        return carried


def _pieces(old: list[str], new: list[str]) -> Iterator[_Piece]:
    # Repeated words can be paired in several ways, so only what both directions agree on counts.
    backwards = {
        (range(len(old) - a.stop, len(old) - a.start), range(len(new) - b.stop, len(new) - b.start))
        for a, b in _in_order([word[::-1] for word in reversed(old)], [word[::-1] for word in reversed(new)])
    }
    found = [piece for piece in _in_order(old, new) if piece in backwards]
    taken_old, taken_new = ({token for piece in found for token in piece[side]} for side in (0, 1))
    yield from found
    in_old, in_new, place = Counter(old), Counter(new), {word: at for at, word in enumerate(new)}
    moved = {word for word in old if in_old[word] == in_new[word] == 1}
    for at, word in enumerate(old):
        if word in moved and at not in taken_old and place[word] not in taken_new:
            yield range(at, at + 1), range(place[word], place[word] + 1)
    ends = [(range(0), range(0)), *found, (range(len(old), 0), range(len(new), 0))]
    for before, after in pairwise(ends):
        gap_old, gap_new = (range(before[side].stop, after[side].start) for side in (0, 1))
        alike = [
            (a, b)
            for a in gap_old[:_WIDEST_GAP]
            for b in gap_new[:_WIDEST_GAP]
            if old[a] not in moved and new[b] not in moved and is_respelt(old[a], new[b])
        ]
        firsts, seconds = Counter(a for a, _ in alike), Counter(b for _, b in alike)
        for a, b in alike:
            is_clear = firsts[a] == seconds[b] == 1 and (old[a] != new[b] or in_old[old[a]] == in_new[new[b]])
            if is_clear and max(len(gap_old), len(gap_new)) <= _WIDEST_GAP:
                yield range(a, a + 1), range(b, b + 1)


def _in_order(old: list[str], new: list[str]) -> Iterator[_Piece]:
    if "".join(old) == "".join(new):
        yield from _recut(old, new, 0, 0)
        return
    at_old = at_new = 0
    for start_old, start_new, size in LCSseq.editops(old, new).as_matching_blocks():
        yield from _recut(old[at_old:start_old], new[at_new:start_new], at_old, at_new)
        at_old, at_new = start_old + size, start_new + size
        yield from _recut(old[start_old:at_old], new[start_new:at_new], start_old, start_new)


def _recut(old: list[str], new: list[str], first_old: int, first_new: int) -> Iterator[_Piece]:
    """Yield the shortest stretches that have the same characters, and a boundary at each end in both versions."""
    starts_old, starts_new = (
        {offset: token for token, offset in enumerate(accumulate(map(len, words), initial=0), first)}
        for words, first in ((old, first_old), (new, first_new))
    )
    for start_old, start_new, size in LCSseq.editops("".join(old), "".join(new)).as_matching_blocks():
        cuts = [
            (starts_old[start_old + step], starts_new[start_new + step])
            for step in range(size + 1)
            if start_old + step in starts_old and start_new + step in starts_new
        ]
        yield from ((range(a, next_a), range(b, next_b)) for (a, b), (next_a, next_b) in pairwise(cuts))


def stem(label: str) -> str:
    """
    >>> stem("swim-01"), stem('"otter.n.02"')
    ('swim', 'otter')
    """
    return re.sub(r"(?<=.)(-\d\d+|\.[nvar]\.\d+)$", "", label.strip('"')).lower()


def triple(graph: Graph, edge_id: str) -> tuple[str, str, str]:
    """Return an edge with its `-of` undone, and a mention replaced by its concept."""
    edge = graph.edge[edge_id]
    target = graph.resolve(edge.target)
    if target.kind is NodeKind.CONCEPT and is_inverse(edge.role):
        return target.id, edge.role[:-3].lower(), edge.source
    return edge.source, edge.role.lower(), target.id


class _Side:
    """One version. `paired` names each concept that has a partner by the old one of the two."""

    def __init__(self, graph: Graph) -> None:
        self.root = graph.root.id
        self.label = {node.id: node.label for node in graph.nodes if node.kind is NodeKind.CONCEPT}
        self.ties: dict[str, list[_Tie]] = {concept: [] for concept in self.label}
        self.constants: dict[str, list[tuple[str, str]]] = {concept: [] for concept in self.label}
        for edge in graph.edges:
            source, role, target = triple(graph, edge.id)
            if target not in self.label:
                self.constants[source].append((role, graph.node[target].label))
                continue
            self.ties[source].append((role, True, target))
            self.ties[target].append((role, False, source))
            if self.label[source].startswith('"box"') and self.label[target] == '"box"':
                self.label[target] += role  # a box is known by its opener
        self.count = Counter(self.label.values())
        self.paired: dict[str, str] = {}
        self.own = {concept: hash((label, *sorted(self.constants[concept]))) for concept, label in self.label.items()}
        self.content = self.own
        for _ in range(_CONTENT_DEPTH):
            self.content = self.spread(self.content, only_down=True)

    def spread(self, colours: dict[str, int], *, only_down: bool = False) -> dict[str, int]:
        """Tell concepts apart by their neighbours too."""
        return {
            concept: hash(
                (colours[concept], *sorted((r, down, colours[end]) for r, down, end in ties if down or not only_down))
            )
            for concept, ties in self.ties.items()
        }

    def anchors(self, concept: str) -> set[_Tie]:
        return {(role, down, self.paired[end]) for role, down, end in self.ties[concept] if end in self.paired}

    def has_constant(self, concept: str) -> bool:
        """Tell whether it has a constant of its own or one step down, as a person has a name."""
        return any(self.constants[c] for c in [concept, *(end for _, down, end in self.ties[concept] if down)])

    def free(self) -> list[str]:
        return [concept for concept in self.label if concept not in self.paired]


_Clue = Callable[[_Side, str], Iterable[Hashable]]
_SAME_LABEL: list[_Clue] = [  # the surest first
    lambda side, c: [side.label[c]] * (side.count[side.label[c]] == 1),
    lambda side, c: [(side.label[c], frozenset(ties))] if (ties := side.anchors(c)) and _is_settled(side, c) else [],
    lambda side, c: [side.content[c]] * side.has_constant(c),
    lambda side, c: [(side.label[c], tie) for tie in side.anchors(c) if tie[0] != _MEMBER or tie[1]],
    lambda side, c: [(side.label[c], tie[2]) for tie in side.anchors(c)],
    lambda side, c: [side.label[c]] * (c == side.root),
]
_OTHER_LABEL: list[_Clue] = [
    lambda side, c: [(stem(side.label[c]), tie[2]) for tie in side.anchors(c)],
    lambda side, c: [stem(side.label[c])] * (side.count[side.label[c]] == 1),
    lambda side, c: [tie for tie in side.anchors(c) if tie[0] != _MEMBER],
    lambda side, c: side.anchors(c),
    lambda side, c: [()] * (c == side.root),
]


def _is_settled(side: _Side, concept: str) -> bool:
    return not side.constants[concept] and all(end in side.paired for _, _, end in side.ties[concept])


def pair_concepts(old: Graph, new: Graph) -> dict[str, str]:
    """Map old concepts to new ones. One that is gone, or could be either of two, is left out."""
    return _Pairing(old, new).run()


class _Pairing:
    def __init__(self, old: Graph, new: Graph) -> None:
        self.old, self.new, self.is_drg = _Side(old), _Side(new), old.is_drg
        self.pairs: dict[str, str] = {}

    def run(self) -> dict[str, str]:
        if same := self._rewritten():
            return same
        while any(map(self._pair_by, _SAME_LABEL)) or self._pair_twins() or any(map(self._pair_by, _OTHER_LABEL)):
            pass
        keeps_variables = self._keeps_variables()
        return {a: b for a, b in self.pairs.items() if not self._is_contested(a, b, keeps_variables)}

    def _rewritten(self) -> dict[str, str] | None:
        """Pair everything, if the two are one graph written in two ways."""
        old, new = self.old.own, self.new.own
        while Counter(old.values()) == Counter(new.values()):
            kinds, old, new = len(set(old.values())), self.old.spread(old), self.new.spread(new)
            if len(set(old.values())) > kinds or Counter(old.values()) != Counter(new.values()):
                continue
            sizes = Counter(old.values())
            twin = next((concept for concept, colour in old.items() if sizes[colour] > 1), None)
            if twin is None:
                partner = {colour: concept for concept, colour in new.items()}
                return {concept: partner[colour] for concept, colour in old.items()}
            mine, theirs = ([c for c, colour in side.items() if colour == old[twin]] for side in (old, new))
            other = twin if set(mine) == set(theirs) else theirs[0]
            old[twin] = new[other] = hash((old[twin], twin))
        return None

    def _groups(self, clue: _Clue) -> Iterable[tuple[list[str], list[str]]]:
        groups: dict[Hashable, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
        for index, side in enumerate((self.old, self.new)):
            for concept in side.free():
                for key in set(clue(side, concept)):
                    groups[key][index].append(concept)
        return groups.values()

    def _pair_by(self, clue: _Clue) -> bool:
        found = {(mine[0], theirs[0]) for mine, theirs in self._groups(clue) if len(mine) == len(theirs) == 1}
        firsts, seconds = Counter(a for a, _ in found), Counter(b for _, b in found)
        return self._pair([(a, b) for a, b in found if firsts[a] == seconds[b] == 1])

    def _pair_twins(self) -> bool:
        """Pair what structure cannot tell apart: by variable, or else in written order."""
        if self._keeps_variables():
            namesakes = set(self.new.free())
            same = [(c, c) for c in self.old.free() if c in namesakes and self.old.label[c] == self.new.label[c]]
            if self._pair([(c, c) for c, _ in same if self._neighbours(self.old, c) & self._neighbours(self.new, c)]):
                return True
        groups = self._groups(lambda side, c: [(side.content[c], frozenset(side.anchors(c)))] * bool(side.anchors(c)))
        return self._pair([pair for a, b in groups if len(a) == len(b) for pair in zip(a, b, strict=True)])

    def _pair(self, pairs: list[tuple[str, str]]) -> bool:
        for a, b in pairs:
            self.pairs[a], self.old.paired[a], self.new.paired[b] = b, a, a
        return bool(pairs)

    def _keeps_variables(self) -> bool:
        """Tell whether variables still name what they did. A DRS's are only line numbers."""
        single = (a for a, b in self.pairs.items() if self.old.count[self.old.label[a]] == 1)
        return not self.is_drg and all(self.pairs[a] == a for a in single)

    @staticmethod
    def _neighbours(side: _Side, concept: str) -> set[_Tie]:
        return {(re.sub(r"^:(op|snt)\d+", ":op", role), down, end) for role, down, end in side.anchors(concept)}

    def _is_contested(self, a: str, b: str, keeps_variables: bool) -> bool:
        """Tell whether another concept with the same label has a claim to be `a` or `b`."""
        old, new, label = self.old, self.new, self.old.label[a]
        if old.count[label] == new.count[new.label[b]] == 1 or (keeps_variables and a == b):
            return False
        if self._is_named_alike(a, b):
            return False
        if keeps_variables and new.label.get(a) == label and self._neighbours(old, a) & self._neighbours(new, a):
            return True
        lost, gained = old.anchors(a) - new.anchors(b), new.anchors(b) - old.anchors(a)
        return self._went_elsewhere(lost, new, old, new.label[b]) or self._went_elsewhere(gained, old, new, label)

    def _is_named_alike(self, a: str, b: str) -> bool:
        content = self.old.content[a]
        is_alone = all(list(side.content.values()).count(content) == 1 for side in (self.old, self.new))
        return self.new.content[b] == content and is_alone and self.old.has_constant(a)

    def _went_elsewhere(self, ties: set[_Tie], side: _Side, other: _Side, label: str) -> bool:
        """Tell whether a namesake in `side` has one of these ties, which its own partner does not account for."""
        if not (ties := {tie for tie in ties if tie[0] != _MEMBER}):
            return False
        partner = {name: concept for concept, name in other.paired.items()}
        return any(
            (ties & side.anchors(rival))
            - (other.anchors(partner[side.paired[rival]]) if rival in side.paired else set())
            for rival, its_label in side.label.items()
            if its_label == label
        )


class _Edge(NamedTuple):
    """An edge with its concepts named as in the old graph. `end` is a concept, or the text of a constant."""

    source: str
    role: str
    end: str
    is_constant: bool


_LIKENESSES: list[Callable[[_Edge], Hashable]] = [
    lambda edge: edge,
    lambda edge: edge._replace(role="") if edge.is_constant else frozenset((edge.source, edge.end)),
    lambda edge: edge._replace(source=""),
    lambda edge: edge._replace(end="") if edge.is_constant else edge,
]


class ElementMap:
    """Old ids to new ones. `nodes` holds concepts and constants; what has no counterpart is left out."""

    def __init__(self, old: Graph, new: Graph) -> None:
        self._old, self._new = old, new
        if old == new:
            self.nodes = {node.id: node.id for node in old.nodes if node.kind is not NodeKind.MENTION}
            self.edges = {edge: edge for edge in old.edge}
            return
        self.nodes = pair_concepts(old, new)
        self.edges = _pair_edges(
            _edges(old, {a: a for a in self.nodes}, "old"), _edges(new, {b: a for a, b in self.nodes.items()}, "new")
        )
        for before, after in self.edges.items():
            if old.node[target := old.edge[before].target].kind is NodeKind.CONSTANT:
                self.nodes[target] = new.edge[after].target

    def place(self, node: str) -> str | None:
        """Follow one of the places where a re-entrant concept is written. A place is known by the edge above it."""
        concept = self.nodes.get(self._old.resolve(node).id)
        if node not in self._old.incoming:
            return concept
        edge = self.edges.get(self._old.incoming[node].id)
        return target if edge and self._new.resolve(target := self._new.edge[edge].target).id == concept else None


def _edges(graph: Graph, names: dict[str, str], side: str) -> dict[str, _Edge]:
    edges = {}
    for edge in graph.edge:
        source, role, target = triple(graph, edge)
        is_constant = graph.node[target].kind is NodeKind.CONSTANT
        end = graph.node[target].label if is_constant else names.get(target, f"({side}) {target}")
        edges[edge] = _Edge(names.get(source, f"({side}) {source}"), role, end, is_constant)
    return edges


def _pair_edges(old: dict[str, _Edge], new: dict[str, _Edge]) -> dict[str, str]:
    pairs = {}
    for likeness in _LIKENESSES:
        groups: dict[Hashable, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
        for index, side in enumerate((old, new)):
            for edge_id, edge in side.items():
                groups[likeness(edge)][index].append(edge_id)
        for mine, theirs in groups.values():
            are_copies = likeness is _LIKENESSES[0]
            if len(mine) == len(theirs) and (are_copies or len(mine) == 1):
                for before, after in zip(mine, theirs, strict=True):
                    pairs[before] = after
                    del old[before], new[after]
    return pairs
