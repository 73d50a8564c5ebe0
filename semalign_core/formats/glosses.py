"""The interlinear lines of a UMR sentence: each word's morphemes and glosses, and the translations."""

import re
from typing import NamedTuple

from semalign_core.model import Record

_BOUNDARIES = ("-", "=")


class Interlinear(NamedTuple):
    """The lines that have a cell for each word, and those about the whole sentence, each under its name in the file."""

    tiers: dict[str, list[str]]
    free_lines: dict[str, str]

    def cells(self, word: int, *, of_morphemes: bool) -> list[str]:
        """Return a word's cells in the tier of its morphemes, or else in those that gloss or classify it."""
        return [cells[word] for name, cells in self.tiers.items() if (name.lower() == "morphemes") == of_morphemes]


def interlinear(record: Record) -> Interlinear:
    """Return a record's interlinear lines. One that cannot be cut into a cell for each word is kept whole."""
    found, count = Interlinear({}, {}), len(record.sentence.words)
    sizes: list[int] = []  # how many morphemes each word has
    for line in record.umr.glosses.splitlines() if record.umr else ():
        name, _, text = (part.strip() for part in line.partition(":"))
        if not text:
            continue
        cuts = [] if re.search("translation|sentence", name, re.I) else _cuts(text, sizes)
        if cells := next((cut for cut in cuts if len(cut) == count), None):
            found.tiers[name] = cells
            sizes = sizes or [len(cell.split()) for cell in cells]
        else:
            found.free_lines[name] = " ".join(text.split())
    return found


def _cuts(text: str, sizes: list[int]) -> list[list[str]]:
    """Return the ways to cut a line into words: at wide gaps, between bound morphemes, and as an earlier line is."""
    parts = text.split()
    bound: list[str] = []
    for part in parts:
        if bound and (part.startswith(_BOUNDARIES) or bound[-1].endswith(_BOUNDARIES)):
            bound[-1] += f" {part}"
        else:
            bound.append(part)
    rest = iter(parts)
    counted = [" ".join(next(rest) for _ in range(size)) for size in sizes] if sum(sizes) == len(parts) else []
    return [re.split(r"\s*\t\s*|\s{2,}", text), counted, bound, parts]
