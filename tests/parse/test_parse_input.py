"""What `semalign parse` takes and refuses, whatever the kind of model."""

import json

import pytest

from semalign_core.cli.parse import _read_translations
from semalign_core.errors import SemAlignError
from semalign_core.formats import corpus
from semalign_core.parse.models import find_model, is_part_of_a_model, read_sentences
from tests.support import read

AMR = "# ::snt Otters swim\n(s / swim-01 :ARG0 (o / otter))\n\n" * 2
DRS = "id\ttext\tsbn\n" + "p1\tOtters swim.\totter.n.01 swim.v.01 Agent -1\n" * 2


@pytest.mark.parametrize(
    ("source", "to"), [(AMR, "jamr"), (AMR, "umr"), (AMR, "jsonl"), (DRS, "sbn"), (DRS, "sbn-tsv"), (DRS, "sbn-blocks")]
)
def test_a_corpus_is_not_taken_for_sentences(source, to):
    with pytest.raises(SemAlignError, match="This is a corpus"):
        read_sentences("".join(corpus.write(read(source), corpus.Format(to))))


@pytest.mark.parametrize(
    "text", ["Veja o art.n.10 da lei.", "(Ele / ela) saiu.", "# 1 hit", "{risos} Sim.", "<b>Oi</b>"]
)
def test_an_odd_sentence_is_not_taken_for_a_corpus(text):
    assert read_sentences(text) == [text]


def test_the_last_sentence_may_have_a_blank_translation(tmp_path):
    path = tmp_path / "english.txt"
    path.write_bytes(b"Otters swim.\r\n\r\n")
    assert _read_translations(path, "utf-8", 1) == ["Otters swim."]
    assert _read_translations(path, "utf-8", 2) == ["Otters swim.", ""]
    with pytest.raises(SemAlignError, match="but the sentences have 3"):
        _read_translations(path, "utf-8", 3)


def test_the_output_cannot_replace_a_model(semalign, tmp_path):
    (tmp_path / "model").mkdir()
    (tmp_path / "model" / "model.json").write_text(json.dumps({"kind": "drs", "format": 1, "language": "en"}))
    failed = semalign("parse model in.amr -o model/weights.safetensors")
    assert (failed.returncode, "is part of a model" in failed.stderr) == (2, True)
    paths = ["model/model.json", "model/vocabulary.json", "model/weights.json.gz", "model/parsed.amr", "weights.txt"]
    assert [is_part_of_a_model(tmp_path / path) for path in paths] == [True, True, True, False, False]


def test_a_stopped_training_is_told_from_a_folder_that_is_no_model(tmp_path):
    with pytest.raises(SemAlignError, match="a model is the folder"):
        find_model(tmp_path)
    (tmp_path / "unfinished").mkdir()
    with pytest.raises(SemAlignError, match="the same command resumes"):
        find_model(tmp_path)
