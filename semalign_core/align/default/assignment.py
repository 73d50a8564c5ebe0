"""Give each target at most one span, and each token to at most one target, for the highest total gain."""

from semalign_core.align.default.tokens import Span


def assign(gains: dict[int, dict[Span, float]]) -> dict[int, Span]:
    """Choose among spans with a positive gain. Where chosen spans overlap in part, the weaker gives way.

    >>> assign({0: {(0, 1): 3, (1, 2): 2}, 1: {(0, 1): 2}})
    {0: (1, 2), 1: (0, 1)}
    """
    gains = {target: dict(spans) for target, spans in gains.items() if spans}
    chosen = {target: max(spans, key=spans.__getitem__) for target, spans in gains.items()}
    if not _losers(chosen, gains):
        return chosen
    while True:
        chosen = _best_matching(gains)
        losers = _losers(chosen, gains)
        if not losers:
            return chosen
        for target in losers:
            del gains[target][chosen[target]]


def _losers(chosen: dict[int, Span], gains: dict[int, dict[Span, float]]) -> list[int]:
    taken: set[int] = set()
    losers = []
    for target in sorted(chosen, key=lambda target: -gains[target][chosen[target]]):
        tokens = range(*chosen[target])
        if taken.isdisjoint(tokens):
            taken.update(tokens)
        else:
            losers.append(target)
    return losers


def _best_matching(gains: dict[int, dict[Span, float]]) -> dict[int, Span]:
    import numpy as np
    from scipy.optimize import linear_sum_assignment

    targets = list(gains)
    spans = sorted({span for options in gains.values() for span in options})
    column = {span: index for index, span in enumerate(spans)}
    matrix = np.zeros((len(targets), len(spans)))
    for row, target in enumerate(targets):
        for span, gain in gains[target].items():
            matrix[row, column[span]] = gain
    rows, columns = linear_sum_assignment(matrix, maximize=True)
    pairs = zip(rows.tolist(), columns.tolist(), strict=True)
    return {targets[row]: spans[index] for row, index in pairs if spans[index] in gains[targets[row]]}
