import json

from tests import basque
from tests.support import read


def test_a_model_is_trained_on_several_files_and_aligns_others(semalign, tmp_path):
    blocks = basque.corpus(10, linked=10).split("#" * 80)[1:]
    for name, part in (("a.umr", blocks[:4]), ("b.umr", blocks[4:])):
        (tmp_path / name).write_text("".join("#" * 80 + block for block in part), "utf-8")
    (tmp_path / "new.umr").write_text(basque.corpus(20), "utf-8")
    figures = json.loads(semalign("train aligner a.umr b.umr --lang eu -o model.json --json").stdout)
    assert (figures["sentences"], figures["convention"]) == (10, "umr")
    assert figures["untrained_f1"] < 0.8 < figures["f1"]
    aligned = read(semalign("align new.umr --lang eu --model model.json").stdout)
    assert aligned[-1].layer().alignments == basque.gold(20)


def test_training_needs_peoples_links_and_never_replaces_them(semalign, tmp_path):
    assert semalign("align in.amr --lang pt -o proposed.amr").returncode == 0
    for file in ("in.amr", "proposed.amr"):
        refused = semalign(f"train aligner {file} --lang pt -o model.json")
        assert (refused.returncode, "nothing to learn from" in refused.stderr) == (1, True)
    assert semalign("train aligner in.amr --lang pt -o in.amr").returncode == 2
    assert not (tmp_path / "model.json").exists()


def test_one_sentence_gives_a_model_but_no_cross_validated_figure(semalign, tmp_path):
    (tmp_path / "one.umr").write_text(basque.corpus(1, linked=1), "utf-8")
    (tmp_path / "own.toml").write_text('code = "eus"\nname = "Euskara"', "utf-8")
    run = semalign("train aligner one.umr --lang own.toml -o model.json")
    assert run.stdout.splitlines()[2].split() == ["Trained,", "cross-validated", "-"]
    assert "aligner|lang:eu|" in run.stdout
    assert "say little" in run.stderr
    assert semalign("align one.umr --lang eu --model model.json").returncode == 0
