import gzip
import sqlite3
import stat
import subprocess
import sys
from contextlib import closing
from datetime import datetime
from hashlib import sha256

import pytest
from sqlalchemy import event, inspect, select

from semalign_core.align import Settings, load_convention, make_aligner
from semalign_core.errors import SemAlignError
from semalign_core.model.decision import Action, Decision, Status
from semalign_core.project.backup import back_up, restore
from semalign_core.project.corpora import find_corpus, list_corpora, remove_corpus
from semalign_core.project.imports import Imports
from semalign_core.project.queue import Queue
from semalign_core.project.review import Review
from semalign_core.project.samples import add_samples_once
from semalign_core.project.team.accounts import Account, Accounts, Role
from semalign_core.store.database import Store
from semalign_core.store.schema import items, metadata
from tests import basque
from tests.support import aligner_for, read, spell

pytestmark = pytest.mark.slow
ANY_VALUE = {str: "水獭\0", int: 7, float: 0.1 + 0.2, bool: True, bytes: bytes(range(256))}
ANY_VALUE[datetime] = datetime(2030, 1, 2, 3, 4, 5, 6)


@pytest.fixture
def file(tmp_path):
    (tmp_path / "backups").mkdir()
    return tmp_path / "backups" / "monday.semalign"


@pytest.fixture
def empty(new_database, backend):
    with closing(Store(new_database(backend))) as opened:
        yield opened


def contents(store):
    with store.reading() as connection:
        names = set(inspect(connection).get_table_names()) - {"alembic_version"}  # so that no table is overlooked
        return {name: set(connection.execute(select(metadata.tables[name]))) for name in names}


def fill_empty_tables(store):
    """So that a table added later is tested too."""
    with store.writing() as connection:
        for table in metadata.sorted_tables:
            if not connection.execute(select(table)).first():
                row = {column.name: ANY_VALUE[column.type.python_type] for column in table.c}
                row |= {key.parent.name: connection.scalar(select(key.column)) for key in table.foreign_keys}
                connection.execute(table.insert(), row)


@pytest.mark.parametrize("into", ["sqlite", "postgresql"])
def test_every_table_comes_back_in_either_database(store, desk, second_desk, file, new_database, into):
    desk.decide("a", links={"s": 0})
    desk.decide("a", Status.FLAGGED, action=Action.FLAG, note="só\0 isto")
    second_desk.decide("c")
    remove_corpus(store, Imports(store).add("removed", read(desk.text), aligner_for("en")).corpus)
    fill_empty_tables(store)
    back_up(store, file)
    with closing(Store(new_database(into))) as restored:
        assert restore(restored, file)["decisions"] == 3
        assert all(contents(store).values())
        assert contents(restored) == contents(store) | {"sign_ins": set()}


@pytest.mark.parametrize("into", ["sqlite", "postgresql"])
def test_work_goes_on_after_a_restore_and_no_id_is_used_again(store, desk, file, new_database, into):
    desk.decide("a")
    last = desk.item("a~2").id
    with store.writing() as connection:
        connection.execute(items.delete().filter_by(id=last))
    back_up(store, file)
    with closing(Store(new_database(into))) as restored:
        restore(restored, file)
        other = Imports(restored).add("more", read(desk.text), aligner_for("en")).corpus
        assert Queue(restored, other, "ana").find("a") > last
        review = Review(restored, find_corpus(restored, "otters"), "ana")
        with review.snapshot() as overview:
            cursor = overview.cursor
        decision = review.decide(desk.decision("c"))
        assert review.outdated({decision.item_id: 0}, cursor) == {decision.item_id}
        assert review.progress().gold_count == 2


def test_keys_work_after_a_restore_and_sign_ins_do_not(store, file, empty):
    key = Accounts(store).add("ana", Role.LEAD)
    token = Accounts(store).sign_in(key)
    back_up(store, file)
    restore(empty, file)
    assert Accounts(empty).signed_in(token) is None
    assert Accounts(empty).signed_in(Accounts(empty).sign_in(key)) == Account("ana", Role.LEAD)
    plain = gzip.decompress(file.read_bytes())
    assert key.encode() not in plain and sha256(token.encode()).hexdigest().encode() not in plain


def test_a_backup_is_one_snapshot_and_holds_nobody_up(store, desk, file, empty):
    desk.decide("a")
    before, waiting = contents(store), [desk.decision("c")]

    @event.listens_for(store._engine, "before_cursor_execute")
    def decide_meanwhile(connection, cursor, statement, *_):
        if "FROM states" in statement and waiting:
            desk.review.decide(waiting.pop())

    back_up(store, file)
    restore(empty, file)
    assert contents(empty) == before != contents(store)


def test_untouched_samples_make_way(store, desk, file, empty):
    add_samples_once(empty)
    Queue(empty, find_corpus(empty, "English sample"), "ana").bookmark("1")
    back_up(store, file)
    restore(empty, file)
    assert contents(empty) == contents(store)


@pytest.mark.parametrize("work", ["a corpus", "a removed corpus", "a decision", "an addition to a sample"])
def test_work_is_never_restored_over(store, desk, file, empty, work):
    back_up(store, file)
    corpus = Imports(empty).add("otters", read(desk.text), aligner_for("en")).corpus
    if work == "a removed corpus":
        remove_corpus(empty, corpus)
    if work in ("a decision", "an addition to a sample"):
        empty.set_setting("samples", corpus.uid)
    if work == "a decision":
        Review(empty, corpus, "ana").decide(desk.decision("a"))
    if work == "an addition to a sample":
        Imports(empty).add("otters", read("# ::snt Rain.\n(r / rain-01)"), aligner_for("en"))
    before = contents(empty)
    with pytest.raises(SemAlignError, match="holds work already"):
        restore(empty, file)
    assert contents(empty) == before


def test_a_restore_that_fails_halfway_changes_nothing(store, desk, file, empty):
    desk.decide("a")
    back_up(store, file)
    empty.set_setting("annotator", "rui")
    before = contents(empty)

    @event.listens_for(empty._engine, "before_cursor_execute")
    def interrupt(connection, cursor, statement, *_):
        if statement.startswith("INSERT INTO states"):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        restore(empty, file)
    assert contents(empty) == before


def edited(packed, statement):
    with closing(sqlite3.connect(":memory:")) as connection:
        plain = bytearray(gzip.decompress(packed))
        plain[18:20] = b"\1\1"  # memory has no write-ahead mode
        connection.deserialize(plain)
        connection.executescript(statement)
        return gzip.compress(connection.serialize())


@pytest.mark.only_on("sqlite")
@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda data: data[:30], "cut short"),
        (lambda data: data[: len(data) // 2], "cut short"),
        (lambda data: data[:-1], "cut short"),
        (lambda data: data[:-500] + bytes([data[-500] ^ 4]) + data[-499:], "damaged"),
        (lambda data: b"", "not a file that"),
        (lambda data: b"(o / otter)", "not a file that"),
        (lambda data: gzip.compress(b"(o / otter)" * 50), "not a file that"),
        (gzip.decompress, "It is a SQLite database"),
        (lambda data: edited(data, "DELETE FROM corpora"), "contradict each other"),
        (lambda data: edited(data, "DROP TABLE picks"), "no such table: picks"),
        (lambda data: edited(data, "PRAGMA application_id = 0"), "not a file that"),
        (lambda data: edited(data, "UPDATE alembic_version SET version_num = '9999'"), "newer SemAlign"),
    ],
)
def test_a_bad_file_is_named(store, desk, file, empty, spoil, message):
    back_up(store, file)
    file.write_bytes(spoil(file.read_bytes()))
    with pytest.raises(SemAlignError, match=message) as caught:
        restore(empty, file)
    assert str(file) in str(caught.value)
    assert list_corpora(empty) == []


@pytest.mark.only_on("sqlite")
def test_only_a_backup_is_overwritten_and_never_by_an_empty_one(store, desk, file, empty, database):
    back_up(store, file)
    desk.decide("a")
    back_up(store, file)
    with pytest.raises(SemAlignError, match="is empty"):
        back_up(empty, file)
    add_samples_once(empty)
    with pytest.raises(SemAlignError, match="holds only the samples"):
        back_up(empty, file)
    for other in (database, file.parent):
        with pytest.raises(SemAlignError, match="not a SemAlign backup"):
            back_up(store, other)
    with pytest.raises(SemAlignError, match="Cannot write it: No such file"):
        back_up(store, file.parent / "missing" / "file")
    assert restore(empty, file)["decisions"] == 1
    assert list(file.parent.iterdir()) == [file]
    assert stat.S_IMODE(file.stat().st_mode) == 0o600


def as_0_1_0_wrote_it(file):
    older = """DROP TABLE import_changes; DROP TABLE imports; DROP TABLE models; DROP TABLE learners;
        ALTER TABLE corpora DROP convention; ALTER TABLE items DROP convention; ALTER TABLE items DROP unlinked;
        UPDATE alembic_version SET version_num = '0005'"""
    file.write_bytes(edited(file.read_bytes(), older))


def test_umr_of_0_1_0_gets_its_convention_and_keeps_its_work(store, desk, file, empty):
    text = basque.corpus(2).replace(":aspect activity", ":quant 7").replace("da .", "da 7")
    corpus = (
        Imports(store)
        .add("umr", read(text), make_aligner("eu", settings=Settings(convention=load_convention())))
        .corpus
    )
    review = Review(store, corpus, "ana")
    first, second = review.items(review.queue().following(None, 2))
    review.decide(Decision("d", first.id, Action.ACCEPT, Status.ACCEPTED, first.proposal, first.proposal))
    back_up(store, file)
    as_0_1_0_wrote_it(file)
    restore(empty, file)
    assert [find_corpus(empty, name).convention.name for name in ("otters", "umr")] == ["jamr", "umr"]
    upgraded = Review(empty, find_corpus(empty, "umr"), "ana")
    decided, undecided = upgraded.items([first.id, second.id])
    assert (decided.current.links, upgraded.progress()) == (first.proposal, review.progress())
    assert ["7=7" in spell(item.record, item.proposal) for item in (second, undecided)] == [True, False]


@pytest.mark.parametrize("age", [as_0_1_0_wrote_it, bool])
def test_a_backup_replaces_only_an_earlier_one_of_the_same_project(store, desk, file, empty, age):
    back_up(store, file)
    age(file)
    kept = file.read_bytes()
    Imports(empty).add("otters", read(desk.text), aligner_for("en"))
    with pytest.raises(SemAlignError, match="another project"):
        back_up(empty, file)
    assert file.read_bytes() == kept
    desk.decide("a")
    assert back_up(store, file)["decisions"] == 1


def test_a_project_that_was_set_back_does_not_replace_its_later_backup(store, desk, file, empty):
    back_up(store, file)
    restore(empty, file)
    desk.decide("a")
    back_up(store, file)
    Review(empty, desk.corpus, "rui").decide(desk.decision("c"))
    with pytest.raises(SemAlignError, match="lacks the latest work"):
        back_up(empty, file)


@pytest.mark.only_on("sqlite")
def test_projects_that_have_only_accounts_are_told_apart(store, file, empty):
    for project in (store, empty):
        Accounts(project).add("ana", Role.LEAD)
    back_up(store, file), back_up(store, file)
    with pytest.raises(SemAlignError, match="another project"):
        back_up(empty, file)


@pytest.mark.only_on("sqlite")
@pytest.mark.parametrize("command", ["export otters --what current", "convert in.amr", "align in.amr --lang pt"])
@pytest.mark.parametrize("name", ["backups/monday.semalign", "test.db-wal"])
def test_no_output_replaces_a_backup_or_a_part_of_a_database(store, desk, file, semalign, tmp_path, command, name):
    back_up(store, file)
    kept = (tmp_path / name).read_bytes()
    done = semalign(f"{command} -o {name}")
    assert (done.returncode, "is left as it was" in done.stderr) == (1, True)
    assert (tmp_path / name).read_bytes().startswith(kept)


def test_the_commands_move_a_project(store, desk, file, tmp_path, monkeypatch):
    def run(*arguments):
        done = subprocess.run([sys.executable, "-m", "semalign_core", *arguments], capture_output=True, text=True)
        return done.returncode, done.stderr.strip()

    desk.decide("a")
    summary = "1 corpus, 4 records and 1 decision"
    assert run("backup", file) == (0, f"Backed up {summary} from {store.description}")
    monkeypatch.setenv("SEMALIGN_DB", str(tmp_path / "new.db"))
    assert run("restore", file) == (0, f"Restored {summary} into {tmp_path / 'new.db'}")
