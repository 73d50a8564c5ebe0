"""What one item's state adds to its annotator's tally."""

from collections import Counter
from typing import NamedTuple

from semalign_core.formats.drs_entries import read_entry
from semalign_core.record import Record
from semalign_core.score.alignments import count
from semalign_core.score.counts import Counts
from semalign_core.score.drs import score_drs
from semalign_core.store.items import Links, Status
from semalign_core.store.names import rows as name_rows

FAULT = "fault:"


class Judged(NamedTuple):
    record: Record
    status: Status
    links: Links
    proposal: Links


def count_all(judged: list[Judged]) -> list[Counter[str]]:
    """Count each item's status, and score its proposal if someone has looked at it and made it gold."""
    tallies = [Counter({str(item.status): 1}) for item in judged]
    names = []
    for item, tally in zip(judged, tallies, strict=True):
        if item.status not in (Status.ACCEPTED, Status.CHANGED):
            continue
        if name_rows.is_row(item.record):
            names.append((item, tally))
            _add(tally, "name", Counts.of(set(item.links), set(item.proposal)))
            tally.update(FAULT + name.fault for name in name_rows.corrections(item.record, item.links, item.proposal))
        else:
            for metric in ("span", "link"):
                _add(tally, metric, count(metric, item.links, item.proposal, item.record.graph))
    if names:
        gold = [read_entry(name_rows.chinese_drs(item.record, item.links, mend=True)) for item, _ in names]
        proposed = [read_entry(name_rows.chinese_drs(item.record, item.proposal)) for item, _ in names]
        for (_, tally), counts in zip(names, score_drs(gold, proposed, ["smatch2"]).counts["smatch2"], strict=True):
            _add(tally, "smatch2", counts)
    return tallies


def _add(tally: Counter[str], metric: str, counts: Counts) -> None:
    tally.update({f"{metric}_{side}": number for side, number in counts._asdict().items()})
