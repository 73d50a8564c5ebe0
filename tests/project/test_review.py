import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from semalign_core.errors import SemAlignError
from semalign_core.model.decision import GOLD, Action, Status
from semalign_core.project.queue import Filter, Order, Queue
from semalign_core.score.alignments import count
from semalign_core.score.metrics import Counts

FIX = {"d": 6, "o": 1}


def labels(desk, queue, start=None, **more):
    return [desk.review.items([item])[0].label for item in queue.following(start, 10, **more)]


def test_the_store_tells_accepted_from_changed(desk):
    assert desk.decide("a", Status.CHANGED).status is Status.ACCEPTED
    assert desk.decide("c", Status.ACCEPTED, FIX).status is Status.CHANGED


def test_a_decision_sent_twice_is_stored_once(desk):
    decision = desk.decision("a")
    assert desk.review.decide(decision) == desk.review.decide(decision)
    assert (len(desk.item("a").history), desk.review.progress().gold_count) == (1, 1)


def test_a_stale_decision_is_kept_but_not_current(desk):
    first, late = desk.decision("a"), desk.decision("a", links={"o": 1})
    desk.review.decide(first)
    assert desk.review.decide(late).stale
    item = desk.item("a")
    assert ([decision.uid for decision in item.history], item.current.uid) == ([first.uid, late.uid], first.uid)


def test_two_tabs_that_agree_are_no_conflict(desk):
    decisions = [desk.decision("a"), desk.decision("a")]
    assert [desk.review.decide(decision).stale for decision in decisions] == [False, False]


def test_of_many_tabs_at_once_exactly_one_is_current(desk):
    decisions = [desk.decision("a", Status.FLAGGED, note=str(tab)) for tab in range(8)]
    with ThreadPoolExecutor(8) as pool:
        assert Counter(saved.stale for saved in pool.map(desk.review.decide, decisions)) == {True: 7, False: 1}


def test_a_link_outside_the_record_is_refused(desk):
    with pytest.raises(SemAlignError, match="has no x"):
        desk.decide("a", links={"x": 0})
    assert desk.item("a").history == []


def test_tallies_equal_a_recount_after_any_decisions(desk):
    rng = random.Random(1)
    for _ in range(60):
        links = rng.choice([None, {"o": rng.randrange(3)}, {}])
        desk.decide(rng.choice(["a", "c", "a~2"]), rng.choice([s for s in Status if s is not Status.UNSEEN]), links)
        current = [(item.current, item.record.graph) for item in map(desk.item, ["a", "c", "a~2"]) if item.current]
        progress = desk.review.progress()
        assert progress.statuses == Counter(d.status for d, _ in current if d.status is not Status.TODO)
        for metric in ("span", "link"):
            counts = [count(metric, d.links, d.shown, graph) for d, graph in current if d.status in GOLD]
            assert progress.counts(metric) == sum(counts, Counts())


def test_undo_and_redo_are_read_from_the_decisions(desk):
    first, second = desk.decide("a"), desk.decide("c")
    desk.decide("c", Status.TODO, action=Action.UNDO, reverses=second.uid)
    assert desk.review.undo_and_redo() == ([(first.item_id, first.uid)], [(second.item_id, second.uid)])
    third = desk.decide("a~2")
    assert desk.review.undo_and_redo() == ([(first.item_id, first.uid), (third.item_id, third.uid)], [])


def test_queues(store, desk):
    def queue(*settings):
        return Queue(store, desk.corpus, "ana", *settings)

    desk.decide("c", Status.FLAGGED)
    desk.decide("a", Status.DRAFT)
    assert labels(desk, queue()) == ["a", "c;d", "a~2"]
    assert labels(desk, queue(), desk.item("a~2").id, backwards=True) == ["c;d", "a"]
    assert labels(desk, queue(Order.FILE, Filter.TODO)) == ["a", "a~2"]
    assert labels(desk, queue(Order.FILE, Filter.FLAGGED)) == ["c;d"]
    assert labels(desk, queue(Order.LEAST_SURE))[-1] == "a"


def test_an_item_is_found_by_id_or_position(desk):
    assert [desk.item(name).label for name in ("a", "a~2", "d", "c;d", "#4")] == ["a", "a~2", "c;d", "c;d", "a~2"]
    for name, cause in (("b", "could not be read"), ("%", "no id %")):
        with pytest.raises(SemAlignError, match=cause):
            desk.item(name)


def test_the_queue_is_resumed_for_each_annotator(store, desk):
    queue = Queue(store, desk.corpus, "ana", Order.LEAST_SURE, Filter.TODO)
    queue.bookmark("c;d")
    assert Queue(store, desk.corpus, "ana").resumed() == (queue, "c;d")
    assert Queue(store, desk.corpus, "rui").resumed() == (Queue(store, desk.corpus, "rui"), "")


def test_an_empty_proposal_that_was_shown_is_judged_as_empty(desk):
    desk.review.decide(replace(desk.decision("a", links={"o": 0}), shown=()))
    assert desk.review.progress().counts("link") == (0, 0, 1)
