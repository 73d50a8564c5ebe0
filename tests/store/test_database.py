import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext

from semalign_core.errors import SemAlignError
from semalign_core.store.corpora import find_corpus, list_corpora, remove_corpus, restore_corpus
from semalign_core.store.database import Store
from semalign_core.store.samples import add_samples_once
from semalign_core.store.schema import metadata


def test_migrations_build_the_schema(store):
    with store.reading() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_a_database_from_a_newer_release_is_refused(store):
    with store.writing() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(SemAlignError, match="newer SemAlign"):
        Store()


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
