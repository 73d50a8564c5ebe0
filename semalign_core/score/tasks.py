"""Read and score files of one kind. The command line and the Score page both come through here."""

import gc
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from enum import StrEnum
from typing import Any

from semalign_core.errors import SemAlignError, blaming
from semalign_core.formats import amr_triples, corpus, drs_entries
from semalign_core.formats.decoding import normalise
from semalign_core.formats.sbn_layouts import looks_like_sbn
from semalign_core.score import alignments, amr, drs
from semalign_core.score.graphs import TIME_LIMIT
from semalign_core.score.report import Report


@contextmanager
def _without_garbage_collection() -> Iterator[None]:
    """Scoring makes millions of small objects and no cycles; looking for some takes a fifth of its time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


class Task(StrEnum):
    AMR = "amr"
    DRS = "drs"
    ALIGNMENTS = "alignments"

    @property
    def titles(self) -> dict[str, str]:
        """Each metric's name, with its title in tables."""
        if self is Task.ALIGNMENTS:
            return {name: name.capitalize() for name in alignments.METRICS}
        return {name: metric.title for name, metric in (amr if self is Task.AMR else drs).METRICS.items()}

    @_without_garbage_collection()
    def read(self, text: str, language: str = "") -> Sequence[Any]:
        if self is Task.ALIGNMENTS:
            return list(corpus.read(text, language))
        text = normalise(text)
        if self is Task.DRS:
            if text.lstrip().startswith(("(", "# ::")) and not looks_like_sbn(text):
                raise SemAlignError("This is PENMAN, not SBN; score it as AMR")
            return drs_entries.read_entries(text, language)
        if looks_like_sbn(text):
            raise SemAlignError("This is SBN, not PENMAN; score it as DRS")
        if text.lstrip().startswith(("<", "{")) or "sentence level graph" in text[:100_000]:
            text = "".join(corpus.write(corpus.read(text, language), corpus.Format.ISI))
        return amr_triples.read_entries(text)

    @_without_garbage_collection()
    def report(
        self,
        gold: Sequence[Any],
        systems: dict[str, Sequence[Any]],
        metrics: Sequence[str] = (),
        *,
        seconds: float = TIME_LIMIT,
        confidence: bool = False,
    ) -> Report:
        scores = {}
        for name, pred in systems.items():
            with blaming(name):
                if self is Task.ALIGNMENTS:
                    scores[name] = alignments.score_alignments(gold, pred, metrics)
                else:
                    scores[name] = (amr.score_amr if self is Task.AMR else drs.score_drs)(gold, pred, metrics, seconds)
        return Report(scores, self.titles, confidence)
