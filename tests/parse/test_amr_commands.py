import json

import pytest

from tests.parse.amr_corpus import TRAINING, UNSEEN, as_corpus


@pytest.fixture(autouse=True)
def files(tmp_path):
    (tmp_path / "train.amr").write_text(as_corpus(TRAINING), "utf-8")
    (tmp_path / "gold.amr").write_text(as_corpus(UNSEEN), "utf-8")
    (tmp_path / "lines.txt").write_text("\r\n".join(UNSEEN), "utf-8-sig")


def test_train_parse_and_score(semalign, tmp_path):
    trained = semalign("train amr train.amr --lang pt -o models/tiny")
    assert (trained.returncode, trained.stdout) == (0, "")
    assert trained.stderr == "Trained on 32 sentences; 32 aligned by the default aligner\n"
    assert semalign("parse models/tiny lines.txt -o parsed.amr").returncode == 0
    scored = semalign("score amr --gold gold.amr --pred parsed.amr --json")
    assert json.loads(scored.stdout)["metrics"]["smatch"]["f1"] == 1

    (tmp_path / "gaps.txt").write_text("gato\n\npato\n\n")
    parsed = semalign("parse models/tiny gaps.txt")
    assert (parsed.returncode, parsed.stderr) == (0, "gaps.txt, line 2: The line is blank\n")
    assert [line for line in parsed.stdout.split("\n") if "/" in line] == [
        "(g / gato)",
        "(a / amr-empty)",
        "(p / pato)",
    ]

    (tmp_path / "empty.txt").write_text("\n")
    for name, message in (
        ("empty.txt", "There are no sentences"),
        ("gold.amr", "This is a corpus"),
        ("no", "Cannot read"),
    ):
        failed = semalign(f"parse models/tiny {name}")
        assert (failed.returncode, failed.stdout, failed.stderr.count("\n")) == (1, "", 1)
        assert failed.stderr.startswith(f"semalign: {name}: {message}")


@pytest.mark.parametrize(
    ("command", "code", "message"),
    [
        ("parse nowhere lines.txt", 1, "nowhere: There is no such folder"),
        ("parse nowhere lines.txt -o lines.txt", 2, "named twice"),
        ("train amr train.amr --lang pt -o .", 1, "something other than an AMR model"),
        ("train amr lines.txt --lang pt -o model", 1, "lines.txt: No records found"),
        ("train by-aligner train.amr --lang pt", 2, "either --test or --test-ids"),
        ("train by-aligner train.amr --lang pt --test-ids 9-1", 2, "the first and the last"),
        ("train by-aligner train.amr --lang pt --test-ids 90-99", 1, "no readable AMR graph to test on"),
    ],
)
def test_mistakes_get_a_message(semalign, command, code, message):
    failed = semalign(command)
    assert (failed.returncode, failed.stdout) == (code, "")
    assert message in failed.stderr


def test_one_parser_for_each_aligner(semalign, tmp_path):
    (tmp_path / "vectors.txt").write_text("gato 1 0\npato 0 1\n")
    tables = semalign("train by-aligner train.amr --lang pt --test gold.amr --vectors vectors.txt").stdout
    ranking, fine_grained, _ = (table.split("\n") for table in tables.split("\n\n"))
    assert len(ranking) == 6
    assert ranking[1].split()[:5] == ["SemAlign", "100.0", "100.0", "100.0", "100.0–100.0"]
    assert {"Smatch", "SEMA", "Negations", "SRL"} < {row.split()[0] for row in fine_grained}

    found = semalign("train by-aligner train.amr --lang pt --test-ids 29-32 --skip-ids 1-4 --json")
    assert "Two aligners are left out" in found.stderr
    data = json.loads(found.stdout)
    assert list(data["systems"]) == ["SemAlign", "Rules (JAMR-style)", "Statistical (UNSU-style)"]
    assert {"pairs:4", "train:24"} < set(data["signature"].split("|"))
