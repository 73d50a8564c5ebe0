"""Metrics for AMR, DRS, UMR, alignments and agreement, counted for each sentence and summed afterwards.

`tasks` is the way in for files. It has `pairing` match the records, `amr`, `drs`, `umr` or `alignments` count each
pair, and `report` lay out the figures. `smatch` is the exact solver.
"""

from semalign_core.score.agreement import (
    PAIR_HEADINGS,
    Agreement,
    Judgement,
    agree_on_links,
    agree_on_names,
    f1_text,
    judge_links,
    judge_names,
)
from semalign_core.score.alignments import Authority, comparable, count, reference_layers
from semalign_core.score.disputes import Option, Reopening, backers, overlay, pack_votes, reopen, split, unpack_votes
from semalign_core.score.graphs import TIME_LIMIT
from semalign_core.score.metrics import Counts, Credit, RunOptions, Scores, choose_metrics
from semalign_core.score.pairing import Disagreement, PairBy
from semalign_core.score.report import Report
from semalign_core.score.tasks import Task

__all__ = [
    "PAIR_HEADINGS",
    "TIME_LIMIT",
    "Agreement",
    "Authority",
    "Counts",
    "Credit",
    "Disagreement",
    "Judgement",
    "Option",
    "PairBy",
    "Reopening",
    "Report",
    "RunOptions",
    "Scores",
    "Task",
    "agree_on_links",
    "agree_on_names",
    "backers",
    "choose_metrics",
    "comparable",
    "count",
    "f1_text",
    "judge_links",
    "judge_names",
    "overlay",
    "pack_votes",
    "reference_layers",
    "reopen",
    "split",
    "unpack_votes",
]
