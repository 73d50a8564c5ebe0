"""Which strings keep turning up in the Chinese when a name is in the English."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from semalign_core.names.mentions import WORD
from semalign_core.text.chinese import fold, unsegmented

_MOST_SENTENCES = 40
_LONGEST = 14


class Companion(NamedTuple):
    """A string's ties to a name, leaving out the sentence in hand.

    `share` is of the name's sentences that have the string, and `loyalty` of the string's sentences that have the
    name. `whole` is the share of its uses in which it is not part of one and the same longer string.
    """

    text: str
    share: float
    loyalty: float
    whole: float


def companions(names: Iterable[str], corpus: Iterable[tuple[str, str]]) -> dict[str, list[Companion]]:
    """Count over distinct Chinese sentences, so that a repeated row is no evidence."""
    by_first_word: dict[str, dict[int, dict[tuple[str, ...], list[str]]]] = {}
    for name in set(names):
        if words := tuple(WORD.findall(name)):
            by_first_word.setdefault(words[0], {}).setdefault(len(words), {}).setdefault(words, []).append(name)
    sentences: dict[str, None] = {}
    with_name: dict[str, dict[str, None]] = {}
    for en, zh in corpus:
        sentences[folded := fold(unsegmented(zh))] = None
        found = WORD.findall(en)
        for at in [at for at, word in enumerate(found) if word in by_first_word]:
            for length, listed in by_first_word[found[at]].items():
                for name in listed.get(tuple(found[at : at + length]), ()):
                    with_name.setdefault(name, {})[folded] = None
    samples = {name: list(found)[:: len(found) // _MOST_SENTENCES + 1] for name, found in with_name.items()}
    shared = {name: _shared_strings(sample) for name, sample in samples.items() if len(sample) > 1}
    anywhere = _count({text for counts in shared.values() for text in counts}, sentences)
    return {
        name: list(_describe(counts, len(samples[name]), len(with_name[name]), anywhere))
        for name, counts in shared.items()
    }


def _shared_strings(sentences: list[str]) -> dict[str, int]:
    """Count the strings in at least two sentences and a tenth of them, growing only those that still are."""
    counts: dict[str, int] = {}
    least, starts = max(2, len(sentences) / 10), [list(range(len(sentence))) for sentence in sentences]
    for length in range(1, _LONGEST + 1):
        pieces = [[text[at : at + length] for at in kept] for text, kept in zip(sentences, starts, strict=True)]
        found = Counter(piece for listed in pieces for piece in set(listed) if len(piece) == length)
        common = {piece: count for piece, count in found.items() if count >= least}
        if not common:
            break
        counts |= common
        starts = [
            [at for at, piece in zip(kept, listed, strict=True) if piece in common]
            for kept, listed in zip(starts, pieces, strict=True)
        ]
    return counts


def _count(wanted: set[str], sentences: Iterable[str]) -> Counter[str]:
    """Every beginning of a wanted string is wanted too, so a search stops at the first miss."""
    counts: Counter[str] = Counter()
    for sentence in sentences if wanted else ():
        found = set(sentence) & wanted
        for start in range(len(sentence) - 1):
            end = start + 2
            while (piece := sentence[start:end]) in wanted and end <= len(sentence):
                found.add(piece)
                end += 1
        counts.update(found)
    return counts


def _describe(counts: dict[str, int], sampled: int, total: int, anywhere: Counter[str]) -> Iterable[Companion]:
    longer: dict[str, int] = {}
    for text, count in counts.items():
        for part in (text[1:], text[:-1]):
            longer[part] = max(longer.get(part, 0), count)
    for text, count in counts.items():
        loyalty = min((count * total / sampled - 1) / anywhere[text], 1)
        if loyalty > 0.02 and text[0].isalnum() and text[-1].isalnum():
            yield Companion(text, (count - 1) / sampled, loyalty, 1 - (longer.get(text, 1) - 1) / (count - 1))
