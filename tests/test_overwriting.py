"""No command's output takes the place of something that it cannot give back."""

import pytest

from semalign_core.store.importing import import_corpus
from tests.support import CLI_TEXT, aligner_for, read

PAIRS = 'en\tzh\tsbn_en\nLena sings.\t莉娜唱歌。\tfemale.n.02 Name "Lena"\n'


@pytest.mark.parametrize(
    ("command", "code", "message"),
    [
        ("export mine -o in.amr", 1, "No record has been accepted"),
        ("export mine --format leamr -o in.amr", 1, "No record has been accepted"),
        ("export mine --what current -o test.db", 1, "It is a database"),
        ("convert in.amr --to leamr -o ./in.amr", 1, "would lose its sentences and graphs"),
        ("align in.amr --lang pt --format umr -o in.amr", 1, "would lose this graph as it is written"),
        ("compare in.amr --lang pt -o in.amr", 2, "named twice"),
        ("names project pairs.tsv --dictionary-out pairs.tsv", 2, "named twice"),
        ("names project pairs.tsv -o new.tsv --links-out new.tsv", 2, "named twice"),
        ("names tokens pairs.tsv -o pairs.tsv", 2, "named twice"),
    ],
)
def test_files_are_left_as_they_were(semalign, store, tmp_path, command, code, message):
    import_corpus(store, "mine", read(CLI_TEXT), aligner_for("pt"))
    store.close()
    (tmp_path / "pairs.tsv").write_text(PAIRS, "utf-8")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    done = semalign(command)
    assert (done.returncode, message in done.stderr) == (code, True), done.stderr
    assert {path: path.read_bytes() for path in before} == before
