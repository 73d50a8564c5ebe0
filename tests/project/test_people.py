from dataclasses import replace

import pytest

from semalign_core.errors import SemAlignError
from semalign_core.model.decision import FINAL, Action, Decision, Status
from semalign_core.project.exports import Export, What
from semalign_core.project.lessons import Lessons
from semalign_core.project.review import Review
from semalign_core.project.team.accounts import Account, Accounts, Role
from semalign_core.project.team.adjudication import Adjudication
from semalign_core.project.team.assignments import Plan
from semalign_core.project.team.campaign import Campaign, Team
from semalign_core.store import schema


@pytest.fixture
def keys(store, desk, second_desk):
    """Ana has tried a lesson, and the lead has chosen her version of a record."""
    made = Accounts(store).add_all(["lead"], Role.LEAD)
    made |= Accounts(store).add_all(["ana", "rui"], Role.ANNOTATOR)
    Campaign(store, desk.corpus).assign(Plan(("ana", "rui"), overlap=1))
    desk.decide("a", links={"s": 1, "o": 0})
    second_desk.decide("a", links={"s": 1})
    lead = Adjudication(store, desk.corpus, "lead")
    [item] = lead.items(lead.queue().following(None, 1))
    links = tuple(replace(link, votes=None) for link in item.proposal)
    lead.decide(Decision("x", item.id, Action.ACCEPT, Status.ACCEPTED, links, item.proposal))
    with store.writing() as connection:
        connection.execute(schema.exercise_work.insert().values(learner="ana", lesson="reading", exercise="1"))
    return made


def credits_of(desk):
    [record] = Export(desk.store, desk.corpus, FINAL).records(What.GOLD)
    return [record.layer().annotator, *(link.reason for link in record.layer().alignments)]


def test_a_new_name_takes_the_key_the_sign_in_and_all_the_work(store, desk, keys):
    token = Accounts(store).sign_in(keys["ana"])
    assert Accounts(store).rename("ana", r" Lima,  Ana \1") == (name := r"Lima, Ana \1")
    Accounts(store).rename("lead", "Lead")
    for kept in (token, Accounts(store).sign_in(keys["ana"])):
        assert Accounts(store).signed_in(kept) == Account(name, Role.ANNOTATOR)
    assert credits_of(desk) == ["Lead", f"Chosen by Lead, as {name} had it", f"Agreed by {name}, rui"]
    assert Campaign(store, desk.corpus).plan().annotators == (name, "rui")
    assert (list(Campaign(store, desk.corpus).progress_by_annotator()), Lessons(store).learners()) == (
        [name, "rui"],
        {name},
    )


def test_whoever_gets_a_freed_name_gets_none_of_its_work(store, desk, keys):
    token = Accounts(store).sign_in(keys["ana"])
    assert Accounts(store).remove("ana") == "ana (former)"
    Accounts(store).add("ana", Role.ANNOTATOR)
    assert Accounts(store).signed_in(token) is None
    assert (desk.item("a").history, Review(store, desk.corpus, "ana").progress().gold_count) == ([], 0)
    assert (Campaign(store, desk.corpus).share_sizes(), Lessons(store).learners()) == (
        {"ana (former)": 3, "rui": 3},
        {"ana (former)"},
    )
    assert credits_of(desk)[1] == "Chosen by lead, as ana (former) had it"
    desk.decide("c;d")
    assert Accounts(store).remove("ana") == "ana (former 2)"


def test_no_change_of_name_joins_two_peoples_work_or_removes_the_last_lead(store, desk, keys):
    Accounts(store).remove("ana")
    for taken in ("LEAD", "Ana (former)"):
        with pytest.raises(SemAlignError, match="already has an account or saved work"):
            Accounts(store).rename("rui", taken)
    with pytest.raises(SemAlignError, match="only lead"):
        Accounts(store).remove("lead")
    assert [account.name for account in Accounts(store).all()] == ["lead", "rui"]


def test_a_share_that_its_annotator_can_no_longer_do_is_named_and_marked(store, desk, keys):
    Accounts(store).set_role("ana", Role.STUDENT)
    desk.decide("c;d", Status.DRAFT)
    team = Team(store)
    assert team.describe_open_shares("ana").startswith("Waiting for ana: 2 records of otters.")
    assert [row[0] for row in team.campaign(desk.corpus).progress_table()[1:]] == ["ana (student)", "rui"]
    team.campaign(desk.corpus).assign(Plan(("rui",)))
    assert team.describe_open_shares("ana") == ""
