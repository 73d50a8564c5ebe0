"""Vectors in the layout that NILC publishes on Hugging Face. These are made up, and served from this machine."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import save_file

from semalign_core.errors import SemAlignError
from semalign_core.text.vectors import hub_name, read_vectors
from tests.text.file_server import serving

WORDS = ["responder", "odd\x85word", "replicar", "maçã", "responder"]
ROWS = np.array([[1, 0], [-1, 0], [1, 0.1], [0, -1], [-1, 1]], np.float32)


def publish(folder, line_end="\n"):
    folder.mkdir(parents=True, exist_ok=True)
    save_file({"embeddings": ROWS}, folder / "embeddings.safetensors")
    (folder / "vocab.txt").write_bytes("".join(word + line_end for word in WORDS).encode())


@pytest.mark.parametrize(("name", "line_end"), [("", "\n"), ("embeddings.safetensors", "\r\n"), ("vocab.txt", "\n")])
def test_the_folder_or_either_file_gives_each_word_its_row(tmp_path, name, line_end):
    publish(tmp_path, line_end)
    vectors = read_vectors(tmp_path / name)
    assert [vectors[word].tolist() for word in WORDS[:4]] == ROWS[:4].tolist()


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda at: (at / "vocab.txt").unlink(), "need both embeddings.safetensors and vocab.txt"),
        (lambda at: (at / "vocab.txt").write_bytes(b"um\n"), "has 1 word, but embeddings.safetensors has 5 vectors"),
        (lambda at: (at / "embeddings.safetensors").write_bytes(b"version https"), "not word vectors"),
        (
            lambda at: save_file({"weight": ROWS}, at / "embeddings.safetensors"),
            "no matrix of numbers named embeddings",
        ),
    ],
)
def test_a_damaged_folder_is_refused_with_the_cause(tmp_path, damage, message):
    publish(tmp_path)
    damage(tmp_path)
    with pytest.raises(SemAlignError, match=message):
        read_vectors(tmp_path)


def test_a_mistyped_path_is_not_taken_for_a_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("data").mkdir()
    Path("nilc-nlp/AMR-BP").mkdir(parents=True)
    for given in ("nilc-nlp/glove-100d", "https://huggingface.co/nilc-nlp/glove-100d/"):
        assert hub_name(Path(given)) == "nilc-nlp/glove-100d"
    assert not hub_name(Path("nilc-nlp/AMR-BP"))
    assert not any(hub_name(Path(path)) for path in ("data/glove", "dta/glove.txt", "glove", "/no/glove", "a/b/c"))


@pytest.mark.slow
def test_portuguese_wmd_downloads_the_papers_vectors_once(tmp_path):
    (tmp_path / "in.amr").write_text("# ::tok maçã replicar\n(r / responder-01)\n", "utf-8")
    with serving(tmp_path) as server:

        def align():
            hub = {"HF_ENDPOINT": server.url, "HF_HOME": str(tmp_path), "HF_HUB_DISABLE_TELEMETRY": "1"}
            others = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
            command = [sys.executable, "-m", "semalign", "align", tmp_path / "in.amr", "--lang=pt", "--method=wmd"]
            return subprocess.run(command, env=others | hub, capture_output=True, encoding="utf-8", check=False)

        failed = align()
        assert failed.returncode == 1 and "Cannot download the word vectors nilc-nlp/glove-100d" in failed.stderr
        publish(tmp_path / "nilc-nlp" / "glove-100d" / "resolve" / "main")
        first = align()
        assert "Downloading the word vectors nilc-nlp/glove-100d" in first.stderr
        assert "1-2|0" in first.stdout and "::vectors glove-100d" in first.stdout
        server.asked.clear()
        again = align()
        assert (again.stdout, server.asked) == (first.stdout, []) and "Downloading" not in again.stderr
