"""Which words went with which lemmas or constants in training. Counting learns at once what a network learns slowly."""

from collections import Counter
from collections.abc import Iterable, Set
from dataclasses import dataclass
from typing import NamedTuple, Self

_WORTH_OFFERING = 0.12
_WORTH_KEEPING = _WORTH_OFFERING / 1.5  # leaving one sentence out raises a strength by at most half


class Seen(NamedTuple):
    """What one training sentence adds to the counts."""

    keys: Set[str] = frozenset()
    targets: Set[str] = frozenset()
    is_silver: bool = False


@dataclass(frozen=True)
class Counts:
    """Numbers of sentences. Each question leaves out `own`, so that a training sentence looks like a new one."""

    sentences: int
    keys: dict[str, int]
    gold: dict[str, int]
    silver: dict[str, int]
    together: dict[str, dict[str, int]]

    @classmethod
    def of(cls, sentences: Iterable[Seen]) -> Self:
        sentences = list(sentences)
        keys, gold, silver = Counter[str](), Counter[str](), Counter[str]()
        together: dict[str, Counter[str]] = {}
        for seen in sentences:
            keys.update(seen.keys)
            (silver if seen.is_silver else gold).update(seen.targets)
            for key in seen.keys if seen.targets else ():
                together.setdefault(key, Counter()).update(seen.targets)
        counts = cls(len(sentences), dict(keys), dict(gold), dict(silver), {})
        for key, met in together.items():
            kept = {
                t: n for t, n in met.items() if counts._strength(n, keys[key], gold[t] + silver[t]) > _WORTH_KEEPING
            }
            if kept:
                counts.together[key] = kept
        return counts

    def of_key(self, key: str, own: Seen) -> int:
        return self.keys.get(key, 0) - (key in own.keys)

    def of_target(self, target: str, own: Seen) -> tuple[int, int]:
        """Count it in gold and in silver."""
        gold, silver, is_own = self.gold.get(target, 0), self.silver.get(target, 0), target in own.targets
        return (gold, silver - is_own) if own.is_silver else (gold - is_own, silver)

    def companions(self, key: str, own: Seen) -> dict[str, int]:
        """Give the targets that go with a word, the closest first, and how often each was seen with it."""
        found, key_count = [], self.of_key(key, own)
        for target, count in self.together.get(key, {}).items():
            if count := count - (key in own.keys and target in own.targets):
                found.append((-self._strength(count, key_count, sum(self.of_target(target, own))), target, count))
        return {target: count for strength, target, count in sorted(found) if -strength > _WORTH_OFFERING}

    def _strength(self, both: int, key: int, target: int) -> float:
        """How much likelier the word makes the target, marked down if the target mostly comes without it."""
        return float((both / (key + 1) - target / self.sentences) * (both / target) ** 0.25)
