"""What an import, or the undoing of one, has changed."""

import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Self

from semalign_core.project.corpora import Corpus
from semalign_core.wording import counted

_MOST_NAMED = 5
_NAMED = ("flagged", "gold_again", "overruled", "not_gold", "left")  # what someone should look at


@dataclass
class Tally:
    """How many records met each fate, and the ids of the first few that need a look."""

    counts: Counter[str] = field(default_factory=Counter)
    labels: dict[str, list[str]] = field(default_factory=dict)

    def add(self, fates: Iterable[str], label: str) -> None:
        for fate in fates:
            self.counts[fate] += 1
            if fate in _NAMED and self.counts[fate] <= _MOST_NAMED:
                self.labels.setdefault(fate, []).append(label[:60])

    def name(self, fate: str) -> str:
        """Return the ids in brackets."""
        labels = self.labels.get(fate, [])
        return f"({', '.join([*labels, *['…'] * (self.counts[fate] > len(labels))])})"

    def to_text(self) -> str:
        return json.dumps([self.counts, self.labels], ensure_ascii=False)

    @classmethod
    def from_text(cls, text: str) -> Self:
        counts, labels = json.loads(text)
        return cls(Counter(counts), labels)


@dataclass(frozen=True)
class Imported:
    """What an import did. Each record of the file is `added`, `unchanged`, `replaced` or `kept`.

    A stored record is `kept` where it has a repair that the file lacks, or the file's is broken.
    """

    corpus: Corpus
    tally: Tally

    @property
    def added(self) -> int:
        return self.tally.counts["added"]

    @property
    def unchanged(self) -> int:
        return self.tally.counts["unchanged"]

    @property
    def replaced(self) -> int:
        return self.tally.counts["replaced"]

    @property
    def kept(self) -> int:
        return self.tally.counts["kept"]

    @property
    def overruled(self) -> int:
        return self.tally.counts["overruled"]

    @property
    def can_undo(self) -> bool:
        """Whether it changed anything."""
        return bool(self.tally.counts["first"] or self.tally.counts["changed"])

    def describe(self) -> str:
        total, name = self.added + self.unchanged + self.replaced + self.kept, self.tally.name
        parts = [f"{counted(total, 'record')} read into {self.corpus.name}"]
        if not self.tally.counts["first"]:
            parts.append(f"{self.added:,} new, {self.unchanged:,} already there, {self.replaced:,} replaced")
        links = self.corpus.kind.links_word
        repairs = "repair" if self.overruled == 1 else "repairs"
        remarks = {
            "kept": "kept as stored, being repaired here or broken in the file",
            "renamed": "matched by sentence under another id",
            "relinked": f"with other {links} from the file, the earlier record being kept as a version",
            "links_kept": f"with the {links} of an earlier file kept",
            "proposed": "with a new proposal",
            "not_gold": f"no longer marked gold, since the earlier file's links could not follow {name('not_gold')}",
            "flagged": f"flagged, since links could not follow {name('flagged')}",
            "gold_again": f"gold again, since the flagged links fit once more {name('gold_again')}",
            "overruled": f"{repairs} overruled by the file and listed under problems {name('overruled')}",
            "unreadable": "unreadable and kept unchanged",
        }
        parts += [f"{count:,} {remark}" for fate, remark in remarks.items() if (count := self.tally.counts[fate])]
        return "; ".join(parts)


def describe_proposed(corpus: Corpus, tally: Tally) -> str:
    return f"{corpus.name} has new proposals, which differ for {counted(tally.counts['proposed'], 'record')}"


def describe_undone(corpus: Corpus, tally: Tally) -> str:
    counts = tally.counts
    parts = [
        f"Undone in {corpus.name}: {counted(counts['removed'], 'record')} taken out, {counts['restored']:,} put back"
    ]
    if left := counts["left"]:
        state = "as it is" if left == 1 else "as they are"
        parts.append(f"{left:,} left {state}, having been decided on or repaired since {tally.name('left')}")
    if counts["flagged"]:
        parts.append(f"{counts['flagged']:,} still flagged {tally.name('flagged')}")
    return "; ".join(parts)
