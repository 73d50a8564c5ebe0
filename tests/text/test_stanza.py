"""The Stanza back end, on tiny models that the real library trains here and downloads from this machine."""

import json
from hashlib import md5

import pytest

from semalign_core.align.corpus import align
from semalign_core.align.methods import Backend, Method, Settings, make_aligner
from semalign_core.errors import SemAlignError
from tests.support import need, read, spell
from tests.text.file_server import serving

TEXT = "Ela viu o rio do vale."
ENDS = "0010001010001003000012"  # 1 ends a token, 2 a sentence, 3 a token of several words
WORDS = [
    ("Ela", "ela"),
    ("viu", "avistar"),
    ("o", "o"),
    ("rio", "rio"),
    ("de", "de"),
    ("o", "o"),
    ("vale", "vale"),
    (".", "."),
]
STEPS = ("tokenize", "mwt", "pos", "lemma")


def treebank():
    rows = [f"{n}\t{word}\t{lemma}\tX\tX\t_\t{n - 1}\tdep\t_\t_" for n, (word, lemma) in enumerate(WORDS, 1)]
    rows.insert(4, "5-6\tdo" + "\t_" * 8)
    return (f"# text = {TEXT}\n" + "\n".join(rows) + "\n\n") * 8


@pytest.fixture
def server(tmp_path, monkeypatch):
    stanza = need("stanza")
    monkeypatch.chdir(tmp_path)
    with serving(tmp_path) as server:
        monkeypatch.setattr(stanza.resources.common, "DEFAULT_MODEL_DIR", str(tmp_path / "downloaded"))
        monkeypatch.setattr(stanza.resources.common, "DEFAULT_RESOURCES_URL", server.url)
        yield server


def train(folder, url):
    from stanza.models import lemmatizer, mwt_expander, tagger, tokenizer

    files = {"text": f"{TEXT}\n\n" * 8, "ends": f"{ENDS}\n\n" * 8, "bank.conllu": treebank(), "mwt.json": "[]"}
    for name, content in files.items():
        (folder / name).write_text(content, "utf-8")
    bank = "--train_file bank.conllu --eval_file bank.conllu"
    noise = (
        "dropout",
        "unit_dropout",
        "feat_dropout",
        "feat_unit_dropout",
        "tok_noise",
        "sent_drop_prob",
        "split_mwt_prob",
    )
    settings = {
        tokenizer: "--txt_file text --label_file ends --dev_txt_file text --dev_label_file ends"
        " --mwt_json_file mwt.json"
        " --lang pt --steps 150 --eval_steps 999 --batch_size 4 --max_seqlen 50 --lr0 0.01 "
        + " ".join(f"--{name} 0" for name in noise),
        mwt_expander: f"{bank} --gold_file bank.conllu --output_file out.conllu --dict_only",
        tagger: f"{bank} --no_pretrain --max_steps 2 --eval_interval 1 --hidden_dim 8 --char_hidden_dim 8",
        lemmatizer: f"{bank} --dict_only",
    }
    for step, (model, flags) in zip(STEPS, settings.items(), strict=True):
        model.main(f"{flags} --shorthand pt_tiny --save_dir pt/{step} --save_name tiny.pt --cpu".split())
    listed = {
        step: {"tiny": {"md5": md5((folder / "pt" / step / "tiny.pt").read_bytes()).hexdigest()}} for step in STEPS
    }
    listed["packages"] = {"default": dict.fromkeys(STEPS, "tiny")}
    publish(folder, {"pt": listed, "url": url + "/{lang}/{filename}"})


def publish(folder, resources):
    from stanza.resources.common import DEFAULT_RESOURCES_VERSION

    (folder / f"resources_{DEFAULT_RESOURCES_VERSION}.json").write_text(json.dumps(resources), "utf-8")


def aligned(text):
    return list(align(read(text), make_aligner("pt", Method.RULES, Settings(lemmatiser=Backend.STANZA))))


@pytest.mark.slow
def test_tokens_and_lemmas_come_from_stanza_whose_models_are_downloaded_once(server, tmp_path, caplog):
    train(tmp_path, server.url)
    graph = "(a / avistar-01 :ARG1 (r / rio))"
    untokenised, tokenised = aligned(f"# ::snt {TEXT}\n{graph}\n# ::tok viu rio do vale\n{graph}")
    assert untokenised.sentence.words == [word for word, _ in WORDS]
    assert tokenised.sentence.words == ["viu", "rio", "do", "vale"]
    assert spell(untokenised) == spell(tokenised) == ["viu=avistar-01", "rio=rio"]
    assert tokenised.layer().tags == (("lemmas", "stanza"),)
    assert "Downloading Stanza's Portuguese models" in caplog.text
    assert {f"/pt/{step}/tiny.pt" for step in STEPS} <= {*server.asked}
    server.asked.clear()
    assert aligned(f"# ::snt {TEXT}\n{graph}") and not server.asked


def test_a_failed_download_names_its_cause(server, tmp_path):
    with pytest.raises(SemAlignError, match=r"Cannot download Stanza's Portuguese models \(404"):
        aligned("# ::snt Oi\n(o / oi)")
    publish(tmp_path, {"en": {}})
    with pytest.raises(SemAlignError, match="lists none for this language"):
        aligned("# ::snt Oi\n(o / oi)")
