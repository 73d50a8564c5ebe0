import sqlite3
import sys
import threading
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sqlalchemy import create_engine, event, func, inspect, select

from semalign import export
from semalign_core.errors import SemAlignError
from semalign_core.project.corpora import find_corpus, list_corpora, remove_corpus, restore_corpus
from semalign_core.project.decisions import Batch
from semalign_core.project.samples import add_samples_once
from semalign_core.store.backends import sqlite
from semalign_core.store.database import Store, StoreUnavailable, put, to_url
from semalign_core.store.schema import items, settings
from tests.project.repairs import Shop


@pytest.mark.only_on("sqlite")
def test_a_file_that_is_no_database_is_named(database):
    database.write_text("some notes " * 200)
    with pytest.raises(SemAlignError, match="not a database"):
        Store()


def test_samples_do_not_come_back_once_removed(store):
    add_samples_once(store)
    assert {(corpus.name, corpus.item_count, corpus.problem_count) for corpus in list_corpora(store)} >= {
        ("English sample", 30, 0),
        ("Portuguese sample", 30, 0),
    }
    remove_corpus(store, find_corpus(store, "English sample"))
    add_samples_once(store)
    assert "English sample" not in [corpus.name for corpus in list_corpora(store)]


def test_a_removed_corpus_comes_back_with_its_decisions(store, desk):
    desk.decide("a")
    first, first_review = desk.corpus, desk.review
    remove_corpus(store, first)
    desk.load(desk.text)
    restore_corpus(store, first)
    assert [corpus.name for corpus in list_corpora(store)] == ["otters", "otters 2"]
    assert (desk.review.progress().gold_count, first_review.progress().gold_count) == (0, 1)


def test_nothing_is_saved_in_a_removed_corpus_until_it_is_restored(store, desk):
    decision, shop = desk.decision("a"), Shop(store)
    repairer, edit = shop.repairer(), shop.edited(graph="(s / swim-01)")
    batch = Batch("all", [decision.item_id], lambda *_: decision)
    remove_corpus(store, desk.corpus)
    for attempt in (
        partial(desk.review.decide, decision),
        partial(desk.review.decide_many, batch),
        partial(repairer.save, *edit),
    ):
        with pytest.raises(StoreUnavailable, match="otters has been removed"):
            attempt()
    restore_corpus(store, desk.corpus)
    assert desk.item("a").history == []
    assert not desk.review.decide(decision).stale


def run_sql(location, *statements):
    """Work on a database as another program would, and list its tables."""
    url = to_url(str(location))
    engine = create_engine(url)
    with engine.begin() as connection:
        for statement in statements:
            connection.exec_driver_sql(statement)
        found = inspect(connection).get_table_names()
    engine.dispose()
    return found


READING_COMMANDS = ["export a", "undo-import a", "progress a", "agree --corpus a", "accounts list", "backup a.semalign"]


@pytest.mark.parametrize("command", [*READING_COMMANDS, "assign a --to ana", "accounts revoke ana"])
def test_a_command_that_needs_a_project_makes_none(semalign, database, backend, command):
    done = semalign(command)
    assert (done.returncode, "There is no SemAlign project in" in done.stderr) == (1, True)
    assert not database.exists() if backend == "sqlite" else run_sql(database) == []


@pytest.mark.only_on("sqlite")
def test_the_library_makes_no_database_to_export_from(tmp_path):
    with pytest.raises(SemAlignError, match="no SemAlign project"):
        export("otters", database=tmp_path / "mistyped" / "lab.db")
    assert not (tmp_path / "mistyped").exists()


@pytest.mark.parametrize(
    "statements",
    [
        ["CREATE TABLE recipes (name text)"],
        ["CREATE TABLE alembic_version (version_num text)", "INSERT INTO alembic_version VALUES ('0003')"],
    ],
)
def test_another_programs_database_is_left_as_it_was(database, backend, statements):
    tables, content = run_sql(database, *statements), backend == "sqlite" and database.read_bytes()
    with pytest.raises(SemAlignError, match="another program's tables"):
        Store()
    assert (run_sql(database), backend == "sqlite" and database.read_bytes()) == (tables, content)


@pytest.mark.only_on("postgresql")
def test_a_shared_postgresql_database_is_used_only_through_a_schema_of_our_own(database):
    run_sql(database, "CREATE SCHEMA shop", "CREATE TABLE shop.items (name text)", "CREATE SCHEMA lab")
    with pytest.raises(SemAlignError, match="another program's tables"):
        Store()
    with closing(Store(f"{database}?options=-csearch_path%3Dlab")) as store:
        assert list_corpora(store) == []


@pytest.mark.only_on("sqlite")
@pytest.mark.skipif(sys.platform != "linux", reason="it imitates Linux's list of mounts")
@pytest.mark.parametrize("kind", ["nfs4", "cifs", "fuse.sshfs", "lustre"])
def test_write_ahead_mode_is_used_only_on_a_local_disk(tmp_path, monkeypatch, kind):
    def mode_on(kind):
        folder = str(file.parent.resolve()).replace(" ", r"\040")
        mounts.write_text(f"/dev/a / ext4 rw 0 0\nb {folder} autofs rw 0 0\nc {folder} {kind} rw 0 0\n", "utf-8")
        with closing(Store(file)) as store, closing(sqlite3.connect(file)) as other:
            store.set_setting("kinds", f"{store.setting('kinds') or ''}+")
            return other.execute("PRAGMA journal_mode").fetchone()[0], store.setting("kinds")

    file = tmp_path / "ana lima" / "lab.db"
    monkeypatch.setattr(sqlite, "_LINUX_MOUNTS", mounts := tmp_path / "mounts")
    assert [mode_on("xfs"), mode_on(kind), mode_on("ext4")] == [("wal", "+"), ("delete", "++"), ("wal", "+++")]


@pytest.mark.only_on("sqlite")
def test_no_statement_needs_sqlite_3_35(store):
    statements = []
    event.listen(store._engine, "before_cursor_execute", lambda _, __, statement, *___: statements.append(statement))
    (shop := Shop(store)).load()
    shop.decide("ana", {})
    shop.load("# ::snt Rain.\n(r / rain-01)")
    assert statements and not [statement for statement in statements if "RETURNING" in statement]


def count_settings(connection):
    return connection.scalar(select(func.count()).select_from(settings))


def test_reading_sees_one_snapshot(store):
    with store.reading() as connection:
        assert count_settings(connection) == 0
        store.set_setting("colour", "blue")
        assert count_settings(connection) == 0
    assert store.setting("colour") == "blue"


def test_readings_can_share_a_snapshot_within_one_thread(store):
    with pytest.raises(ZeroDivisionError), store.one_snapshot(), ThreadPoolExecutor(1) as other:
        assert store.setting("colour") is None
        store.set_setting("colour", "blue")
        assert (store.setting("colour"), other.submit(store.setting, "colour").result()) == (None, "blue")
        raise ZeroDivisionError
    assert store.setting("colour") == "blue"


def test_a_change_that_fails_leaves_nothing(store):
    with pytest.raises(ZeroDivisionError), store.writing() as connection:
        put(connection, settings, {"name": "colour"}, {"value": "blue"})
        raise ZeroDivisionError
    assert store.setting("colour") is None


def test_writers_of_several_processes_take_turns(store):
    def count_up(writer):
        with writer.writing() as connection:
            value = int(connection.scalar(select(settings.c.value)) or 0)
            put(connection, settings, {"name": "count"}, {"value": str(value + 1)})

    with closing(Store()) as second, closing(Store()) as third, ThreadPoolExecutor(40) as pool:
        list(pool.map(count_up, [store, second, third] * 50))
    assert store.setting("count") == "150"


def test_a_whole_team_reads_at_once(store):
    everyone = threading.Barrier(25)

    def read(_):
        with store.reading() as connection:
            everyone.wait(timeout=60)
            return count_settings(connection)

    with ThreadPoolExecutor(25) as pool:
        assert list(pool.map(read, range(25))) == [0] * 25


def test_any_text_comes_back_as_it_went_in(store):
    @given(st.text("\0\1\2\3\\%'水🦦") | st.text())
    def check(text):
        store.set_setting(text, text)
        assert store.setting(text) == text

    check()


def test_floats_keep_every_digit(store, desk):
    with store.writing() as connection:
        connection.execute(items.update().values(sureness=0.1 + 0.2))
        assert set(connection.scalars(select(items.c.sureness))) == {0.1 + 0.2}


def test_ids_are_found_in_their_own_case_only(store, desk):
    assert desk.item("d").label == "c;d"
    with pytest.raises(SemAlignError, match="no id D"):
        desk.item("D")


@pytest.mark.parametrize(
    "location",
    [
        "postgres:/ana:hunter2@127.0.0.1/lab",
        "postgresql://ana:hunter2/lab",
        "postgresql://ana:x@hunter2@127.0.0.1/lab",
        "postgresql://127.0.0.1/lab&password=hunter2",
        "jdbc:postgresql://127.0.0.1/lab?password=hunter2",
        "ana:hunter2@127.0.0.1/lab",
        "host=127.0.0.1 password=hunter2",
        "mysql://ana:hunter2@127.0.0.1/lab",
        "sqlite://",
        "~nobody9/lab.db",
        "sqlite:///~nobody9/lab.db",
    ],
)
@pytest.mark.only_on("sqlite")
def test_a_mistyped_url_is_refused_and_not_repeated(location):
    with pytest.raises(SemAlignError, match=r"SEMALIGN_DB|must be a SQLite file") as caught:
        to_url(location)
    assert "hunter2" not in str(caught.value)


@pytest.mark.only_on("sqlite")
@pytest.mark.parametrize("location", ["~/lab@home.db", "sqlite:///~/lab@home.db"])
def test_a_file_may_be_named_from_the_home_folder(location):
    assert to_url(location).database == str(Path.home() / "lab@home.db")


@pytest.mark.only_on("postgresql")
def test_the_password_may_be_kept_out_of_the_url(database, postgres, monkeypatch):
    monkeypatch.setenv("PGPASSWORD", postgres.password)
    with closing(Store(database.replace(f":{postgres.password}", ""))) as store:
        assert list_corpora(store) == []


@pytest.mark.only_on("postgresql")
@pytest.mark.parametrize("scheme", ["postgres", "postgresql", "postgresql+psycopg2"])
def test_postgresql_opens_by_any_usual_url(store, database, postgres, scheme):
    store.set_setting("colour", "blue")
    with closing(Store(database.replace("postgresql", scheme))) as other:
        assert other.setting("colour") == "blue"
        assert other.description == database.replace(f":{postgres.password}", "")


@pytest.mark.only_on("postgresql")
@pytest.mark.parametrize(
    ("rest", "cause"),
    [
        ("semalign:hunter2@{server}/postgres", "password authentication failed"),
        ("semalign@{server}/postgres?password=hunter2", "password authentication failed"),
        ("semalign:{password}@{server}/lab", '"lab" does not exist'),
        ("semalign:{password}@{server}/postgres?colour=blue", 'invalid connection option "colour"'),
    ],
)
def test_a_failure_to_connect_names_its_cause_and_no_password(postgres, rest, cause):
    url = "postgresql://" + rest.format(server=f"127.0.0.1:{postgres.port}", password=postgres.password)
    with pytest.raises(StoreUnavailable, match=cause) as caught:
        Store(url)
    logged = "".join(traceback.format_exception(caught.value))
    assert "hunter2" not in logged and postgres.password not in logged


@pytest.mark.only_on("postgresql")
def test_a_missing_driver_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "psycopg", None)
    with pytest.raises(SemAlignError, match=r'pip install -e ".*\[postgres\]"$'):
        Store()


@pytest.mark.only_on("postgresql")
def test_a_restart_of_postgresql_is_survived(store, postgres):
    store.set_setting("colour", "blue")
    postgres.stop()
    postgres.start()
    assert store.setting("colour") == "blue"
    try:
        with pytest.raises(StoreUnavailable), store.writing() as connection:
            put(connection, settings, {"name": "colour"}, {"value": "red"})
            postgres.stop()
        with pytest.raises(StoreUnavailable, match="Connection refused"):
            store.setting("colour")
    finally:
        postgres.start()
    store.set_setting("shade", "dark")
    assert (store.setting("colour"), store.setting("shade")) == ("blue", "dark")


@pytest.mark.only_on("postgresql")
def test_only_an_encoding_that_holds_every_language_is_used(postgres):
    with pytest.raises(SemAlignError, match="LATIN1, cannot hold every language"):
        Store(postgres.new_database("ENCODING LATIN1"))
    with closing(Store(postgres.new_database("ENCODING SQL_ASCII"))) as store:
        store.set_setting("水獭", "lontra-anã")
        assert store.setting("水獭") == "lontra-anã"
