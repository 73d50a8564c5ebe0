"""What came in goes out: writing the same format changes only what was edited."""

import gzip
import unicodedata
from dataclasses import replace
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

import semalign
from semalign_core.errors import SemAlignError
from semalign_core.formats import jsonl
from semalign_core.model.alignment import Alignment, Kind, Layer, in_reading_order
from semalign_core.model.record import Record
from semalign_core.model.sentence import Sentence
from semalign_core.repair.edit import revise
from tests.formats.kept import FILES, IBM, ISI, JAMR, JSONL, UMR, XML, changes
from tests.strategies import records
from tests.support import SHARED, needs_data, read, write

SAVED = {
    "plainly": lambda text: text,
    "on Windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "on an old Mac": lambda text: unicodedata.normalize("NFD", text.replace("Owls", "Öwls")).replace("\n", "\r"),
    "twice, joined": lambda text: f"{text}\n\ufeff{text}",
}


def stored(found):
    return [jsonl.read_record(jsonl.write_record(record)) for record in found]


def linked(record, annotator="", **tokens):
    links = [Alignment((token,), frozenset([node])) for node, token in tokens.items()]
    return replace(record, layers=(Layer(in_reading_order(links), annotator, gold=bool(annotator)),))


def with_first(text, edit):
    first, *others = stored(read(text))
    return semalign.dumps([edit(first), *others])


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("name", FILES)
def test_a_file_is_written_back_byte_for_byte(tmp_path, name, saved):
    data = SAVED[saved](FILES[name]).encode()
    (tmp_path / "in").write_bytes(data)
    found = semalign.load(tmp_path / "in")
    assert all(isinstance(record, Record) for record in found)
    semalign.dump(stored(found), tmp_path / "out")
    assert (tmp_path / "out").read_bytes() == data


@pytest.mark.parametrize("to", ["jamr", "isi", "ibm"])
def test_a_record_straight_from_the_reader_is_written_as_a_copy_of_it_is(to):
    only_nodes = "# ::tok Owls\n# ::alignments\n# ::node\t0\towl\t0-1\n(o / owl)\n"
    found = read("\n".join([JAMR, ISI, IBM, only_nodes, "# ::tok Owls\n# ::alignments 0-1\n(o / owl)\n"]))
    copies = list(map(replace, found))
    assert (found[0].is_as_read, copies[0].is_as_read) == (True, False)
    assert write(found, to) == write(copies, to)


@pytest.mark.parametrize("name", FILES)
def test_convert_defaults_to_the_format_that_came_in(semalign, tmp_path, name):
    (tmp_path / "in.txt").write_text(FILES[name], "utf-8")
    assert semalign("convert in.txt").stdout == FILES[name]


@pytest.mark.parametrize(
    ("text", "edit", "expected"),
    [
        (
            JAMR,
            lambda r: replace(r, layers=(replace(r.layer(), annotator="ana", gold=True),)),
            [
                "- # ::alignments 2-3|0 0-1|0.1 1-2|0.0 9-10|0.7 ::annotator rui",
                "+ # ::alignments 2-3|0 0-1|0.1 1-2|0.0 9-10|0.7 ::annotator ana ::gold",
            ],
        ),
        (
            JAMR,
            lambda r: revise(r, graph=r.graph.text.replace("mouse", "vole")),
            [
                "- # ::alignments 2-3|0 0-1|0.1 1-2|0.0 9-10|0.7 ::annotator rui",
                "+ # ::alignments 0-1|0.1 1-2|0.0 2-3|0 ::annotator rui",
                "- \t:ARG1 (m / mouse))",
                "+ \t:ARG1 (m / vole))",
            ],
        ),
        (
            ISI,
            lambda r: linked(r, h=2, o=0, m=3),
            [
                "- # ::alignments-bramr 2-1 0-1.2",
                "+ # ::alignments-bramr 0-1.2 2-1 3-1.3",
                "-    :ARG1 (m / mouse))",
                "+    :ARG1 (m / mouse~e.3))",
            ],
        ),
        (
            IBM,
            lambda r: linked(r, "ana", h=1, o=0, m=2),
            [
                "- # ::node\t0\tMickey\t2-3",
                "+ # ::node\t0\tMickey\t",
                "+ # ::alignments 0-1|0.0 1-2|0 2-3|0.1 ::annotator ana ::gold",
            ],
        ),
        (
            UMR,
            lambda r: linked(r, s1h=2, s1o=1),
            ["- s1o: 1-1  # or the whole phrase", "+ s1o: 2-2  # or the whole phrase"],
        ),
        (
            UMR,
            lambda r: revise(r, graph=r.graph.text.replace("s1m / mouse", "s1v / vole")),
            ["-     :ARG1 (s1m / mouse))", "+     :ARG1 (s1v / vole))", "- s1m: -1--1", "+ s1v: 0-0"],
        ),
        (
            XML,
            lambda r: linked(replace(r, sentence=Sentence.from_words(r.sentence.text.split())), "ana", o=0),
            [
                "+       # ::tok Owls never hunt mice &amp; voles",
                "+       # ::alignments 0-1|0.1 ::annotator ana ::gold",
            ],
        ),
    ],
)
def test_a_diff_shows_only_the_edit(text, edit, expected):
    assert sorted(changes(text, with_first(text, edit))) == sorted(expected)


def test_an_edited_line_ends_as_its_neighbours_do():
    written = with_first(JAMR.replace("\n", "\r\n"), lambda record: linked(record, "ana", o=0))
    assert "::gold\r\n" in written
    assert written.count("\n") == written.count("\r\n")


def test_an_edited_json_line_keeps_keys_that_are_not_ours():
    written = with_first(JSONL, lambda record: linked(record, "ana", o=0))
    assert '"mine": [1]' in written
    assert "rui" not in written


def test_json_lines_never_show_the_source_text():
    assert "rui" not in write([linked(read(JAMR)[0], "ana", o=0)], "jsonl")


def test_another_notation_keeps_the_comments_and_another_format_says_that_it_cannot():
    assert [
        line for line in changes(JAMR, write(read(JAMR), "isi")) if "::alignments" not in line and "(" not in line
    ] == []
    with pytest.warns(UserWarning, match="cannot hold titles and comments: 3 left out"):
        semalign.dumps(read(JAMR), "jsonl")


@pytest.mark.parametrize("name", FILES)
def test_records_in_another_order_stay_apart(name):
    found = read(FILES[name].removeprefix("Field notes, tape 4"))
    assert read(semalign.dumps(found[::-1] * 2)) == found[::-1] * 2


def test_some_records_of_an_xml_file_are_well_formed():
    for record in [*read(XML.partition("\n")[2]), *read(JAMR)]:
        assert ElementTree.fromstring(write([record], "xml")).tag == "amrset"


@st.composite
def untidy_files(draw, to):
    """Draw a file with stray spaces, blank lines and comments."""
    pieces = [draw(st.sampled_from(["", "\n", "# A title\n\n"] if to != "jsonl" else ["", "\n"]))]
    for line in write(draw(st.lists(records(), min_size=1, max_size=2)), to).splitlines():
        is_between = not line and to in ("jamr", "isi", "ibm")
        pieces.append(line + draw(st.sampled_from(["\n", " \n", "\n\n", *["\n# aside\n\n"] * is_between])))
    text = "".join(pieces)
    return (text.rstrip() if draw(st.booleans()) else text).replace("\n", draw(st.sampled_from(["\n", "\r\n"])))


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*cannot hold")
@pytest.mark.parametrize("to", FILES)
@given(data=st.data())
def test_the_text_stays_and_an_edit_always_wins(to, data):
    text = data.draw(untidy_files(to))
    first, *others = stored(read(text))
    assert write([first, *others], to) == text

    other = read(write([data.draw(records())], to))[0]
    edited = data.draw(
        st.sampled_from(
            [
                revise(first, other.sentence),
                revise(first, graph=other.graph.text),
                replace(revise(first, other.sentence, other.graph.text), layers=other.layers),
                replace(first, layers=(Layer((), "ana", gold=True),)),
                replace(first, layers=(*first.layers, Layer(tuple(first.layer().of_kind(Kind.SUBGRAPH)[:1]), "wmd"))),
            ]
        )
    )
    patched, *rest = read(write([*stored([edited]), *others], to))
    [anew] = read(write([replace(edited, origin=None)], to))
    assert (patched.sentence, patched.graph, patched.layers) == (anew.sentence, anew.graph, anew.layers)
    assert [record.origin.text for record in rest] == [record.origin.text for record in read(text)[1:]]


def test_a_gz_ending_compresses_and_is_read_back(semalign, tmp_path):
    (tmp_path / "in.umr").write_text(UMR, "utf-8")
    for command in (
        "convert in.umr -o out.umr.gz",
        "convert out.umr.gz -o out.jsonl.gz",
        "score amr --gold in.umr --pred out.umr.gz -o f.gz",
    ):
        assert semalign(command).returncode == 0
    assert gzip.decompress((tmp_path / "out.umr.gz").read_bytes()).decode() == UMR
    assert gzip.decompress((tmp_path / "out.jsonl.gz").read_bytes()).startswith(b'{"semalign": 1')
    assert b"100.0" in gzip.decompress((tmp_path / "f.gz").read_bytes())


def test_a_cut_gz_file_is_refused(tmp_path):
    (tmp_path / "cut.gz").write_bytes(gzip.compress(JAMR.encode())[:-20])
    with pytest.raises(SemAlignError, match="damaged or cut short"):
        semalign.load(tmp_path / "cut.gz")


def test_a_csv_ending_holds_commas(semalign, tmp_path):
    (tmp_path / "in.tsv").write_text("id\ttext\tsbn\n1\tOwls, too.\towl.n.01\n", "utf-8")
    semalign("convert in.tsv -o out.csv")
    assert (tmp_path / "out.csv").read_text("utf-8-sig").splitlines() == ["id,text,sbn", '1,"Owls, too.",owl.n.01']


@pytest.mark.parametrize(("name", "cause"), [("out.csv --to umr", "names a table"), ("out.amr.7z", "as a .7z file")])
def test_an_ending_that_would_mislead_is_refused(semalign, tmp_path, name, cause):
    done = semalign(f"convert in.amr -o {name}")
    assert (done.returncode, cause in done.stderr, (tmp_path / name.split()[0]).exists()) == (1, True, False)


def real_files():
    folders = ("amr", "amr-pairs", "drs", "gold", "layouts")
    found = [path for folder in folders for path in sorted((SHARED / "data" / folder).rglob("*"))]
    tables = [SHARED / "data" / "drs" / "pmb4" / "en.test.tsv"]
    return [path for path in found if path.suffix in (".amr", ".txt", ".xml", ".umr", ".sbn")] + tables


@needs_data
@pytest.mark.parametrize("path", real_files(), ids=lambda path: f"{path.parent.name}/{path.name}")
def test_a_published_file_is_written_back_byte_for_byte(path):
    try:
        found = semalign.load(path)
    except SemAlignError as error:
        pytest.skip(f"not a format that is read: {error.message}")
    is_same = semalign.dumps(found).encode() == path.read_bytes()  # pytest would take minutes to show a difference
    assert is_same
