"""Judge aligners by the parsers trained on their alignments, as Anchiêta and Pardo's Tables 2 and 3 do."""

import re
from collections.abc import Callable, Sequence

from semalign_core.align.comparison import DEFAULT, compare
from semalign_core.align.methods import Settings
from semalign_core.errors import SemAlignError, blaming
from semalign_core.formats import corpus
from semalign_core.parse.amr.training import train, trainable
from semalign_core.record import AnyRecord, Record
from semalign_core.score.report import Report
from semalign_core.score.tasks import Task


def split_by_id(
    records: Sequence[AnyRecord], test: range, unused: range = range(0)
) -> tuple[list[AnyRecord], list[AnyRecord]]:
    """Return the training and the test records, by the first number in each id. One without is for training."""
    numbers = [int(found[0]) if (found := re.search(r"\d{1,18}", record.id)) else -1 for record in records]
    numbered = list(zip(records, numbers, strict=True))
    return [r for r, n in numbered if n not in test and n not in unused], [r for r, n in numbered if n in test]


def compare_by_parsing(
    training: Sequence[AnyRecord],
    test: Sequence[AnyRecord],
    language: str,
    settings: Settings,
    on_progress: Callable[[int, int], None] = lambda *_: None,
) -> Report:
    """Train a parser for each aligner, and score each on `test`. The others are tested against the default aligner."""
    gold = [record for record in test if isinstance(record, Record)]
    if not gold or any(record.graph.is_drg for record in gold):
        raise SemAlignError("There is no readable AMR graph to test on")
    comparison, systems = compare(trainable(training, language), language, settings), {}
    for done, name in enumerate(sorted(comparison.layers, key=lambda name: name != DEFAULT)):
        on_progress(done, len(comparison.layers))
        with blaming(name):
            parser = train(list(zip(comparison.records, comparison.layers[name], strict=True)), language)
        systems[name] = _as_scored(parser.parse([record.sentence.text for record in gold]))
    return Task.AMR.report(_as_scored(gold), systems, confidence=True)


def count_repeats(training: Sequence[AnyRecord], test: Sequence[AnyRecord]) -> int:
    """Count the test sentences that are also in the training part."""
    seen = {record.sentence.text for record in training if isinstance(record, Record)}
    return sum(isinstance(record, Record) and record.sentence.text in seen for record in test)


def ranking(report: Report) -> list[list[str]]:
    """Give Table 2, the best Smatch first."""
    rows = [["Aligner"] + [title for name in ("Smatch", "SEMA") for title in (f"{name} P", "R", "F1", "95%", "p")]]
    for name, metrics in sorted(report.figures.items(), key=lambda item: -item[1]["smatch"]["f1"]):
        rows.append([name])
        for figures in (metrics["smatch"], metrics["sema"]):
            rows[-1] += [f"{100 * figures[share]:.1f}" for share in ("precision", "recall", "f1")]
            rows[-1] += [f"{100 * figures['f1_low']:.1f}–{100 * figures['f1_high']:.1f}"]
            rows[-1] += [f"{figures['p_value']:.3f}" if "p_value" in figures else ""]
    return rows


def fine_grained(report: Report) -> list[list[str]]:
    """Give Table 3."""
    return [["F1", *(name.partition(" (")[0] for name in report.systems)], *report.f1_rows()]


def _as_scored(records: Sequence[AnyRecord]) -> Sequence[object]:
    """Go through the text of a file, so that the figures equal those of `semalign score amr`."""
    return Task.AMR.read("".join(corpus.write(records)))
