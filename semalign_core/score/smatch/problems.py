"""Many pairs of graphs as flat arrays, so that numpy works on all of them at once.

A cell stands for mapping one predicted variable to one gold variable; a pair's cells form a matrix, row by row. A cell
earns its `gain` by itself, from concepts and attributes. An edge pair is a predicted and a gold relation with one role,
and earns 1 if the cells of both its ends are chosen.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, count
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from semalign_core.model import Triples

Array = np.ndarray
_LOOP = 1 << 24  # added to a role's number; no batch has that many different texts


@dataclass
class Problems:
    rows: Array  # by pair
    columns: Array
    gain: Array  # by cell
    pair: Array  # by edge pair
    ends: Array  # two rows, by edge pair: the cell of the sources, and the cell of the targets
    rivals: Array  # as `ends`: edge pairs with one number share a relation and a cell, so at most one of them earns

    @cached_property
    def starts(self) -> Array:
        """Each pair's first cell."""
        return _starts(self.rows * self.columns)

    def only(self, wanted: Array) -> tuple["Problems", Array]:
        """Keep the pairs marked as wanted; also return which edge pairs were kept."""
        kept = wanted[self.pair]
        rows, columns, old_pair = self.rows[wanted], self.columns[wanted], self.pair[kept]
        pair = (wanted.cumsum() - 1)[old_pair]
        ends = self.ends.compress(kept, 1) + (_starts(rows * columns)[pair] - self.starts[old_pair])
        gain = self.gain[wanted.repeat(self.rows * self.columns)]
        return Problems(rows, columns, gain, pair, ends, self.rivals.compress(kept, 1)), kept


class _Side(NamedTuple):
    """One side's triples over all pairs. Variables are numbered across the batch."""

    sizes: Array
    pair_of: Array  # by variable
    local: Array  # by variable: its number within its graph
    unary_variable: Array
    unary_key: Array
    ends: Array  # two rows, by relation
    role: Array


def build(pred: Sequence[Triples], gold: Sequence[Triples], with_top: bool) -> Problems:
    """Return the problems for these pairs. `with_top` adds a triple that matches if the roots are mapped."""
    numbers: defaultdict[Hashable, int] = defaultdict(count(3).__next__, {":mod": 1, ":domain": 2})
    left, right = (_side(graphs, numbers.__getitem__, with_top) for graphs in (pred, gold))
    cell_count = left.sizes * right.sizes
    row_start = _starts(cell_count)[left.pair_of] + left.local * right.sizes[left.pair_of]

    def joined(left_variable: Array, left_key: Array, right_variable: Array, right_key: Array) -> tuple[Array, Array]:
        return _equal(left.pair_of[left_variable] << 40 | left_key, right.pair_of[right_variable] << 40 | right_key)

    ours, theirs = joined(left.unary_variable, left.unary_key, right.unary_variable, right.unary_key)
    cells = row_start[left.unary_variable[ours]] + right.local[right.unary_variable[theirs]]
    gain = np.bincount(cells, minlength=cell_count.sum()).astype(float)

    ours, theirs = joined(left.ends[0], left.role, right.ends[0], right.role)
    our_ends, their_ends = left.ends.take(ours, 1), right.ends.take(theirs, 1)
    # Group rivals by the relation on the side that has fewer with that role, which gives the tighter bound.
    our_widths, their_widths = right.sizes[left.pair_of[left.ends[0]]], left.sizes[right.pair_of[right.ends[0]]]
    by_ours = _starts(our_widths)[ours] + right.local[their_ends]
    by_theirs = our_widths.sum() + _starts(their_widths)[theirs] + left.local[our_ends]
    rivals = np.where(_siblings(left).take(ours, 1) <= _siblings(right).take(theirs, 1), by_ours, by_theirs)
    rivals[1] += our_widths.sum() + their_widths.sum()
    ends = row_start[our_ends] + right.local[their_ends]
    return Problems(left.sizes, right.sizes, gain, left.pair_of[our_ends[0]], ends, rivals)


def _side(graphs: Sequence[Triples], number: Callable[[Hashable], int], with_top: bool) -> _Side:
    def column(rows: list, index: int, is_text: bool = False) -> Array:  # type: ignore[type-arg]
        values = map(itemgetter(index), rows)
        return np.fromiter(map(number, values) if is_text else values, np.int64, len(rows))

    labels, attributes, relations = zip(*graphs, strict=True)
    sizes, attribute_counts, relation_counts = (
        np.fromiter(map(len, p), np.int64) for p in (labels, attributes, relations)
    )
    first, pair_of = _starts(sizes), np.repeat(np.arange(len(graphs)), sizes)
    rows = list(chain.from_iterable(relations))
    ends, role = np.stack([column(rows, 0), column(rows, 2)]) + np.repeat(first, relation_counts), column(rows, 1, True)
    is_domain = role == 2  # :domain is :mod inverted
    ends[:, is_domain], role[is_domain] = ends[::-1, is_domain], 1
    is_loop, facts = ends[0] == ends[1], list(chain.from_iterable(attributes))
    variable = np.concatenate([column(facts, 0) + np.repeat(first, attribute_counts), ends[0, is_loop]])
    key = _numbered_apart(np.concatenate([column(facts, 1, True), role[is_loop] + _LOOP]), variable)
    roots = first[sizes > 0] if with_top else first[:0]
    label_keys = np.fromiter(map(number, chain.from_iterable(labels)), np.int64, len(pair_of))
    ends, role = ends.compress(~is_loop, 1), role[~is_loop]
    everyone = np.arange(len(pair_of))
    return _Side(
        sizes,
        pair_of,
        everyone - first[pair_of],
        np.concatenate([everyone, variable, roots]),
        np.concatenate([label_keys, key, np.zeros_like(roots)]),
        ends,
        _numbered_apart(role, ends[0] << 13 | (ends[1] - first[pair_of[ends[0]]])),
    )


def _numbered_apart(keys: Array, owners: Array) -> Array:
    """Give the second of two equal triples another key, so that it matches only another second one."""
    combined = owners << 25 | keys
    ordered = np.sort(combined)
    if not (ordered[1:] == ordered[:-1]).any():
        return keys
    repeat = np.empty_like(keys)
    repeat[np.argsort(combined, kind="stable")] = np.arange(len(keys)) - np.searchsorted(ordered, ordered)
    numbered: Array = keys + (repeat << 25)
    return numbered


def _siblings(side: _Side) -> Array:
    """Count, for each end of each relation, the relations with its role at that end."""
    keys = (2 * side.ends + np.array([[0], [1]])) << 38 | side.role
    _, inverse, counts = np.unique(keys.ravel(), return_inverse=True, return_counts=True)
    siblings: Array = counts[inverse].reshape(keys.shape)
    return siblings


def _equal(left: Array, right: Array) -> tuple[Array, Array]:
    """List the indices of every pair of equal keys, in the order of the left ones."""
    order = right.argsort(kind="stable")
    ordered = right[order]
    low = ordered.searchsorted(left)
    counts = ordered.searchsorted(left, side="right") - low
    ours = np.repeat(np.arange(len(left)), counts)
    return ours, order[np.arange(len(ours)) + (low - _starts(counts))[ours]]


def _starts(counts: Array) -> Array:
    starts: Array = counts.cumsum() - counts
    return starts
