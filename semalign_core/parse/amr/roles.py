"""The third step: give each edge of the tree its role."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment

from semalign_core.parse.amr.choice import Choices, Chooser, Option, Templates
from semalign_core.parse.amr.heads import Pairs
from semalign_core.parse.amr.trees import ROOT

_PENALTY = 2.0
_MOST_ROLES = 60
_FALLBACK = ":mod"
_ONCE_A_HEAD = re.compile(r":(ARG\d|op1|domain|name|unit)(@\d+)?")
_ROLE = Templates("""
    class tag+side label form+side end h.class h.class+class+side h.tag+tag+side h.frame h.frame+side h.frame+class+side
    h.frame+marker+side h.label+label marker marker+class marker+h.class+class lead+class lead+h.class last+side
    label+marker label+h.class+side opener+tag opener+h.class+class+side helper+class h.helper+h.class+side
    h.class+class+side+distance h.class+class+side+marks h.class+class+side+touching h.class+class+side+inner
    h.class+side+marker+inner h.class+class+side+opposite h.class+class+before h.class+class+after
    h.class+class+side+h.lead class+side+h.persons class+is_leaf h.class+side+outer h.frame+side+inner
    form+h.persons+h.class end3+h.class paradigm+h.class+class+side class+side+marker+h.class+touching
    h.class+class+side+is_marked+marks h.frame+is_marked+side+class label+is_marked
""")
_WITH_CUE = Templates("cue cue+h.class+class cue+h.frame")
_WITH_CHILD = Templates("class+child")


def learn_roles(sentences: Sequence[Pairs]) -> Chooser:
    counts = Counter(role for pairs in sentences for role in pairs.analysis.roles if role)
    common, choices = dict(counts.most_common(_MOST_ROLES)), Choices()
    for pairs in sentences:
        for piece, role in enumerate(pairs.analysis.roles):
            if role in common:
                choices.add([_features(pairs, piece)], label=role)
    return choices.fit(_PENALTY)


def find_roles(pairs: Pairs, chooser: Chooser) -> list[str]:
    """Choose the roles of each head's children together, so that none has two `:ARG0`."""
    analysis = pairs.analysis
    roles = [""] * len(analysis.heads)
    for head in set(analysis.heads) - {ROOT}:
        children = analysis.children(head)
        chances = np.concatenate([chooser.chances([_features(pairs, child)]) for child in children])
        seats = [
            (column, role)
            for column, role in enumerate([*chooser.labels, _FALLBACK])
            for _ in range(1 if _ONCE_A_HEAD.fullmatch(role) else len(children))
        ]
        gains = np.pad(chances, ((0, 0), (0, 1)))[:, [column for column, _ in seats]]
        for row, seat in zip(*linear_sum_assignment(gains, maximize=True), strict=True):
            roles[children[row]] = seats[seat][1] or _FALLBACK
    return roles


def _features(pairs: Pairs, piece: int) -> Option:
    head, children = pairs.analysis.heads[piece], pairs.analysis.children(piece)
    siblings = [other for other in pairs.analysis.children(head) if other != piece]
    same_side = [other for other in siblings if (other < head) == (piece < head)]

    def classes(pieces: list[int]) -> str:
        return "/".join(sorted({pairs.classes[other] for other in pieces} & {"noun", "subject", "object", "verb"}))

    facts = pairs.facts(piece, head) | {
        "inner": classes([other for other in same_side if abs(other - head) < abs(piece - head)]),
        "outer": classes([other for other in same_side if abs(other - head) > abs(piece - head)]),
        "opposite": classes([other for other in siblings if other not in same_side]),
        "is_leaf": not children,
    }
    features = _ROLE(facts)
    for cue in dict.fromkeys(str(facts["cues"]).split(":")[1:]):
        features += _WITH_CUE(facts | {"cue": cue})
    for child in dict.fromkeys(pairs.own[child][fact] for child in children for fact in ("class", "label")):
        features += _WITH_CHILD(facts | {"child": child})
    return features
