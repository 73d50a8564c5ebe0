"""A small corpus of several documents, and ways to pack it."""

import io
import tarfile
import zipfile


def amr(record_id, noun="otter", links=""):
    lines = f"# ::alignments {links}\n" if links else ""
    return f"# ::id {record_id}\n# ::snt The {noun} swims .\n{lines}(s / swim-01 :ARG0 (o / {noun}))\n".encode()


def sbn(record_id):
    return f"%%% id: {record_id}\notter.n.01 % Otters [0-6]\nswim.v.01 Agent -1 % swim [7-11]\n".encode()


def umr(*nouns):
    return "".join(
        f"{'#' * 80}\n# :: snt{n}\nIndex: 1 2\nWords: {noun} swims\n\n# sentence level graph:\n"
        f"(s{n}s / swim-01\n    :ARG0 (s{n}o / {noun}))\n\n# alignment:\ns{n}s: 2-2\ns{n}o: 1-1\n\n"
        "# document level annotation:\n\n\n"
        for n, noun in enumerate(nouns, 1)
    ).encode()


FILES = {
    "a.amr": b"\xef\xbb\xbf" + amr("a1", links="1-2|0.0 2-3|0").replace(b"\n", b"\r\n").rstrip(),
    "ldc/news.txt": b"# Otter news; free to all\n\n" + amr("n1", "owl", "1-2|0.0") + b"\n" + amr("n2", "eel", "2-3|0"),
    "umr/d9.umr": umr("otter", "beaver", "heron"),
    "umr/d10.umr": umr("otter", "salmon", "duck"),
}
CLUTTER = {
    "README.md": b"An example:\n\n(s / sleep-01)\n",
    "docs/guide.html": b"<pre>\n(s / sleep-01)\n</pre>",
    "__MACOSX/._a.amr": b"\0\5\x16\7",
    "umr/.DS_Store": b"\0\0\0\1Bud1",
    "a.amr~": amr("old"),
}


def zipped(files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for name in reversed(files):
            archive.writestr(zipfile.ZipInfo(name), files[name], method)
    return data.getvalue()


def tarred(files):
    with tarfile.open(fileobj=(data := io.BytesIO()), mode="w") as archive:
        for name, content in files.items() if isinstance(files, dict) else files:
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return data.getvalue()


def write_files(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return folder


def contents(path):
    """Return the files of a folder or an archive, as the standard library reads them."""
    if path.is_dir():
        files = sorted(file for file in path.rglob("*") if file.is_file())
        return {file.relative_to(path).as_posix(): file.read_bytes() for file in files}
    if path.suffix == ".zip":
        with zipfile.ZipFile(path) as archive:
            return {name: archive.read(name) for name in archive.namelist()}
    with tarfile.open(path) as archive:
        return {entry.name: archive.extractfile(entry).read() for entry in archive}
