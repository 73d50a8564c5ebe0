"""SemAlign's Python API. Everything in `semalign_core` and `semalign_ui` is internal, and may change."""

from semalign.aligners import train_aligner
from semalign.checks import check, load_frames
from semalign.corpora import align, dump, dumps, export, load, loads, search
from semalign.names import check_names, dump_names, load_pairs, project_names
from semalign.parsers import load_parser
from semalign.scores import score_alignments, score_amr, score_drs, score_umr
from semalign_core.align import Model
from semalign_core.errors import Problem, SemAlignError
from semalign_core.model import (
    Alignment,
    BadRecord,
    Graph,
    Kind,
    Layer,
    Pair,
    Projection,
    Record,
    Replacement,
    Sentence,
)
from semalign_core.parse import Parser
from semalign_core.score import Counts, Scores
from semalign_core.version import VERSION

__version__ = VERSION
__all__ = [
    "Alignment",
    "BadRecord",
    "Counts",
    "Graph",
    "Kind",
    "Layer",
    "Model",
    "Pair",
    "Parser",
    "Problem",
    "Projection",
    "Record",
    "Replacement",
    "Scores",
    "SemAlignError",
    "Sentence",
    "align",
    "check",
    "check_names",
    "dump",
    "dump_names",
    "dumps",
    "export",
    "load",
    "load_frames",
    "load_pairs",
    "load_parser",
    "loads",
    "project_names",
    "score_alignments",
    "score_amr",
    "score_drs",
    "score_umr",
    "search",
    "train_aligner",
]
