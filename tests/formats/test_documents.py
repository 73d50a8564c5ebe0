"""Corpora as folders, several files and archives: read, and written back."""

import bz2
import gzip
import lzma
import random
import tarfile
import zipfile
from contextlib import suppress
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import semalign
from semalign import SemAlignError
from semalign_core.formats import Documents, Upload, archives, corpus, documents
from tests.formats.containers import CLUTTER, FILES, amr, contents, sbn, tarred, write_files, zipped

PACKERS = {
    "c.zip": zipped,
    "c.tar": tarred,
    "c.tar.gz": lambda files: gzip.compress(tarred(files)),
    "c.tgz": lambda files: gzip.compress(tarred(files)),
    "c.tar.bz2": lambda files: bz2.compress(tarred(files)),
    "c.tar.xz": lambda files: lzma.compress(tarred(files)),
}


def read(*uploads, **options):
    found = Documents([Upload(*upload) for upload in uploads], **options)
    return [(record.document, record.id) for record in corpus.read(found)], found


def refusal(*uploads, **options):
    with pytest.raises(SemAlignError) as caught:
        read(*uploads, **options)
    return str(caught.value)


@pytest.mark.parametrize("name", ["folder", *PACKERS])
def test_the_same_files_come_back_byte_for_byte_without_the_clutter(name, tmp_path):
    given, written = tmp_path / name, tmp_path / "out" / name
    if name == "folder":
        write_files(given, FILES | CLUTTER)
    else:
        given.write_bytes(PACKERS[name](FILES | CLUTTER))
    records = semalign.load(given)
    assert list(dict.fromkeys(record.document for record in records)) == list(FILES)
    written.parent.mkdir()
    semalign.dump(records, written)
    assert contents(written) == FILES


def test_what_is_left_out_is_named_and_hidden_files_are_not():
    _, found = read(("c.zip", zipped(FILES | CLUTTER | {"notes.txt": b"To do (soon)", "empty.amr": b"\n"})))
    assert found.note() == "4 files read; 4 files left out: empty.amr, notes.txt, README.md, docs/guide.html"


def test_several_files_are_named_from_their_common_folder_and_read_once(tmp_path):
    write_files(
        tmp_path, {"x/a.amr": amr("a"), "y/a.amr.gz": gzip.compress(amr("b")), "z.zip": zipped({"a.amr": amr("c")})}
    )
    records = semalign.load([tmp_path / name for name in ("x/a.amr", "y", "z.zip", "x", "y/a.amr.gz")])
    assert [(record.document, record.id) for record in records] == [
        ("x/a.amr", "a"),
        ("y/a.amr.gz", "b"),
        ("z/a.amr", "c"),
    ]


@pytest.mark.parametrize("path", ["c.zip/ldc", "c.zip/*.txt", "c/*.txt", "c/l*"])
def test_a_path_may_go_on_into_an_archive_or_be_a_pattern(path, tmp_path):
    write_files(tmp_path, {"c.zip": zipped(FILES)})
    write_files(tmp_path / "c", FILES)
    assert {record.document for record in semalign.load(tmp_path / path)} == {"ldc/news.txt"}


def test_an_uploaded_folder_is_named_as_one_on_disk_and_each_file_has_its_own_encoding():
    uploads = [("top/b.amr", amr("né").decode().encode("cp1252")), ("top/a.amr", amr("não")), ("top/.a.amr", b"")]
    records, found = read(*uploads, encoding="windows-1252")
    assert (records, found.file_name) == ([("a.amr", "não"), ("b.amr", "né")], "top")


def test_the_language_chooses_among_the_pmbs_files():
    files = {f"p00/d0001/{code}.drs.sbn": sbn(code) for code in ("de", "en")} | {"p00/d0001/en.raw": b"otter.n.01"}
    assert read(("pmb.zip", zipped(files)), language="de")[0] == [("p00/d0001/de.drs.sbn", "de")]
    assert (
        refusal(("pmb.zip", zipped(files)))
        == "pmb.zip: It has DRSs in several languages (de, en); name the one to read"
    )


def test_a_problem_names_its_member_and_line():
    found = Documents([Upload("c.zip", zipped({"a.amr": amr("a"), "d/b.amr": amr("b") + b"\n# ::id bad\n(x / y\n"}))])
    [problem] = [problem for record in corpus.read(found) for problem in record.problems]
    assert problem.describe("c.zip").startswith("c.zip/d/b.amr, line 6, id bad: ")


def test_names_that_lead_upwards_repeat_or_come_from_macos_are_made_plain():
    data = tarred([("../../a.amr", amr("1")), ("/a.amr", amr("2")), ("b\\c.amr", amr("3"))])
    assert read(("c.tar", data))[0] == [("a.amr", "1"), ("a~2.amr", "2"), ("b/c.amr", "3")]
    unmarked = zipped({"nXXo.amr": amr("1")}).replace(b"nXXo", "não".encode())
    assert read(("c.zip", unmarked))[0] == [("não.amr", "1")]


def test_an_archives_links_are_not_followed():
    link = tarfile.TarInfo("link.amr")
    link.type, link.linkname = tarfile.SYMTYPE, "a.amr"
    assert read(("c.tar", link.tobuf() + tarred({"a.amr": amr("a")})))[0] == [("a.amr", "a")]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (zipped({"README": b"Hello"}), "c: No file with records was found; 1 file left out: README"),
        (zipped({}), "c: No file with records was found"),
        (zipped({"a.amr": amr("a"), "b.sbn": sbn("b")}), "c: It has both AMR (a.amr) and DRSs (b.sbn)"),
        (zipped({"a.amr": amr("a"), "b.txt": amr("né").decode().encode("cp1252")}), "c/b.txt, line 1: The text is not"),
        (zipped(FILES)[:-30], "c: The archive is damaged"),
        (tarred(FILES)[:1024], "c: The archive is damaged"),  # cut between two members
        (zipped({"a.amr": amr("a")}, zipfile.ZIP_BZIP2), "c/a.amr: It is compressed in an unusual way"),
        (zipped({"1.zip": zipped({"2.zip": zipped({"3.zip": zipped(FILES)})})}), "c/1.zip/2.zip/3.zip: Archives are"),
        (b"7z\xbc\xaf\x27\x1c", "c: SemAlign does not read 7z"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_what_cannot_be_read_is_refused_with_its_place(data, message):
    assert refusal(("c", data)).startswith(message)


def test_the_limits_count_all_members_together(monkeypatch):
    monkeypatch.setattr(documents, "MAX_WHOLE_FILE_MEGABYTES", 1)
    large = amr("a") + (b"#" * 999 + b"\n") * 400
    for pack in (zipped, PACKERS["c.tgz"]):
        for files in ({f"{n}.amr": large for n in range(3)}, {f"{n}.amr.gz": gzip.compress(large) for n in range(3)}):
            assert "over the limit of 1 MB" in refusal(("c", pack(files)))
    monkeypatch.setattr(archives, "MAX_MEMBERS", 3)
    for pack in (zipped, tarred):
        assert "more than 3 files" in refusal(("c", pack(FILES)))


def test_a_header_without_end_is_not_held():
    header = tarfile.TarInfo("long")
    header.type, header.size = tarfile.XHDTYPE, 2**32
    sent = []
    chunks = (sent.append(1) or (bytes(2**16) if n else header.tobuf(tarfile.USTAR_FORMAT)) for n in range(1000))
    with pytest.raises(SemAlignError, match="damaged"):
        list(archives.Unpacker(1000, "utf-8", print).members(archives.Member("", "c", chunks), ""))
    assert len(sent) < 30


@pytest.mark.parametrize("name", ["c.zip", "c.tgz", "c.tar.xz"])
def test_a_damaged_archive_is_refused_or_gives_only_whole_records(name):
    data, chance = PACKERS[name](FILES), random.Random(1)
    whole = {record.origin.text for record in corpus.read(Documents([Upload(name, data)]))}
    for _ in range(150):
        at = chance.randrange(8, len(data))
        damaged = chance.choice([data[:at], data[:at] + chance.randbytes(2) + data[at + 2 :]])
        with suppress(SemAlignError):
            assert {record.origin.text for record in list(corpus.read(Documents([Upload(name, damaged)])))} <= whole


@given(st.lists(st.text("a./\\:C\0é~ ", max_size=12), min_size=1, max_size=4))
def test_no_document_is_lost_or_written_outside_the_target(tmp_path_factory, names):
    folder = tmp_path_factory.mktemp("outer") / "inner"
    records = [replace(semalign.loads(amr(str(n)).decode())[0], document=name) for n, name in enumerate(names)]
    try:
        semalign.dump(records, f"{folder}/")
    except SemAlignError:
        assert not list(folder.parent.iterdir())
        return
    assert list(folder.parent.iterdir()) == [folder]
    assert sum(data.count(b"::snt") for data in contents(folder).values()) == len(names)


def test_other_files_are_replaced_only_on_request_and_never_through_a_link(tmp_path):
    out, outside = tmp_path / "out", tmp_path / "outside"
    write_files(tmp_path / "in", FILES)
    write_files(out, theirs := {"umr/d10.umr": b"mine", "other.txt": b"also mine"})
    records = semalign.load(tmp_path / "in")
    with pytest.raises(SemAlignError, match=r"d10\.umr: It is there already"):
        semalign.dump(records, out)
    assert contents(out) == theirs
    outside.mkdir()
    (out / "ldc").symlink_to(outside)
    with pytest.raises(SemAlignError, match="leads out of the folder"):
        semalign.dump(records, out, replace=True)
    assert (contents(out), contents(outside)) == (theirs, {})
    (out / "ldc").unlink()
    semalign.dump(records, out, replace=True)
    semalign.dump(records, out)  # the same files again replace nothing
    assert contents(out) == theirs | FILES


def test_in_place_a_folder_changes_only_if_nothing_is_lost(tmp_path):
    write_files(tmp_path, files := {"a.amr": b"# Licence: free\n\n" + amr("a") + b"\n" + amr("b"), "c.amr": amr("c")})
    a, b, c = semalign.align(semalign.load(tmp_path), "en")
    with pytest.raises(SemAlignError, match="would lose text between its records"):
        semalign.dump([c, b], tmp_path)
    assert contents(tmp_path) == files
    semalign.dump([a, c, b], tmp_path)
    assert [(record.document, len(record.layers)) for record in semalign.load(tmp_path)] == [
        ("a.amr", 1),
        ("a.amr", 1),
        ("c.amr", 1),
    ]


def test_json_lines_remember_the_documents(tmp_path):
    write_files(tmp_path / "in", {name: data for name, data in FILES.items() if "umr" in name})
    semalign.dump(semalign.load(tmp_path / "in"), tmp_path / "all.jsonl")
    semalign.dump(semalign.load(tmp_path / "all.jsonl"), tmp_path / "out.zip", "umr")
    assert list(contents(tmp_path / "out.zip")) == ["umr/d9.umr", "umr/d10.umr"]


def test_the_commands_read_and_write_containers(semalign, tmp_path):
    write_files(tmp_path, {"c.zip": zipped(FILES | CLUTTER)})
    done = semalign("convert c.zip -o copy")
    assert (contents(tmp_path / "copy"), done.returncode) == (FILES, 0)
    assert "4 files read; 2 files left out" in done.stderr
    assert semalign("align c.zip --lang en -o copy").returncode == 1
    assert "named twice" in semalign("convert c.zip/ldc -o c.zip --replace").stderr
    assert "part of the input" in semalign("convert copy -o copy/ldc/news.txt").stderr
    assert contents(tmp_path / "copy") == FILES
    assert semalign("align copy/ldc/news.txt copy/a.amr --lang en -o copy").returncode == 0
    assert [name for name, data in contents(tmp_path / "copy").items() if data != FILES[name]] == [
        "a.amr",
        "ldc/news.txt",
    ]


def test_a_data_set_whose_columns_are_unclear_is_not_left_out(tmp_path):
    row = b'{"text": "Otters swim", "amr": "(s / swim-01)"%s}\n'
    files = {"dev.jsonl": row % b"", "info.json": b'{"name": "x"}', "test.jsonl": row % b', "pred": "(o / otter)"'}
    assert "test.jsonl: Several columns may have the graphs" in refusal(*files.items())
    records, found = read(*files.items(), columns={"graph": "amr"})
    assert len(records) == 2 and "1 file left out: info.json" in found.note()
    bare = write_files(tmp_path / "bare", {"a.jsonl": b'{"amr": "(o / otter)"}', "b.jsonl": b'{"amr": "(e / eel)"}'})
    assert semalign.score_amr(bare, bare, ["smatch"]).total("smatch").gold == 4
