"""All that a parser takes from its training sentences by counting."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from typing import NamedTuple, Self, TypeVar

from semalign_core.formats.sbn.drs import can_be_written
from semalign_core.parse.drs.copy_candidates import Counts, Seen
from semalign_core.parse.drs.grammar import MAX_CONSTANTS, Line, Pattern
from semalign_core.parse.drs.phrases import Phrases

UNKNOWN, END = 0, 1  # places in the lists; only the heads have an END
_ALWAYS = 200  # this many of the commonest are listed however rare they are, so that a small corpus has a vocabulary
_Item = TypeVar("_Item")


class TrainingSentence(NamedTuple):
    """A sentence with its DRS."""

    phrases: Phrases
    lines: list[Line]
    is_silver: bool = False

    def lemmas(self) -> Seen:
        return self._seen(line.head for line in self.lines if line.sense)

    def values(self) -> Seen:
        return self._seen(value for line in self.lines for _, value in line.values if can_be_written(value))

    def synsets(self) -> Seen:
        return Seen(frozenset(), {f"{line.head}.{line.sense}" for line in self.lines if line.sense}, self.is_silver)

    def _seen(self, targets: Iterable[str]) -> Seen:
        return Seen(set(self.phrases.keys.values()), set(targets), self.is_silver)


@dataclass(frozen=True)
class Vocabulary:
    """The lists hold what the network has weights for. Rarer lemmas and constants can only be copied."""

    words: list[str]
    heads: list[str]
    senses: list[str]
    synsets: list[str]
    patterns: list[Pattern]
    roles: list[str]
    values: list[str]
    lemma_counts: Counts
    synset_counts: Counts
    value_counts: Counts

    @classmethod
    def of(cls, training_set: Sequence[TrainingSentence]) -> Self:
        lines = [line for sentence in training_set for line in sentence.lines]
        uncopied = (v for sentence in training_set for v in sentence.values().targets if v not in sentence.phrases.text)
        # A word of a few sentences is left unknown, or the network would never meet an unknown one.
        words = Counter(word.form for sentence in training_set for word in sentence.phrases.words)
        heads = _common((line.head for line in lines), 5, "entity")
        listed = set(heads)
        synsets = (f"{line.head}.{line.sense}" for line in lines if line.sense and line.head in listed)
        return cls(
            ["", *sorted(word for word, count in words.items() if count >= 8)],
            ["", "", *heads],
            _common((line.sense for line in lines if line.sense), 1, "n.01"),
            _common(synsets, 2, ""),
            _common((line.pattern for line in lines if len(line.pattern) <= MAX_CONSTANTS), 2, ()),
            ["", *sorted({role for line in lines for role, _ in (*line.constants, *line.edges)})],
            ["", *_common(uncopied, 3, "?")],
            *(
                Counts.of(map(seen, training_set))
                for seen in (TrainingSentence.lemmas, TrainingSentence.synsets, TrainingSentence.values)
            ),
        )

    def to_json(self) -> str:
        return json.dumps(asdict(self), ensure_ascii=False, sort_keys=True)

    @classmethod
    def from_json(cls, text: str) -> Self:
        fields = json.loads(text)
        fields["patterns"] = [tuple(map(tuple, pattern)) for pattern in fields["patterns"]]
        fields |= {name: Counts(**value) for name, value in fields.items() if name.endswith("_counts")}
        return cls(**fields)


def _common(items: Iterable[_Item], least: int, first: _Item) -> list[_Item]:
    ranked = sorted(Counter(items).items(), key=lambda counted: (-counted[1], counted[0]))
    kept = [item for rank, (item, count) in enumerate(ranked) if count >= least or rank < _ALWAYS]
    return list(dict.fromkeys([first, *kept]))
