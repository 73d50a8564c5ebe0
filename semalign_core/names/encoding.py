"""Which characters a multilingual encoder aligns with a name, after SimAlign (Jalili Sabet et al. 2020)."""

from collections.abc import Sequence

import numpy as np

from semalign_core.names.mentions import Mention
from semalign_core.names.sound import Floats
from semalign_core.text.encoder import token_vectors

_SHARPNESS = 25
_DEPTH = 2 / 3  # layer 8 of 12 aligns best


def aligned_characters(mentions: Sequence[Mention], encoder: str) -> list[Floats]:
    """Give three beliefs from 0 to 1 for each character.

    They are that it looks to the name, that the name looks to it, and how near it is to the name beside the nearest.
    """
    english = token_vectors(encoder, [mention.en for mention in mentions], _DEPTH)
    chinese = token_vectors(encoder, [mention.folded for mention in mentions], _DEPTH)
    found = []
    for mention, (en_spans, en_vectors), (zh_spans, zh_vectors) in zip(mentions, english, chinese, strict=True):
        beliefs = np.zeros((len(mention.zh), 3), np.float32)
        start, end = mention.place or (0, 0)
        in_name = np.array([first < end and start < last for first, last in en_spans], bool)
        if in_name.any() and zh_spans:
            similarity = en_vectors @ zh_vectors.T
            odds = np.exp(_SHARPNESS * (similarity - 1))
            to_name = odds[in_name].sum(0) / odds.sum(0)
            from_name = (odds / odds.max(1, keepdims=True))[in_name].max(0)
            nearness = similarity[in_name].max(0) - similarity.mean()
            nearness = np.maximum(nearness, 0) / max(nearness.max(), 1e-3)
            for (first, last), *values in zip(zh_spans, to_name, from_name, nearness, strict=True):
                beliefs[first:last] = values
        found.append(beliefs)
    return found
