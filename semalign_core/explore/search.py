"""Answer a query: find words, phrases and graph patterns in every sentence at once."""

import re
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from semalign_core.errors import SemAlignError
from semalign_core.explore.columns import Ints, Mask, matching, spread
from semalign_core.explore.index import LINK_CODE, Index, fold
from semalign_core.explore.query import Lookup, Pairing, Pattern, Role, Target, Term, Text, Unaligned, read_query
from semalign_core.model import Kind, NodeKind

_HAN = "\u3400-\u9fff\U00020000-\U0003134f"
_PIECE = re.compile(rf"[{_HAN}]|[^\W{_HAN}]+|\S")
_STEPS_PER_NODE, _FEWEST_STEPS = 40, 20_000_000


def _no_rows() -> Ints:
    return np.zeros(0, np.int64)


@dataclass(frozen=True, eq=False)
class Hits:
    """What a query found, as rows of an index. Without `within`, the sentences are those of the nodes and tokens."""

    index: Index = field(repr=False)
    nodes: Ints = field(default_factory=_no_rows)
    tokens: Ints = field(default_factory=_no_rows)
    within: Ints | None = None

    def __len__(self) -> int:
        return len(self.sentences)

    @cached_property
    def sentences(self) -> Ints:
        """The sentences' rows, in file order."""
        index, rows = self.index, self.within
        if rows is None:
            holding = np.concatenate([index.nodes.sentence[self.nodes], index.tokens.sentence[self.tokens]])
            rows = np.flatnonzero(index.sentences.marking(holding))
        ordered: Ints = rows[np.argsort(index.sentences["position"][rows])]
        return ordered

    @cached_property
    def items(self) -> list[int]:
        found: list[int] = self.index.sentences["item"][self.sentences].tolist()
        return found

    @property
    def labels(self) -> list[str]:
        return [self.index.sentences.text("label", row) for row in self.sentences]

    def marked_tokens(self, hit: int) -> list[int]:
        """List the tokens that were found in one hit, and those aligned to the nodes found."""
        tokens, sentence = self.index.tokens, self.sentences[hit]
        start = tokens.starts[sentence]
        found: list[int] = np.flatnonzero(self._marked[start : start + tokens.sizes[sentence]]).tolist()
        return found

    @cached_property
    def _marked(self) -> Ints:
        index = self.index
        links, nodes = index.linked_nodes
        touched = index.links.marking(links[index.nodes.marking(self.nodes)[nodes]])
        touched &= np.isin(index.links["kind"], (LINK_CODE[Kind.SUBGRAPH], LINK_CODE[Kind.IMPLICIT]))
        links, tokens = index.linked_tokens
        return index.tokens.marking(np.concatenate([self.tokens, tokens[touched[links]]]))


def search(index: Index, query: str) -> Hits:
    """Find the sentences that satisfy every term of the query; an empty one finds all."""
    terms, budget = read_query(query), _Budget(index)
    is_hit = np.ones(len(index), bool)
    nodes, tokens = np.zeros(len(index.nodes), bool), np.zeros(len(index.tokens), bool)
    for term in terms:
        found = _find(index, term, budget)
        is_hit &= index.sentences.marking(found.sentences)
        nodes[found.nodes], tokens[found.tokens] = True, True
        if not is_hit.any():
            break
    return Hits(index, np.flatnonzero(nodes), np.flatnonzero(tokens), np.flatnonzero(is_hit))


def find_words(index: Index, text: Text) -> tuple[Ints, Ints]:
    """Return the first token and the length of each occurrence. Unless the text is exact, a lemma finds its forms."""
    tokens, accepts = index.tokens, text.test()
    is_whole = tokens.where("word", accepts)
    if not text.is_exact:
        is_whole |= tokens.where("lemma", accepts)
    whole = np.flatnonzero(is_whole)
    found = [(whole, np.ones(len(whole), int))]
    found += [_across_tokens(index, choice) for choice in text.choices if len(_PIECE.findall(choice)) > 1]
    return np.concatenate([starts for starts, _ in found]), np.concatenate([lengths for _, lengths in found])


def _has_han(text: str) -> bool:
    return bool(re.search(f"[{_HAN}]", text))


def _across_tokens(index: Index, phrase: str) -> tuple[Ints, Ints]:
    """Return the start and length of each run of two or more tokens that spells the phrase, spaces aside.

    All candidate runs grow together, a token at a time. `spelled` counts the characters that each has matched.
    """
    tokens, letters = index.tokens, phrase.replace(" ", "")
    words, sentence = tokens["word"], np.append(tokens.sentence, -1)
    parts = {code: word for code, word in enumerate(tokens.texts["word"]) if word in letters and word != letters}
    starts = np.flatnonzero(np.isin(words, [code for code, word in parts.items() if letters.startswith(word)]))
    spelled = np.zeros(len(starts), int)
    found = [(starts[:0], starts[:0])]
    for length in range(1, len(letters) + 1):
        if not len(starts):
            break
        steps, step = np.unique(spelled * len(tokens.texts["word"]) + words[starts + length - 1], return_inverse=True)
        tried = (divmod(key, len(tokens.texts["word"])) for key in steps.tolist())
        reached = [at + len(parts[c]) if c in parts and letters.startswith(parts[c], at) else -1 for at, c in tried]
        spelled = np.array(reached)[step]
        done = starts[spelled == len(letters)]
        found.append((done, np.full(len(done), length)))
        goes_on = (spelled > 0) & (spelled < len(letters)) & (sentence[starts + length] == sentence[starts])
        starts, spelled = starts[goes_on], spelled[goes_on]
    return np.concatenate([starts for starts, _ in found]), np.concatenate([lengths for _, lengths in found])


class _Budget:
    """The work that one query may do. Ways to match multiply with each wildcard, so it is counted before it is done."""

    def __init__(self, index: Index) -> None:
        self._left = max(_FEWEST_STEPS, _STEPS_PER_NODE * len(index.nodes))

    def spend(self, steps: int) -> None:
        self._left -= steps
        if self._left < 0:
            raise SemAlignError("The pattern can match in too many ways; put a concept or a role in place of a *")


def _nodes_labelled(index: Index, text: Text) -> Mask:
    return index.nodes.where("label", text.test(any_sense=True)) & ~index.is_kind(NodeKind.MENTION)


def _edges_labelled(index: Index, role: Text) -> Mask:
    return index.nodes.where("role", role.test())


def _match(index: Index, pattern: Pattern, budget: _Budget) -> list[Ints]:
    """Return, for each of the pattern's nodes, the corpus's node in each match.

    All partial matches grow together, an edge at a time, starting with the edge that has the fewest candidates.
    """
    allowed = [_nodes_labelled(index, label) for label in pattern.labels]
    candidates = _narrow(index, pattern, allowed, budget)
    nodes = {0: np.flatnonzero(allowed[0])}
    edges: list[Ints] = []
    while candidates:
        reached = [n for n in candidates if pattern.edges[n][0] in nodes or pattern.edges[n][2] in nodes]
        number = min(reached, key=lambda n: len(candidates[n]))
        (near, _, far), (near_end, far_end) = pattern.edges[number], index.ends
        if near not in nodes:
            near, far, near_end, far_end = far, near, far_end, near_end
        fitting = candidates.pop(number)
        fitting = fitting[np.argsort(near_end[fitting], kind="stable")]
        degree = np.bincount(near_end[fitting], minlength=len(index.nodes))
        counts = degree[nodes[near]]
        budget.spend(int(counts.sum()) * (len(nodes) + len(edges) + 1))
        ways, places = spread((np.cumsum(degree) - degree)[nodes[near]], counts)
        taken = fitting[places]
        is_kept = far_end[taken] == nodes[far][ways] if far in nodes else np.ones(len(ways), bool)
        for earlier in edges:
            is_kept &= earlier[ways] != taken
        ways, taken = ways[is_kept], taken[is_kept]
        nodes = {node: found[ways] for node, found in nodes.items()} | {far: far_end[taken]}
        edges = [*(earlier[ways] for earlier in edges), taken]
    return [nodes[number] for number in range(len(pattern.labels))]


def _narrow(index: Index, pattern: Pattern, allowed: list[Mask], budget: _Budget) -> dict[int, Ints]:
    """List the edges that could be each of the pattern's, and strike out nodes that lack one."""
    sources, targets = index.ends
    candidates = {n: np.flatnonzero(_edges_labelled(index, role)) for n, (_, role, _) in enumerate(pattern.edges)}
    for number in [*candidates, *reversed(candidates)]:
        source, _, target = pattern.edges[number]
        found = candidates[number]
        budget.spend(len(found))
        found = candidates[number] = found[allowed[source][sources[found]] & allowed[target][targets[found]]]
        allowed[source] = index.nodes.marking(sources[found])
        allowed[target] &= index.nodes.marking(targets[found])
    return candidates


def _find(index: Index, term: Term, budget: _Budget) -> Hits:
    match term:
        case Pairing(target, words):
            return _paired(index, target, words, budget)
        case Unaligned(target):
            is_free = index.nodes.marking(_nodes(index, target, budget)) & (index.alignable | isinstance(target, Role))
            is_free[index.linked_nodes[1][_counts_for(index, target)]] = False
            tokens = _tokens(index, target)
            return Hits(index, np.flatnonzero(is_free), tokens[index.link_of_tokens(*Kind)[tokens] < 0])
        case Pattern():
            return Hits(index, np.concatenate(_match(index, term, budget)))
        case Lookup("id", text):
            accepts = text.test()
            is_named = index.sentences.where("label", lambda label: accepts(fold(label)) or _shares_id(label, text))
            return Hits(index, within=np.flatnonzero(is_named))
        case _:
            return Hits(index, _nodes(index, term, budget), _tokens(index, term))


def _nodes(index: Index, target: Target, budget: _Budget) -> Ints:
    if isinstance(target, Pattern):
        return _match(index, target, budget)[target.focus]
    if isinstance(target, Role):  # `:ARG0` finds the role either way round, and `:ARG0-of` only as written
        return np.flatnonzero(
            _edges_labelled(index, target.text) & (index.nodes["is_inverse"] | (not target.is_inverse))
        )
    found = np.zeros(len(index.nodes), bool)
    if target.field in ("", "concept"):
        found |= _nodes_labelled(index, target.text)
    if target.field in ("", "name"):
        found |= _named(index, target.text)
    return np.flatnonzero(found)


def _tokens(index: Index, target: Target) -> Ints:
    if isinstance(target, Lookup) and target.field in ("", "word"):
        return spread(*find_words(index, target.text))[1]
    return _no_rows()


def _named(index: Index, text: Text) -> Mask:
    """Mark the names that match whole or, unless the text is exact, by one word; in Chinese, by any part."""
    if _has_han(text.value):
        choices = [choice.replace(" ", "") for choice in text.choices]
        joined = Text(choices[0], True) if text.is_exact else Text("|".join(f"*{choice}*" for choice in choices))
        spells = joined.test()
        return index.nodes.where("name", lambda name: spells(name.replace(" ", "")))
    accepts = text.test()
    return index.nodes.where(
        "name", lambda name: name and (accepts(name) or (not text.is_exact and any(map(accepts, name.split()))))
    )


def _shares_id(label: str, text: Text) -> bool:
    """Return whether the text is one of a label's ids, which `;` joins and `~2` may follow."""
    return (";" in label or "~" in label) and text.value in fold(label).partition("~")[0].split(";")


def _paired(index: Index, target: Target, words: Text, budget: _Budget) -> Hits:
    links, nodes = index.linked_nodes
    is_wanted = index.nodes.marking(_nodes(index, target, budget))[nodes] & _counts_for(index, target)
    links, nodes = links[is_wanted], nodes[is_wanted]

    # A link holds an occurrence if it has the first token, and the last that many places later.
    token_links, tokens = index.linked_tokens
    places = np.flatnonzero(index.links.marking(links)[token_links])
    starts, lengths = find_words(index, words)
    order = np.argsort(starts, kind="stable")
    among, occurrences = spread(*matching(tokens[places], starts[order]))
    first, lengths = places[among], lengths[order[occurrences]]
    last = np.minimum(first + lengths - 1, len(tokens) - 1)
    holds = (token_links[last] == token_links[first]) & (tokens[last] == tokens[first] + lengths - 1)
    paired = index.links.marking(token_links[first[holds]])
    shown = _no_rows() if isinstance(target, Role) else nodes[paired[links]]
    return Hits(index, shown, tokens[paired[token_links]])


def _counts_for(index: Index, target: Target) -> Mask:
    """Mark the entries of `linked_nodes` that align such a target; for a role, its constant's and mention's too."""
    links, nodes = index.linked_nodes
    kinds = index.links["kind"][links]
    is_of_node: Mask = (kinds == LINK_CODE[Kind.SUBGRAPH]) | (kinds == LINK_CODE[Kind.IMPLICIT])
    return ~is_of_node | index.is_kind(NodeKind.CONSTANT)[nodes] if isinstance(target, Role) else is_of_node
