"""A simulated review: the reference decides each sentence in turn, and the aligner learns from every decision.

python -m benchmarks.learning_curve
"""

import random

from benchmarks.references import reference
from semalign_core.model.alignment import Kind
from semalign_core.model.record import Record
from semalign_core.score.alignments import count
from semalign_core.score.metrics import Counts
from tests.support import aligner_for, read_shared

ORDERS = 5


def curve(records: list[Record], language: str, steps: list[int]) -> list[float]:
    """Return span F1, after each number of decisions, on a third of the sentences that is never reviewed."""
    totals = [Counts()] * len(steps)
    for seed in range(ORDERS):
        shuffled = random.Random(seed).sample(records, len(records))
        unseen, queue = shuffled[: len(records) // 3], shuffled[len(records) // 3 :]
        aligner = aligner_for(language)
        aligner.observe(records)
        for step, (done, wanted) in enumerate(zip([0, *steps], steps, strict=False)):
            for record in queue[done:wanted]:
                shown, decided = aligner.align(record).alignments, record.layer().of_kind(Kind.SUBGRAPH)
                aligner.knowledge.corrections.add(aligner.corrections(record, shown, decided))
            for record in unseen:
                totals[step] += count("span", record.layer().alignments, aligner.align(record).alignments, record.graph)
    return [100 * total.f1 for total in totals]


def main() -> None:
    def labelled(name: str) -> list[Record]:
        return [record for record in read_shared(name) if isinstance(record, Record) and record.layers]

    for title, records, language, steps in (
        ("pt-reference, held out", reference("pt", held_out=True), "pt", [0, 10, 30, 65]),
        ("amrnews", labelled("amrnews.txt"), "pt", [0, 10, 30, 100, 300]),
        ("english_umr-0004", labelled("english_umr-0004.umr"), "en", [0, 10, 30, 90]),
        ("chinese_umr-0025", labelled("chinese_umr-0025.umr"), "zh", [0, 10, 30, 100, 300]),
    ):
        print(
            f"{title}:",
            ", ".join(f"{n}: {f1:.1f}" for n, f1 in zip(steps, curve(records, language, steps), strict=True)),
        )


if __name__ == "__main__":
    main()
