import os
import stat
import subprocess
import sys

import pytest

from semalign_core.errors import SemAlignError
from semalign_core.files import write_whole, written_whole
from tests.formats.samples import AMR, SBN_LINES

pytestmark = pytest.mark.slow
posix_only = pytest.mark.skipif(os.name != "posix", reason="it needs POSIX's permissions, links and devices")


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def stopped():
    yield b"half"
    raise KeyboardInterrupt


@pytest.mark.parametrize("failing", ["a", "b"])
def test_files_that_belong_together_change_together(tmp_path, failing):
    folder = tmp_path / "new"
    write_whole({folder / "a": [b"o", b"ld"]})
    with pytest.raises(KeyboardInterrupt):
        write_whole({folder / "a": [b"new"], folder / "b": [b"new"]} | {folder / failing: stopped()})
    assert contents(folder) == {"a": b"old"}


def test_a_name_of_the_greatest_length_is_written(tmp_path):
    write_whole({tmp_path / ("n" * 255): [b"new"]})
    assert contents(tmp_path) == {"n" * 255: b"new"}


@pytest.mark.parametrize("name", ["missing/out", ".", "file/out"])
def test_a_place_that_cannot_be_written_is_named(tmp_path, name):
    (tmp_path / "file").touch()
    with pytest.raises(SemAlignError, match="Cannot write it") as raised, written_whole(tmp_path / name):
        pass
    assert raised.value.file == str(tmp_path / name)


@posix_only
@pytest.mark.parametrize("permissions", [0o600, 0o664])
def test_a_file_keeps_its_permissions_and_its_link(tmp_path, permissions):
    file, link = tmp_path / "file", tmp_path / "link"
    file.touch()
    file.chmod(permissions)
    link.symlink_to(file)
    write_whole({link: [b"new"]})
    assert (file.read_bytes(), stat.S_IMODE(file.stat().st_mode), link.is_symlink()) == (b"new", permissions, True)


def test_a_write_protected_file_is_kept(tmp_path):
    (file := tmp_path / "gold").write_bytes(b"old")
    file.chmod(0o444)
    if os.access(file, os.W_OK):
        pytest.skip("this user may write any file")
    with pytest.raises(SemAlignError, match="Cannot write it"):
        write_whole({file: [b"new"]})
    assert contents(tmp_path) == {"gold": b"old"}


@pytest.mark.skipif(not os.path.lexists("/dev/full"), reason="there is no /dev/full")
@pytest.mark.parametrize("options", [[], ["-o", "/dev/full"]])
def test_a_full_disk_gives_one_line(options):
    with open("/dev/full", "wb") as full:  # noqa: PTH123
        command = [sys.executable, "-m", "semalign_core", "convert", "/dev/stdin", *options]
        done = subprocess.run(command, input=AMR, stdout=full, stderr=subprocess.PIPE, encoding="utf-8")
    assert (done.returncode, done.stderr.count("\n"), "No space left" in done.stderr) == (1, 1, True)


def test_any_script_is_written_in_an_ascii_locale(semalign, tmp_path):
    for name, text in (("gold", SBN_LINES), ("预测", SBN_LINES), ("other", SBN_LINES.replace("say.v.01", "说"))):
        (tmp_path / name).write_text(text, "utf-8")
    done = semalign("score drs --gold gold --pred 预测 --pred other --metric node_concepts")
    assert (done.returncode, "预测" in done.stdout, "other, line 1: Token 4" in done.stderr) == (0, True, True)


def test_help_that_is_cut_short_is_shown_in_an_ascii_locale(semalign, monkeypatch):
    monkeypatch.setenv("COLUMNS", "30")
    done = semalign("align --help")
    assert (done.returncode, done.stderr, "Usage" in done.stdout) == (0, "", True)


def test_nothing_never_replaces_something(tmp_path):
    write_whole({tmp_path / "full": [b"work"], tmp_path / "empty": []})
    with pytest.raises(SemAlignError, match="nothing to write"):
        write_whole({tmp_path / "full": []})
    assert contents(tmp_path) == {"full": b"work", "empty": b""}


def test_a_dash_is_standard_input_and_output(tmp_path):
    command = [sys.executable, "-m", "semalign_core", "convert", "-", "--to", "sbn-lines", "-o", "-"]
    done = subprocess.run(command, input=SBN_LINES.encode("utf-16"), cwd=tmp_path, capture_output=True)
    assert (done.stdout.decode(), contents(tmp_path)) == (SBN_LINES, {})


@posix_only
def test_a_command_that_is_told_to_stop_leaves_no_unfinished_file(tmp_path):
    command = [sys.executable, "-m", "semalign_core", "convert", "-", "--processes", "1", "-o", "out.amr"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, cwd=tmp_path) as running:
        running.stdin.write(b"# ::snt Otters\n(o / otter)\n" * 50_000)  # more than a pipe holds, so it is under way
        assert any(tmp_path.iterdir())
        running.terminate()
        assert (running.wait(60), contents(tmp_path)) == (143, {})
