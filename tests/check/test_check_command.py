import json
import shutil
import warnings

import pytest

import semalign as api
from tests.lexicons import FRAMES, write_frames, write_wordnet
from tests.support import SHARED, needs_data

TEXT = """# ::id a
# ::snt Otters swim
(s / swim-77 :AGR0 (o / otter))

(s / swim-01 :ARG3 (o / otter))

# ::snt x
(a / b
"""


def test_the_command_lists_findings_as_text_and_as_json(semalign, tmp_path):
    (tmp_path / "a.amr").write_text(TEXT)
    shutil.make_archive(tmp_path / "packed", "zip", write_frames(tmp_path))
    done = semalign("check a.amr --frames packed.zip --json")
    found = [(one["id"], one["element"], one["rule"]) for one in json.loads(done.stdout)["findings"]]
    assert done.returncode == 0
    assert found == [
        ("a", "s", "unknown-sense"),
        ("a", "s :AGR0 o", "unknown-role"),
        ("2", "s :ARG3 o", "unknown-argument"),  # a parser's graph needs no sentence
        ("3", "", "unreadable"),
    ]
    done = semalign("check a.amr --strict --ignore unreadable")
    assert done.returncode == 1
    assert done.stdout.splitlines() == [
        "a.amr, line 1, id a: s :AGR0 o: AMR has no role :AGR0; write :ARG0 [unknown-role]",
        "1 finding in 1 of 3 records: 1 unknown-role",
    ]
    assert semalign("check a.amr --strict --ignore unreadable --ignore :AGR0").returncode == 0


def test_what_cannot_be_checked_is_refused_or_said(semalign, tmp_path):
    (tmp_path / "a.amr").write_text(TEXT)
    (tmp_path / "bad.amr").write_text("(a / b")
    (tmp_path / "empty").mkdir()
    write_wordnet(tmp_path)
    for command, code, said in [
        ("check bad.amr --ignore unreadable", 1, "No record can be read"),
        ("check a.amr --frames nowhere", 1, "nowhere: There is no such file"),
        ("check a.amr --frames empty", 1, "empty: It holds neither frames"),
        ("check a.amr --frames wordnet", 0, "these graphs need frames"),
    ]:
        done = semalign(command)
        assert (done.returncode, said in done.stderr) == (code, True), done.stderr


def test_a_project_keeps_lexicons(semalign, tmp_path, database):
    write_frames(tmp_path)
    assert "4 frames for corpora in Portuguese" in semalign("frames add frames --lang por").stderr
    assert semalign("frames list").stdout.split()[3:] == ["frames", "pt", "4"]
    assert [semalign("frames remove frames").returncode for _ in range(2)] == [0, 1]


def test_frames_are_read_as_they_are_published(tmp_path):
    (tmp_path / "old.xml").write_bytes(FRAMES.replace("utf-8", "ISO-8859-1").replace("float", "içar").encode("latin-1"))
    frames = api.load_frames([tmp_path / "old.xml", write_wordnet(tmp_path)])
    assert [label for label in frames.senses if "-" in label] == ["swim-01", "swim-02", "dive-in-03", "içar-01"]
    assert frames.sense("swim-01").arguments == ((":ARG0", "swimmer"), (":ARG1", "course & distance"))
    otter = frames.sense("otter.n.02")
    assert (otter.gloss, otter.example) == ("a river animal", "the otter dived")


@pytest.mark.parametrize(
    ("missing", "listed", "found"),
    [
        (3, 10, 7),  # so few may all be slips
        (12, 300, 16),
        (12, 30, 2),  # the rare sense, and the lemma that is nearly a listed one
        (30, 2, 0),
    ],
)
def test_a_lexicon_is_trusted_as_far_as_it_covers_the_corpus(tmp_path, missing, listed, found):
    graphs = [f"(v / verb{'x' * n}-01)" for n in range(missing)] + ["(s / swim-01)"] * listed
    graphs += ["(s / swim-02 :ARG2 (o / otter))"] * 2 + ["(s / swim-77)", "(s / siwm-01)"]
    records, frames = api.loads("".join(f"# ::snt x\n{graph}\n\n" for graph in graphs)), write_frames(tmp_path)
    with warnings.catch_warnings(record=True) as notes:
        warnings.simplefilter("always")
        assert len(api.check(records, frames)) == found
    assert len(notes) == (found < missing + 4)
    assert len(api.check(records, frames, everything=True)) == missing + 4


@needs_data
@pytest.mark.filterwarnings("ignore:The lexicon has")
@pytest.mark.parametrize(
    ("corpus", "frames", "most"),
    [("little-prince-en.txt", "propbank-frames", 0.02), ("amr-br.txt", "verbo-brasil", 0.09)],
)
def test_released_corpora_are_not_buried_in_alarms(corpus, frames, most):
    records = api.load(SHARED / "data" / "amr" / corpus)
    faults = api.check(records, SHARED / "data" / "lexicons" / f"{frames}.tar.xz")
    assert 0 < len({fault.number for fault in faults}) <= most * len(records)
    assert "unknown-sense" in {fault.rule for fault in faults}
