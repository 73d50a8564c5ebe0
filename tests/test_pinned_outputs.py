"""What the commands print for real files, pinned by digest, so that a change to the code changes no result unnoticed.

To alter a result on purpose, run this file with `SEMALIGN_PIN=1`, without `-n`, and commit the digests.
"""

import json
import os
from hashlib import sha256
from pathlib import Path

import pytest

from tests.support import SHARED, needs_data

PINS = Path(__file__).with_suffix(".json")
SCRIPTS = {
    "align Portuguese": ["align data/amr/pt-reference.unaligned.amr --lang pt"],
    "align English": ["align data/amr/en-reference.unaligned.amr --lang en --format jsonl"],
    "align by rules": ["align data/amr/en-reference.unaligned.amr --lang en --method rules --format isi"],
    "align by statistics": ["align data/amr/amrscien.txt --lang pt --method statistical"],
    "align UMR": ["align data/gold/en-umr.input.umr --lang en", "align data/gold/zh-umr.input.umr --lang zh"],
    "align DRS": ["align data/gold/nl-pmb.input.sbn --lang nl --format sbn"],
    "convert AMR": [f"convert data/amr/pt-reference.amr --to {to}" for to in ("isi", "leamr", "umr", "jsonl", "ibm")],
    "convert others": [
        f"convert data/{name} --to jamr"
        for name in ("amr/amr-br.xml", "layouts/ibm-parser.amr", "layouts/czech_umr-0001.umr", "gold/en-isi.linked.amr")
    ],
    "convert DRS": [
        f"convert data/drs/pmb5/nl.test.sbn --to {to}"
        for to in ("sbn", "sbn-lines", "sbn-tsv", "smatch1", "smatch2", "sbn-blocks --pmb 4")
    ],
    "score AMR": [
        "score amr --gold data/amr-pairs/lp_parsers.gold.amr --pred data/amr-pairs/lp_parsers.pred.amr --json"
    ],
    "score DRS": [
        "score drs --gold data/drs/pmb5/de.test.sbn --pred data/drs/outputs/pmb5.de.test.google-byt5-base.sbn"
    ],
    "score alignments": [
        "align data/amr/en-reference.unaligned.amr --lang en -o aligned.amr",
        "score alignments --gold data/amr/en-reference.amr --pred aligned.amr --json",
        "agree data/amr/en-reference.amr aligned.amr --json",
    ],
    "import and export": [
        "import data/amr/amrscien.txt --corpus science --lang pt",
        "export science --what current",
        "import data/amr/amrscien.txt --corpus science --lang pt --method rules",
        "undo-import science",
        "export science --what current --format jsonl",
        "import data/amr/english_umr-0001.umr --corpus news --lang en",
        "export news --what current",
    ],
    "names": ["names project data/names/pud.tsv", "names check data/names/paper-dev.tsv"],
    "names by the paper": [
        "names project data/names/paper-dev.tsv --method paper --links data/names/paper-dev.z2e.A3.final"
    ],
    "stored names": [
        "names import data/names/pud.tsv --corpus news",
        "export news --what current",
        "export news --what current --part dictionary",
    ],
    "parse": ["parse data/released/amr-parser sentences.txt"],
}


@needs_data
@pytest.mark.parametrize("name", SCRIPTS)
def test_the_output_is_the_pinned_one(name, semalign, tmp_path):
    (tmp_path / "data").symlink_to(SHARED / "data")
    (tmp_path / "sentences.txt").write_text("A lontra não quer nadar.\nO rei viu duas flores ontem.\n", "utf-8")
    found = []
    for command in SCRIPTS[name]:
        done = semalign(command)
        assert done.returncode == 0, done.stderr
        found.append(sha256((done.stdout + done.stderr).encode()).hexdigest()[:16])
    pins = json.loads(PINS.read_text("utf-8"))
    if os.environ.get("SEMALIGN_PIN"):
        PINS.write_text(json.dumps(pins | {name: found}, indent=1) + "\n", "utf-8")
        pytest.skip("pinned anew")
    assert dict(zip(SCRIPTS[name], found, strict=True)) == dict(zip(SCRIPTS[name], pins[name], strict=True))
