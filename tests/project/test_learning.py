"""The aligner follows each annotator's gold, and a corpus's convention."""

import json
import re
import time
import uuid
from dataclasses import replace

import pytest
from sqlalchemy import select

from semalign_core.align import Method, Settings, make_aligner
from semalign_core.align.conventions import load_convention
from semalign_core.align.default.learner import train
from semalign_core.align.default.model import Model
from semalign_core.model import FROM_FILE, Action, Decision, Status
from semalign_core.project import Filter, Order, Plan, Project, What, learning
from semalign_core.project.decisions import DecisionLog
from semalign_core.project.learning import Trainer
from semalign_core.project.proposals import least_confidence, proposer_for
from semalign_core.project.review import Review
from semalign_core.store.schema import items, models
from semalign_core.text import load_language
from tests import basque
from tests.support import read, spell

SIZE = 40
CITY = '# ::id {}\n# ::tok Otters never visit New York\n(v / visit-01 :polarity - :ARG0 (o / otter) :ARG1 (c / city :name (n / name :op1 "New" :op2 "York")))\n'  # noqa: E501


@pytest.fixture
def project(store):
    with Project() as opened:
        yield opened


def load(project, text, language="eu", name="notes", **given):
    records = read(text)
    settings = project.settings_for(name, Settings(**given), records, language)
    aligner = make_aligner(language, Method.SEMALIGN, settings)
    return project.imports.add(name, records, aligner, settings=settings).corpus


@pytest.fixture
def ana(project):
    return project.review(load(project, basque.corpus(SIZE)), "ana")


def item(review, number):
    [found] = review.items([review.queue().find(f"#{number}")])
    return found


def correct(review, numbers, status=Status.ACCEPTED):
    for number in numbers:
        one = item(review, number)
        links, shown = (None, None) if status is Status.TODO else (basque.gold(number), one.proposal)
        base = one.current and one.current.uid
        review.decide(Decision(uuid.uuid4().hex, one.id, Action.ACCEPT, status, links, shown, base=base))


def is_right(review, number=SIZE):
    return item(review, number).proposal == basque.gold(number)


def learnt(review):
    with review.snapshot() as overview:
        return overview.learnt


def test_proposals_follow_ones_own_gold_until_it_is_undone(project, ana):
    correct(ana, range(1, 11))
    assert not is_right(ana)  # no request fits a model
    ana.learning.catch_up()
    rui = project.review(ana.corpus, "rui")
    rui.learning.catch_up()
    assert (is_right(ana), is_right(rui), learnt(ana).sentences, learnt(rui)) == (True, False, 10, None)
    assert item(ana, 10).current.shown != basque.gold(10)
    with Project() as restarted:
        assert is_right(restarted.review(ana.corpus, "ana"))
    correct(ana, range(1, 11), Status.TODO)
    ana.learning.catch_up()
    assert (is_right(ana), learnt(ana)) == (False, None)


def test_nothing_is_fitted_again_while_the_gold_is_the_same(ana):
    correct(ana, range(1, 4))
    ana.learning.catch_up()
    correct(ana, [4], Status.DRAFT)
    ana.learning.catch_up(lambda _: pytest.fail("It was fitted again"))


def test_tabs_share_one_aligner(store, ana):
    assert proposer_for(store, ana.corpus, "ana") is proposer_for(store, ana.corpus, "rui")
    correct(ana, range(1, 4))
    ana.learning.catch_up()
    assert proposer_for(store, ana.corpus, "ana") is proposer_for(store, ana.corpus, "ana")
    assert proposer_for(store, ana.corpus, "ana") is not proposer_for(store, ana.corpus, "rui")


def test_a_repair_that_flags_gold_is_unlearnt(project, ana):
    correct(ana, range(1, 4))
    ana.learning.catch_up()
    load(project, re.sub(r"Words: \w+ ", "Words: ", basque.corpus(1)).replace(" 6\n", "\n"))
    ana.learning.catch_up()
    assert (item(ana, 1).current.status, learnt(ana).sentences) == (Status.FLAGGED, 2)


def test_gold_from_a_file_teaches_everyone_and_scores_nothing(store, project):
    ana = project.review(corpus := load(project, basque.corpus(SIZE, linked=10)), "ana")
    with store.writing() as connection:
        log = DecisionLog(connection, corpus.id, "lead")
        for state in log.load(ana.queue().following(None, 10)):
            links = (state.proposal, state.proposal)
            log.append(
                state, Decision(f"d{state.id}", state.id, Action.ACCEPT, Status.ACCEPTED, *links, author=FROM_FILE)
            )
    ana.learning.catch_up()
    lead = project.review(corpus, "lead")
    assert is_right(ana)
    assert (lead.progress().gold_count, lead.progress().counts("span"), lead.undo_and_redo()) == (
        10,
        (0, 0, 0),
        ([], []),
    )


def test_an_export_has_the_proposals_of_all_the_gold_so_far(project, ana):
    correct(ana, range(1, 11))
    *_, last = project.export(ana.corpus, "ana").records(What.CURRENT)
    assert last.layer().alignments == basque.gold(SIZE)


def test_the_downloaded_model_aligns_as_the_app_does(ana, tmp_path):
    correct(ana, range(1, 11))
    (file := tmp_path / "model.json").write_text(ana.learning.model_text(), "utf-8")
    aligner = make_aligner("eu", Method.SEMALIGN, Settings(model=Model.load(file)))
    assert aligner.align(item(ana, SIZE).record).alignments == basque.gold(SIZE)


def test_a_blind_campaign_stays_blind(project, ana):
    correct(ana, range(1, 11))
    ana.learning.catch_up()
    project.team.campaign(ana.corpus).assign(Plan(("ana",), hides_proposals=True))
    blind = project.review(ana.corpus, "ana")
    last = item(blind, SIZE)
    assert (last.proposal, last.unlinked, last.alternatives, learnt(blind)) == ((), {}, {}, None)
    assert blind.queue(Order.LEAST_SURE).following(None, SIZE) == blind.queue().following(None, SIZE)


@pytest.mark.only_on("sqlite")
@pytest.mark.slow
def test_the_trainer_learns_in_the_background(store, ana):
    review, deadline = Review(store, ana.corpus, "ana", trainer=Trainer()), time.monotonic() + 120
    correct(review, range(1, 11))
    while not learnt(review):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    assert is_right(review)


# The order of the queue


def test_the_least_sure_order_follows_what_is_learnt(store, ana):
    correct(ana, range(1, 11))
    ana.learning.catch_up()
    order, proposer = (
        ana.queue(Order.LEAST_SURE, Filter.TODO).following(None, SIZE),
        proposer_for(store, ana.corpus, "ana"),
    )
    confidences = [least_confidence(proposer.aligner.align(ana.record(one))) for one in order]
    assert (len(order), confidences) == (SIZE - 10, sorted(confidences))


@pytest.mark.parametrize("most_ranked", [6, 300])
def test_a_new_order_neither_skips_nor_repeats_for_a_tab_that_loads_ahead(ana, monkeypatch, most_ranked):
    monkeypatch.setattr(learning, "_MOST_RANKED", most_ranked)
    queue = ana.queue(Order.LEAST_SURE)
    known = queue.following(None, 11)
    for at in range(SIZE):
        [shown] = ana.items([known[at]])
        queue.bookmark(shown.label)
        if at % 7 == 3:
            correct(ana, [shown.position])
            ana.learning.catch_up()
        known += queue.following(known[-1], 1)
    assert sorted(known) == ana.queue().following(None, SIZE)
    assert queue.following(None, SIZE, backwards=True) == known[::-1]
    assert queue.following(known[-1], SIZE, backwards=True) == known[-2::-1]


# Conventions


def test_a_convention_renews_only_our_own_proposals_of_undecided_items(store, project):
    linked = CITY.format("linked").replace("\n(", "\n# ::alignments 1-2|0.0 2-3|0\n(")
    corpus = load(project, CITY.format("open") + CITY.format("done") + linked, "en", convention=load_convention("jamr"))
    review = project.review(corpus, "ana")
    done = item(review, 2)
    review.decide(Decision("d", done.id, Action.ACCEPT, Status.ACCEPTED, done.proposal, done.proposal))
    progress = review.progress()

    def stored():
        with store.reading() as connection:
            texts = connection.scalars(select(items.c.proposal).filter_by(corpus_id=corpus.id).order_by(items.c.id))
            return [[link["elements"] for link in json.loads(text)] for text in texts]

    before = stored()
    assert project.change_convention(corpus, load_convention("umr")).endswith("new proposals for 1 record")
    assert [old == new for old, new in zip(before, stored(), strict=True)] == [False, True, True]
    assert (project.corpus("notes").convention.name, review.progress()) == ("umr", progress)
    assert item(review, 2).current.links == done.proposal
    for_rui = item(project.review(corpus, "rui"), 2)
    assert "never=-" in spell(done.record, done.proposal)
    assert spell(for_rui.record, for_rui.proposal)[:2] == ["Otters=otter", "visit=visit-01"]
    assert "gives constants no words" in item(review, 3).proposal[0].reason
    assert "already has" in project.change_convention(corpus, load_convention("umr"))


def test_nodes_that_take_no_words_do_not_count_in_the_live_score(project):
    review = project.review(load(project, CITY.format("a"), "en", convention=load_convention("umr")), "ana")
    one = item(review, 1)
    negation = replace(one.proposal[0], tokens=(1,), elements=frozenset({one.record.graph.nodes[1].id}))
    review.decide(Decision("d", one.id, Action.ACCEPT, Status.CHANGED, (*one.proposal, negation), one.proposal))
    assert review.progress().counts("span") == (3, 3, 3)


def test_a_starting_model_stays_with_its_corpus_and_its_convention(project):
    model = train(read(basque.corpus(10, linked=10)), load_language("eu")).model
    load(project, basque.corpus(SIZE - 1), model=model)
    review = project.review(corpus := load(project, basque.corpus(SIZE)), "ana")
    assert (corpus.convention.name, is_right(review, 1), is_right(review)) == ("umr", True, True)
    project.change_convention(corpus, load_convention("jamr"))
    assert not is_right(review)
    project.change_convention(corpus, load_convention("umr"))
    assert is_right(review)


def test_undoing_an_import_takes_back_its_model(project, store):
    def stored():
        with store.reading() as connection:
            return connection.scalars(select(models.c.digest)).all()

    one, two = (train(read(basque.corpus(n, linked=n)), load_language("eu")).model for n in (10, 12))
    load(project, basque.corpus(SIZE))
    review = project.review(corpus := load(project, basque.corpus(SIZE), model=one), "ana")
    first = stored()
    load(project, basque.corpus(SIZE + 1), model=two)
    assert stored() != first
    assert "model" in project.imports.undo(corpus)
    assert stored() == first and is_right(review)
    project.imports.undo(corpus)
    assert stored() == [] and not is_right(review)


def test_a_files_links_come_with_alternatives_and_its_unlinked_nodes_with_a_confidence(project):
    text = basque.corpus(1, linked=1).replace("s1a: 1-1", "s1a: 0-0").replace("s1t: 2-2\n", "")
    one = item(project.review(load(project, text), "ana"), 1)
    assert one.proposal[0].confidence >= 0.85
    assert one.unlinked["s1t"] < one.unlinked["s1a"] < 0.9  # the file says nothing of the first
    assert [alternative.tokens for alternative in one.alternatives["s1a"][:2]] == [(), (0,)]
    assert sum(alternative.probability for alternative in one.alternatives["s1a"]) == pytest.approx(1, abs=0.01)
    assert one.record.layer().unlabelled == {"s1t"}
