"""What keeps a large corpus from holding others up, tried on small ones with tiny steps."""

from datetime import timedelta

import pytest
from sqlalchemy import event, func, select

from semalign_core.errors import SemAlignError
from semalign_core.store import indexing, loading, merging, queue, slices
from semalign_core.store.assignments import Plan, assign
from semalign_core.store.corpora import find_corpus, list_corpora
from semalign_core.store.exploring import Explorer
from semalign_core.store.importing import import_corpus
from semalign_core.store.items import Status
from semalign_core.store.queue import Filter, Order, Queue, Scope
from semalign_core.store.schema import corpora, indexes, items
from tests.support import aligner_for, read


def owls(count, start=0):
    return "".join(f"\n# ::id o{n}\n# ::snt {n} owls\n(o / owl :quant {n})\n" for n in range(start, start + count))


def load(store, name, text):
    return import_corpus(store, name, read(text), aligner_for("en"))


def labels(store, corpus):
    with store.reading() as connection:
        return list(connection.scalars(select(items.c.label).filter_by(corpus_id=corpus.id).order_by(items.c.position)))


def interrupt():
    raise KeyboardInterrupt


@pytest.fixture
def in_pause(monkeypatch):
    """Store one row a transaction, and do the things given in the first pauses."""

    def plan(*actions):
        waiting = list(actions)
        monkeypatch.setattr(merging, "_STEP", 1)
        monkeypatch.setattr(slices, "_SECONDS_AT_A_TIME", 0.0)
        monkeypatch.setattr(slices, "_pause", lambda: waiting and (waiting.pop(0) or bool)())
        return waiting

    return plan


def test_an_annotator_saves_while_a_new_release_is_stored(desk, in_pause):
    in_pause(None, None, lambda: desk.decide("c;d", links={"o": 1}))
    imported = desk.load(desk.text.replace("(o / otter))", "(x / otter))") + owls(2))
    assert (imported.replaced, imported.added, imported.corpus.item_count, imported.corpus.bad_count) == (2, 2, 6, 1)
    assert [link.elements for link in desk.item("c;d").current.links] == [{"x"}]


def test_a_new_corpus_is_hidden_until_it_is_whole_and_erased_if_it_never_is(store, in_pause, monkeypatch):
    in_pause(None, None, interrupt)
    with pytest.raises(KeyboardInterrupt):
        load(store, "owls", owls(5))
    assert list_corpora(store) + list_corpora(store, removed=True) == []
    monkeypatch.setattr(loading, "_ABANDONED_AFTER", timedelta(0))
    load(store, "owls", owls(5))
    with store.reading() as connection:
        assert [connection.scalar(select(func.count()).select_from(table)) for table in (corpora, items)] == [1, 5]


def test_a_stopped_addition_says_so_and_can_be_finished(store, in_pause):
    load(store, "owls", owls(1))
    in_pause(None, None, interrupt)
    with pytest.raises(SemAlignError, match="import it again"):
        load(store, "owls", owls(5))
    assert find_corpus(store, "owls").item_count == 2
    assert labels(store, load(store, "owls", owls(5)).corpus) == ["o0", "o1", "o2", "o3", "o4"]


@pytest.mark.parametrize("exists", [False, True])
def test_two_imports_at_once_store_each_record_once(store, in_pause, exists):
    if exists:
        load(store, "owls", owls(1))
    waiting = in_pause(None, None, lambda: load(store, "owls", owls(4)))
    corpus = load(store, "owls", owls(5)).corpus
    assert (waiting, corpus.item_count, labels(store, corpus)) == ([], 5, ["o0", "o1", "o2", "o3", "o4"])


def test_an_index_in_parts_is_read_as_one_and_mended(store, monkeypatch):
    def words():
        tokens = Explorer(store).view(corpus, "ana", is_lead=True).index.tokens
        return sorted(tokens.text("word", row) for row in range(len(tokens)))

    monkeypatch.setattr(indexing, "_PART", 2)
    corpus, expected = load(store, "owls", owls(5)).corpus, [*"01234", *["owls"] * 5]
    assert words() == expected
    with store.writing() as connection:
        assert connection.execute(indexes.delete().filter_by(part=1)).rowcount == 1
    assert words() == expected
    monkeypatch.setattr(indexing, "read_graph", None)  # so the mended index was saved
    assert words() == expected


@pytest.mark.parametrize("order", Order)
@pytest.mark.parametrize("scope", [Scope.ALL, Scope.ASSIGNED, Scope.DISPUTED])
def test_a_sparse_queue_has_the_same_order_either_way(store, desk, monkeypatch, order, scope):
    def walks():
        found = Queue(store, desk.corpus, "ana", order, Filter.FLAGGED if scope is Scope.ALL else Filter.ALL, scope)
        return [found.following(at, 2, backwards=back) for at in (None, *everything) for back in (False, True)]

    desk.load(desk.text + owls(6))
    for label in ("a", "c;d", "a~2", "o2", "o5"):
        desk.decide(label, Status.FLAGGED)
    if scope is Scope.ASSIGNED:
        assign(store, desk.corpus, Plan(("ana", "rui"), overlap=0))
    everything = Queue(store, desk.corpus, "ana").following(None, 20)
    nearby = walks()
    monkeypatch.setattr(queue, "_NEARBY", 0)
    assert walks() == nearby
    monkeypatch.setattr(Queue, "_candidates", lambda _: None)
    assert walks() == nearby
    assert len(nearby[0]) == 2


@pytest.mark.only_on("sqlite")
def test_a_queue_takes_no_more_steps_in_a_larger_corpus(store, desk, monkeypatch):
    def steps():
        taken.clear()
        for order in Order:
            for wanted in Filter:
                for scope in Scope:
                    found = Queue(store, desk.corpus, "ana", order, wanted, scope)
                    found.size(), found.following(None, 5), found.following(first, 5, backwards=True)
        return len(taken)

    taken = []
    monkeypatch.setattr(queue, "_NEARBY", 10)
    event.listen(store._engine, "checkout", lambda raw, *_: raw.set_progress_handler(lambda: taken.append(1), 1))
    desk.load(owls(30))
    first = desk.decide("a", Status.FLAGGED).item_id
    small = steps()
    desk.load(owls(600, start=30))
    assert steps() < 1.2 * small
