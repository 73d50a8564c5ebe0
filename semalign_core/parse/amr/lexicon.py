"""Which fragments each word and phrase has stood for, and how often."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

from semalign_core.parse.amr.examples import Analysis
from semalign_core.parse.amr.fragments import Fragment, Part, is_frame, without_sense
from semalign_core.parse.amr.words import Word

LONGEST_PHRASE = 5
KEYS = ("form", "lemma", "verb", "stem")


def keys_of(words: Sequence[Word]) -> Iterator[tuple[str, str]]:
    """Yield the ways to look a span up, each with its key."""
    if len(words) > 1:
        yield "phrase", "phrase " + " ".join(word.form for word in words)
    else:
        yield from ((way, f"{way} {text}") for way in KEYS if (text := getattr(words[0], way)))


@dataclass(frozen=True)
class Lexicon:
    """Counts of the fragments that each word and phrase stood for. The empty fragment stands for nothing."""

    counts: dict[str, Counter[Fragment]]

    @classmethod
    def learn(cls, examples: Sequence[Analysis]) -> Self:
        counts: dict[str, Counter[Fragment]] = defaultdict(Counter)
        for example in examples:
            for start, end, fragment in example.pieces:
                for _, key in keys_of(example.words[start:end]):
                    counts[key][fragment] += 1
        openers = {key.split()[1] for key in counts if key.startswith("phrase ")}
        for example in examples:
            words, spans = example.words, {piece[:2] for piece in example.pieces}
            covered = {token for span in spans for token in range(*span)}
            for start, word in enumerate(words):
                for _, key in keys_of([word]) if start not in covered else ():
                    counts[key][()] += 1
                for end in (
                    range(start + 2, min(len(words), start + LONGEST_PHRASE) + 1) if word.form in openers else ()
                ):
                    [(_, key)] = keys_of(words[start:end])
                    if key in counts and (start, end) not in spans:
                        counts[key][()] += 1
        return cls(dict(counts))

    @cached_property
    def labels(self) -> Counter[str]:
        """Count the concepts and constants."""
        labels: Counter[str] = Counter()
        for key, fragments in self.counts.items():
            for fragment, count in fragments.items() if key.startswith(("form ", "phrase ")) else ():
                for part in fragment:
                    labels[part.label] += count
        return labels

    @cached_property
    def senses(self) -> dict[str, str]:
        """Give each frame's spelling its most frequent sense."""
        return {without_sense(label): label for label, _ in reversed(self.labels.most_common()) if is_frame(label)}

    def to_data(self) -> dict[str, Any]:
        return {key: list(fragments.items()) for key, fragments in self.counts.items()}

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> Self:
        return cls({key: Counter({read_fragment(f): int(n) for f, n in found}) for key, found in data.items()})


def read_fragment(data: list[Any]) -> Fragment:
    return tuple(Part(*part) for part in data)
