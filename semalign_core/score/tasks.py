"""Read and score files of one kind. The command line and the Score page both come through here."""

from collections.abc import Iterator, Mapping, Sequence
from enum import StrEnum
from typing import Any

from semalign_core.errors import blaming
from semalign_core.formats import Text, corpus
from semalign_core.score import alignments, amr, drs, umr
from semalign_core.score.graph_files import Notation, Rules, score_systems
from semalign_core.score.graphs import TIME_LIMIT
from semalign_core.score.metrics import DEFAULT_RUN, RunOptions, without_garbage_collection
from semalign_core.score.pairing import PairBy
from semalign_core.score.report import Report


class Task(StrEnum):
    AMR = "amr"
    DRS = "drs"
    UMR = "umr"
    ALIGNMENTS = "alignments"

    @property
    def titles(self) -> dict[str, str]:
        """Each metric's name, with its title in tables."""
        if self is Task.ALIGNMENTS:
            return {name: name.capitalize() for name in alignments.METRICS}
        if self is Task.UMR:
            return umr.TITLES
        return {name: metric.title for name, metric in self._notation.metrics.items()}

    def cut(self, text: Text, language: str = "") -> Iterator[Any]:
        """Cut a file into entries, which `report` reads a batch at a time."""
        return corpus.split(text, language) if self._reads_records else self._notation.cut(text, language)

    @without_garbage_collection()
    def read(self, text: Text, language: str = "") -> Sequence[Any]:
        if self._reads_records:
            return list(corpus.read(text, language))
        return list(map(self._notation.read, self.cut(text, language)))

    def report(
        self,
        gold: Sequence[Any],
        systems: Mapping[str, Sequence[Any]],
        metrics: Sequence[str] = (),
        *,
        seconds: float = TIME_LIMIT,
        pair_by: PairBy | None = None,
        needs_readable: bool = False,
        confidence: bool = False,
        run: RunOptions = DEFAULT_RUN,
    ) -> Report:
        """Score each system. With `needs_readable`, one that has no readable record is an error."""
        if confidence or len(systems) > 1:  # resampling needs every pair
            run = run._replace(keeps_pairs=True)
        rules = Rules(seconds, pair_by, needs_readable)
        if self is Task.UMR:
            return Report(umr.score_systems(gold, systems, metrics, rules, run), self.titles, confidence)
        if self is not Task.ALIGNMENTS:
            return Report(score_systems(self._notation, gold, systems, metrics, rules, run), self.titles, confidence)
        scores = {}
        for name, pred in systems.items():
            with blaming(name):
                scores[name] = alignments.score_alignments(gold, pred, metrics, run, name, needs_readable)
        return Report(scores, self.titles, confidence)

    @property
    def _reads_records(self) -> bool:
        """Whether it needs whole records, and not only their graphs."""
        return self in (Task.UMR, Task.ALIGNMENTS)

    @property
    def _notation(self) -> Notation:
        return amr.Amr() if self is Task.AMR else drs.Sbn()
