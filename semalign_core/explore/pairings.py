"""The words that a concept is aligned to, and the reverse."""

from typing import NamedTuple

import numpy as np

from semalign_core.alignment import Kind
from semalign_core.explore.columns import Ints, Mask, Table, grouped, spread
from semalign_core.explore.hits import Hits
from semalign_core.explore.index import LINK_CODE, Index, fold
from semalign_core.explore.query import Text
from semalign_core.explore.words import find_words

UNALIGNED = "unaligned"
_NOTES = {Kind.SUBGRAPH: "", Kind.IMPLICIT: "hidden subject", Kind.RELATION: "relation", Kind.REENTRANCY: "re-entrancy"}


class Partner(NamedTuple):
    """What something is aligned to, and how often. `note` names a kind of link, or says that there is none."""

    text: str
    note: str
    times: int
    share: float
    hits: Hits


def words_of(index: Index, concept: str) -> list[Partner]:
    """Count the words of a concept's nodes, the commonest first. A constant is named with its role: `:polarity -`.

    Where no concept is spelt just so, the text is read as in a query, and finds all senses.
    """
    accepts = Text(fold(concept.strip())).test(any_sense=True)
    is_named = index.nodes.where("title", concept.__eq__) & index.alignable
    if not is_named.any():
        is_named = index.nodes.where("title", lambda title: accepts(fold(title))) & index.alignable
    nodes = np.flatnonzero(is_named)
    groups = _by_link(index, index.link_of_nodes(Kind.SUBGRAPH, Kind.IMPLICIT)[nodes], "phrase")
    return [Partner(text, note, len(at), len(at) / len(nodes), Hits(index, nodes[at])) for text, note, at in groups]


def concepts_of(index: Index, words: str) -> list[Partner]:
    """Count the fragments that a word or a phrase, spelt just so, is aligned to. A phrase goes by its first link."""
    starts, lengths = find_words(index, Text(" ".join(fold(words).split()), is_exact="*" not in words))
    link_of = index.link_of_tokens(Kind.SUBGRAPH, Kind.RELATION, Kind.REENTRANCY, Kind.IMPLICIT)
    links = np.full(len(starts), -1)
    for offset in range(lengths.max(initial=0)):
        is_open = (links < 0) & (offset < lengths)
        links[is_open] = link_of[starts[is_open] + offset]
    return [
        Partner(text, note, len(at), len(at) / len(starts), Hits(index, tokens=spread(starts[at], lengths[at])[1]))
        for text, note, at in _by_link(index, links, "fragment")
    ]


def commonest_concepts(index: Index, most: int) -> list[str]:
    return _commonest(index.nodes, "title", index.alignable, most)


def commonest_words(index: Index, most: int) -> list[str]:
    return _commonest(index.tokens, "word", is_word(index), most)


def is_word(index: Index) -> Mask:
    """Mark the tokens that are not punctuation."""
    return index.tokens.where("word", lambda word: any(map(str.isalnum, word)))


def _commonest(table: Table, column: str, rows: Mask, most: int) -> list[str]:
    counts = np.bincount(table[column][rows])
    return [table.texts[column][code] for code in np.argsort(-counts, kind="stable")[:most] if counts[code]]


def _by_link(index: Index, links: Ints, column: str) -> list[tuple[str, str, Ints]]:
    """Group places by the text and the kind of their links."""
    keys = np.append(index.links[column].astype(int) * len(Kind) + index.links["kind"], -1)[links]
    notes = {LINK_CODE[kind]: note for kind, note in _NOTES.items()}
    texts = index.links.texts[column]
    return [
        ("", UNALIGNED, places) if key < 0 else (texts[key // len(Kind)], notes[key % len(Kind)], places)
        for key, places in grouped(keys)
    ]
