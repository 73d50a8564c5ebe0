"""Files are read a line at a time, and give what their whole text gives."""

import os
import pickle
import subprocess
import sys
from itertools import cycle, islice

import pytest

from semalign_core.errors import SemAlignError
from semalign_core.formats import corpus, decoding
from semalign_core.formats.amr import triples
from semalign_core.formats.decoding import TextFile
from semalign_core.formats.pairs import word_links
from semalign_core.formats.pairs.reader import iter_parallel, split_pairs
from semalign_core.formats.sbn.entries import read_entries, split
from semalign_core.names.parallel_files import split_text_files
from tests.formats.samples import AMR, CORPORA, PAIRS, PARALLEL, PHARAOH, SBN_LINES
from tests.support import read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("chunk_bytes", [1, 2, 3, 7])
def test_chunks_may_end_anywhere(tmp_path, monkeypatch, encoding, chunk_bytes):
    monkeypatch.setattr(decoding, "CHUNK_BYTES", chunk_bytes)
    (tmp_path / "text").write_bytes("não\r\n\r\n水獭𠮷\rlast".encode(encoding))
    file = TextFile(tmp_path / "text")
    assert list(file) == ["não", "", "水獭𠮷", "last"]


@pytest.mark.parametrize("name", CORPORA)
def test_pickled_pieces_of_lines_give_the_records_of_the_string(name):
    pieces = pickle.loads(pickle.dumps(list(corpus.split(iter(CORPORA[name].splitlines(keepends=True))))))
    wanted = read(CORPORA[name])
    assert len(wanted) == 2
    assert [(piece.read(), piece.line) for piece in pieces] == [(record, record.line) for record in wanted]


@pytest.mark.parametrize(
    ("reader", "text"),
    [
        *((corpus.read, text) for text in CORPORA.values()),
        (triples.split, AMR),
        (split, SBN_LINES),
        (split_pairs, PAIRS),
        (lambda lines: iter_parallel(lines, print), PARALLEL),
        (word_links.iter_links, PHARAOH),
    ],
    ids=[*CORPORA, "scored amr", "scored drs", "pairs", "parallel", "pharaoh"],
)
def test_the_first_records_come_before_the_last_lines_are_read(reader, text):
    lines = islice(cycle(text.splitlines()), 100_000)
    assert len(list(islice(reader(lines), 10))) == 10
    assert len(list(lines)) > 70_000


def test_parallel_files_are_read_in_step():
    en, zh, sbn = (islice(cycle([line]), 100_000) for line in ("It rains.", "下雨了。", "rain.v.01 Time now"))
    assert next(split_text_files(en, zh, sbn)).read().zh == "下雨了。"
    assert min(len(list(lines)) for lines in (en, zh, sbn)) > 70_000


@pytest.mark.parametrize(
    ("encoding", "fault", "cause"),
    [("utf-8", b"\xe3o", "not utf-8"), ("utf-8", b"\0", "not a text file"), ("utf-16", b"\0\xd8a\0", "not utf-16")],
)
def test_a_late_fault_names_its_line(tmp_path, encoding, fault, cause):
    (tmp_path / "text").write_bytes(("上 não\r\n" * 30_000).encode(encoding) + fault)
    with pytest.raises(SemAlignError, match=f"text, line 30001: .*{cause}"):
        list(TextFile(tmp_path / "text"))


def test_a_late_fault_leaves_the_output_as_it_was(semalign, tmp_path):
    (tmp_path / "late.amr").write_bytes((AMR * 1000).encode() + b"\xe3o")
    (tmp_path / "out.amr").write_text("before", "utf-8")
    done = semalign("convert late.amr -o out.amr")
    line = 1000 * AMR.count("\n") + 1
    assert (done.returncode, f"late.amr, line {line}: The text is not utf-8" in done.stderr) == (1, True)
    assert [path.read_text("utf-8") for path in tmp_path.glob("*out.amr*")] == ["before"]


@pytest.mark.skipif(not os.path.lexists("/dev/stdin"), reason="there is no /dev/stdin")
def test_a_pipe_is_read():
    command = [sys.executable, "-m", "semalign_core", "convert", "/dev/stdin"]
    done = subprocess.run(command, input=AMR * 1000, capture_output=True, encoding="utf-8", check=True)
    assert read(done.stdout) == read(AMR) * 1000


def test_scoring_reports_stray_text_after_a_graph_as_reading_does():
    text = "# ::id a\n# ::snt Rain\n(r / rain-01)\n\nstray\n\n# ::id b\n# ::snt Snow\n(s / snow-01)\n"
    problems = [entry.problems for entry in triples.read_entries(text)]
    assert problems == [record.problems for record in read(text)]
    assert [len(found) for found in problems] == [1, 0]


def test_an_empty_file_has_no_drs():
    assert read_entries("") == []


@pytest.mark.parametrize("gap", ["\n", "\n\n"])
def test_a_graph_cut_off_after_a_role_does_not_swallow_the_next(gap):
    graphs = ["(a / ant :mod", "(b / bee :mod", "(c / cat)", "(d / dog :mod\n(e / eel)\n:quant 2)", "(f / fox :mod"]
    entries = triples.read_entries(gap.join(graphs))
    assert [entry.source for entry in entries] == graphs
    assert [bool(entry.triples) for entry in entries] == [False, False, True, True, False]
