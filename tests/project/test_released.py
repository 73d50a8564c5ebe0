"""Three projects that people made with 0.1.0 open whole. The counts and digests are those that 0.1.0 gives."""

import csv
import json
from hashlib import sha256
from pathlib import PurePath

import pytest

from semalign_core.formats.jsonl import write_alignments
from semalign_core.formats.table import unguarded
from semalign_core.model.decision import FINAL
from semalign_core.model.record import BadRecord
from semalign_core.project.backup import back_up, restore
from semalign_core.project.corpora import list_corpora
from semalign_core.project.exports import Export, What, is_team_work
from semalign_core.project.team.campaign import Campaign
from tests.support import SHARED, needs_data

TABLES = ("corpora", "items", "decisions", "states", "versions", "assignments", "accounts", "exercise_checks")
RELEASED = {
    "align": ((15, 5190, 68, 31, 20, 0, 0, 0), "be5c0a60124618fa"),
    "names": ((15, 3381, 1082, 465, 0, 0, 0, 0), "e22197b653f64269"),
    "team": ((5, 147, 158, 69, 1, 57, 7, 23), "a3f2c0053a6f57f4"),
}


def exported(store, corpus, annotator, what):
    """Give what an export says, apart from its layout and from proposals, which a better aligner may change."""
    if corpus.kind.tables:
        rows = csv.DictReader(Export(store, corpus, annotator).table("corpus", what, PurePath("names.csv")))
        return [[unguarded(row[name]) for name in ("en", "zh", "sbn_en", "sbn_zh", "decided_by")] for row in rows]
    return [
        r.source
        if isinstance(r, BadRecord)
        else [
            r.id,
            r.sentence.words,
            r.graph.text,
            r.header,
            [write_alignments(y.alignments) for y in r.layers if y.gold],
        ]
        for r in Export(store, corpus, annotator).records(what)
    ]


def digest(store):
    found = []
    for corpus in list_corpora(store) + list_corpora(store, removed=True):
        annotators = sorted(Campaign(store, corpus).progress_by_annotator()) + [FINAL] * is_team_work(store, corpus)
        found += [corpus.name, exported(store, corpus, "", What.CURRENT)]
        found += [[name, exported(store, corpus, name, What.GOLD)] for name in annotators]
    return sha256(json.dumps(found).encode()).hexdigest()[:16]


@needs_data
@pytest.mark.parametrize("name", RELEASED)
def test_a_project_of_the_first_release_opens_whole(store, tmp_path, name):
    (file := tmp_path / "project.semalign").write_bytes(
        (SHARED / "data" / "released" / f"{name}.semalign").read_bytes()
    )
    counts = restore(store, file)
    assert (tuple(counts[table] for table in TABLES), digest(store)) == RELEASED[name]
    assert +back_up(store, file) == +counts
