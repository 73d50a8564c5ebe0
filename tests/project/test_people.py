from dataclasses import replace

import pytest

from semalign_core.errors import SemAlignError
from semalign_core.model.decision import FINAL, Action, Decision, Status
from semalign_core.project.exports import What, export_records
from semalign_core.project.lessons.work import list_learners
from semalign_core.project.review import Review, progress_by_annotator
from semalign_core.project.team import accounts
from semalign_core.project.team.accounts import Account, Role
from semalign_core.project.team.adjudication import Adjudication
from semalign_core.project.team.assignments import Plan, assign, plan_of, share_sizes
from semalign_core.store import schema


@pytest.fixture
def keys(store, desk, second_desk):
    """Ana has tried a lesson, and the lead has chosen her version of a record."""
    made = accounts.add_accounts(store, ["lead"], Role.LEAD)
    made |= accounts.add_accounts(store, ["ana", "rui"], Role.ANNOTATOR)
    assign(store, desk.corpus, Plan(("ana", "rui"), overlap=1))
    desk.decide("a", links={"s": 1, "o": 0})
    second_desk.decide("a", links={"s": 1})
    lead = Adjudication(store, desk.corpus, "lead")
    [item] = lead.items(lead.queue().following(None, 1))
    links = tuple(replace(link, confidence=None) for link in item.proposal)
    lead.decide(Decision("x", item.id, Action.ACCEPT, Status.ACCEPTED, links, item.proposal))
    with store.writing() as connection:
        connection.execute(schema.exercise_work.insert().values(learner="ana", lesson="reading", exercise="1"))
    return made


def credits_of(desk):
    [record] = export_records(desk.store, desk.corpus, FINAL, What.GOLD)
    return [record.layer().annotator, *(link.reason for link in record.layer().alignments)]


def test_a_new_name_takes_the_key_the_sign_in_and_all_the_work(store, desk, keys):
    token = accounts.sign_in(store, keys["ana"])
    assert accounts.rename(store, "ana", r" Lima,  Ana \1") == (name := r"Lima, Ana \1")
    accounts.rename(store, "lead", "Lead")
    for kept in (token, accounts.sign_in(store, keys["ana"])):
        assert accounts.signed_in(store, kept) == Account(name, Role.ANNOTATOR)
    assert credits_of(desk) == ["Lead", f"Chosen by Lead, as {name} had it", f"Agreed by {name}, rui"]
    assert plan_of(store, desk.corpus).annotators == (name, "rui")
    assert (list(progress_by_annotator(store, desk.corpus)), list_learners(store)) == ([name, "rui"], {name})


def test_whoever_gets_a_freed_name_gets_none_of_its_work(store, desk, keys):
    token = accounts.sign_in(store, keys["ana"])
    assert accounts.remove(store, "ana") == "ana (former)"
    accounts.add_account(store, "ana", Role.ANNOTATOR)
    assert accounts.signed_in(store, token) is None
    assert (desk.item("a").history, Review(store, desk.corpus, "ana").progress().gold_count) == ([], 0)
    assert (share_sizes(store, desk.corpus), list_learners(store)) == ({"ana (former)": 3, "rui": 3}, {"ana (former)"})
    assert credits_of(desk)[1] == "Chosen by lead, as ana (former) had it"
    desk.decide("c;d")
    assert accounts.remove(store, "ana") == "ana (former 2)"


def test_no_change_of_name_joins_two_peoples_work_or_removes_the_last_lead(store, desk, keys):
    accounts.remove(store, "ana")
    for taken in ("LEAD", "Ana (former)"):
        with pytest.raises(SemAlignError, match="already has an account or saved work"):
            accounts.rename(store, "rui", taken)
    with pytest.raises(SemAlignError, match="only lead"):
        accounts.remove(store, "lead")
    assert [account.name for account in accounts.list_accounts(store)] == ["lead", "rui"]
