"""Answer a query."""

import numpy as np

from semalign_core.alignment import Kind
from semalign_core.explore.columns import Ints, Mask, matching, spread
from semalign_core.explore.hits import Hits, no_rows
from semalign_core.explore.index import LINK_CODE, Index, fold
from semalign_core.explore.patterns import Budget, edges_labelled, match, nodes_labelled
from semalign_core.explore.query import Lookup, Pairing, Pattern, Role, Term, Text, Thing, Unaligned, read_query
from semalign_core.explore.words import find_words, has_han
from semalign_core.graph import NodeKind


def search(index: Index, query: str) -> Hits:
    """Find the sentences that satisfy every term of the query; an empty one finds all."""
    terms, budget = read_query(query), Budget(index)
    is_hit = np.ones(len(index), bool)
    nodes, tokens = np.zeros(len(index.nodes), bool), np.zeros(len(index.tokens), bool)
    for term in terms:
        found = _find(index, term, budget)
        is_hit &= index.sentences.marking(found.sentences)
        nodes[found.nodes], tokens[found.tokens] = True, True
        if not is_hit.any():
            break
    return Hits(index, np.flatnonzero(nodes), np.flatnonzero(tokens), np.flatnonzero(is_hit))


def _find(index: Index, term: Term, budget: Budget) -> Hits:
    match term:
        case Pairing(thing, words):
            return _paired(index, thing, words, budget)
        case Unaligned(thing):
            is_free = index.nodes.marking(_nodes(index, thing, budget)) & (index.alignable | isinstance(thing, Role))
            is_free[index.linked_nodes[1][_counts_for(index, thing)]] = False
            tokens = _tokens(index, thing)
            return Hits(index, np.flatnonzero(is_free), tokens[index.link_of_tokens(*Kind)[tokens] < 0])
        case Pattern():
            return Hits(index, np.concatenate(match(index, term, budget)))
        case Lookup("id", text):
            accepts = text.test()
            is_named = index.sentences.where("label", lambda label: accepts(fold(label)) or _shares_id(label, text))
            return Hits(index, within=np.flatnonzero(is_named))
        case _:
            return Hits(index, _nodes(index, term, budget), _tokens(index, term))


def _nodes(index: Index, thing: Thing, budget: Budget) -> Ints:
    if isinstance(thing, Pattern):
        return match(index, thing, budget)[thing.focus]
    if isinstance(thing, Role):  # `:ARG0` finds the role either way round, and `:ARG0-of` only as written
        return np.flatnonzero(edges_labelled(index, thing.text) & (index.nodes["is_inverse"] | (not thing.is_inverse)))
    found = np.zeros(len(index.nodes), bool)
    if thing.field in ("", "concept"):
        found |= nodes_labelled(index, thing.text)
    if thing.field in ("", "name"):
        found |= _named(index, thing.text)
    return np.flatnonzero(found)


def _tokens(index: Index, thing: Thing) -> Ints:
    if isinstance(thing, Lookup) and thing.field in ("", "word"):
        return spread(*find_words(index, thing.text))[1]
    return no_rows()


def _named(index: Index, text: Text) -> Mask:
    """Match a whole name or, unless the text is exact, a word of it. Chinese has no spaces, so any part will do."""
    if has_han(text.value):
        choices = [choice.replace(" ", "") for choice in text.choices]
        joined = Text(choices[0], True) if text.is_exact else Text("|".join(f"*{choice}*" for choice in choices))
        spells = joined.test()
        return index.nodes.where("name", lambda name: spells(name.replace(" ", "")))
    accepts = text.test()
    return index.nodes.where(
        "name", lambda name: name and (accepts(name) or (not text.is_exact and any(map(accepts, name.split()))))
    )


def _shares_id(label: str, text: Text) -> bool:
    """A label may join several ids with `;`, and ends in `~2` where an id is repeated."""
    return (";" in label or "~" in label) and text.value in fold(label).partition("~")[0].split(";")


def _paired(index: Index, thing: Thing, words: Text, budget: Budget) -> Hits:
    links, nodes = index.linked_nodes
    is_wanted = index.nodes.marking(_nodes(index, thing, budget))[nodes] & _counts_for(index, thing)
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
    shown = no_rows() if isinstance(thing, Role) else nodes[paired[links]]
    return Hits(index, shown, tokens[paired[token_links]])


def _counts_for(index: Index, thing: Thing) -> Mask:
    """Mark the entries of `linked_nodes` that align such a thing. A role's include its constant's and its mention's."""
    links, nodes = index.linked_nodes
    kinds = index.links["kind"][links]
    is_of_node: Mask = (kinds == LINK_CODE[Kind.SUBGRAPH]) | (kinds == LINK_CODE[Kind.IMPLICIT])
    return ~is_of_node | index.is_kind(NodeKind.CONSTANT)[nodes] if isinstance(thing, Role) else is_of_node
