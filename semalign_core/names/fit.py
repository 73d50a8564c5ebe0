"""Fit the weights of the span features to names whose right spellings are known."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, hstack

from semalign_core import logit
from semalign_core.names.contexts import NameContext
from semalign_core.names.model import SIGNS
from semalign_core.names.sorts import Sort, sort_of
from semalign_core.names.spans import Spans

_L2_PENALTY = 1.5
_SORT_SCALE = 0.5  # under 1, so that the sorts share a weight unless the data set them apart
_ROUNDS, _RIVALS = 4, 12


class Examples(NamedTuple):
    """The features of every span of some names, which spans are right, and each span's name and its sort."""

    names: list[str]
    values: NDArray[np.float32]
    is_right: NDArray[np.bool_]
    owner: NDArray[np.intp]
    sorts: NDArray[np.intp]


def examples(contexts: Sequence[NameContext], spans: Spans, right: Sequence[Sequence[str]]) -> Examples:
    """Return the spans' features, and which are right. A name with no accepted spelling in `right` is absent."""
    columns = dict(spans.features())
    places = zip(spans.owner, *spans.offsets(np.arange(len(spans.owner))), strict=True)
    is_right = np.array([contexts[owner].zh[start:end] in (right[owner] or [""]) for owner, start, end in places])
    sorts = np.array([[*Sort].index(sort_of(context)) for context in contexts])[spans.owner]
    return Examples([*columns], np.stack([*columns.values()], 1, dtype=np.float32), is_right, spans.owner, sorts)


def fit(all_examples: Iterable[Examples]) -> dict[str, list[float]]:
    """Return each feature's weight for each sort of name, such that the right spans have the most probability.

    A name with no right span is passed over. Most spans are far too poor to matter, so each round of the fit adds only
    those that the last round ranked highest.
    """
    listed = list(all_examples)
    names = listed[0].names
    kept = [each.is_right | (np.arange(len(each.owner)) % 20 == 0) for each in listed]
    for _ in range(_ROUNDS):
        batches = [_choices(each, rows) for each, rows in zip(listed, kept, strict=True)]
        fitted = logit.fit(batches, np.zeros((len(names) * (len(Sort) + 1), 1), np.float32), _L2_PENALTY, maxiter=120)
        shared, *own = fitted.reshape(-1, len(names))
        weights = (shared + _SORT_SCALE * np.array(own)).T
        kept = [rows | _is_rival(each, weights) for each, rows in zip(listed, kept, strict=True)]
    return dict(zip(names, weights.astype(float).round(2).tolist(), strict=True))


def fit_risk(signs: Sequence[Sequence[float]], is_wrong: Sequence[bool]) -> dict[str, float]:
    """Return the weights of a logistic regression of errors on their signs."""
    options = np.stack([signs, np.zeros_like(signs)], 1).reshape(-1, len(SIGNS))
    is_right = np.stack([is_wrong, np.logical_not(is_wrong)], 1).reshape(-1, 1)
    weights = logit.fit([logit.Choices(options, np.full(len(signs), 2), is_right)], np.zeros((len(SIGNS), 1)), 1)
    return dict(zip(SIGNS, weights[:, 0].round(2).tolist(), strict=True))


def _choices(found: Examples, rows: NDArray[np.bool_]) -> logit.Choices:
    """Return the choices among some spans. Their features are there twice: for all names, and for their own sort."""
    values, sizes = csr_array(found.values[rows]), np.bincount(found.owner[rows])
    own = values.multiply(_SORT_SCALE)
    by_sort = [own.multiply((found.sorts[rows] == sort)[:, None]) for sort in range(len(Sort))]
    features = hstack([values, *by_sort], "csr", np.float32)
    features.eliminate_zeros()
    return logit.Choices(features, sizes[sizes > 0], found.is_right[rows, None])


def _is_rival(found: Examples, weights: NDArray[np.float32]) -> NDArray[np.bool_]:
    """Return whether each span is among its name's best."""
    scores = (found.values @ weights)[np.arange(len(found.sorts)), found.sorts]
    order, is_rival = np.lexsort((-scores, found.owner)), np.zeros(len(scores), bool)
    is_rival[order] = np.arange(len(order)) - np.searchsorted(found.owner, found.owner) < _RIVALS
    return is_rival
