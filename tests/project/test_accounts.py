from datetime import timedelta

import pytest
from sqlalchemy import select

from semalign_core.errors import SemAlignError
from semalign_core.project.lessons import Lessons
from semalign_core.project.team import accounts
from semalign_core.project.team.accounts import Account, Accounts, Role
from semalign_core.store import schema


@pytest.fixture
def keys(store):
    return Accounts(store).add_all(["lead"], Role.LEAD) | Accounts(store).add_all([" Ana "], Role.ANNOTATOR)


def test_neither_a_key_nor_a_token_is_stored(store, keys):
    token = Accounts(store).sign_in(f" {keys['Ana']}\n")
    assert Accounts(store).signed_in(token) == Account("Ana", Role.ANNOTATOR)
    with store.reading() as connection:
        stored = str([connection.execute(select(table)).all() for table in (schema.accounts, schema.sign_ins)])
    assert "Ana" in stored
    assert not any(secret in stored for secret in (token, *keys.values()))


@pytest.mark.parametrize("withdraw", [Accounts.revoke, Accounts.renew_key])
def test_a_withdrawn_key_signs_its_holder_out(store, keys, withdraw):
    token = Accounts(store).sign_in(keys["Ana"])
    withdraw(Accounts(store), "Ana")
    assert Accounts(store).signed_in(token) is None
    for key in (keys["Ana"], ""):
        with pytest.raises(SemAlignError, match="unknown or has been revoked"):
            Accounts(store).sign_in(key)
    assert Accounts(store).signed_in(Accounts(store).sign_in(Accounts(store).renew_key("Ana"))).name == "Ana"


def test_a_sign_in_expires(store, keys, monkeypatch):
    monkeypatch.setattr(accounts, "SIGN_IN_LASTS", timedelta(0))
    assert Accounts(store).signed_in(Accounts(store).sign_in(keys["lead"])) is None


def test_a_project_always_has_a_lead(store):
    with pytest.raises(SemAlignError, match="first account must be a lead"):
        Accounts(store).add("Ana", Role.ANNOTATOR)
    key = Accounts(store).add("lead", Role.LEAD)
    with pytest.raises(SemAlignError, match="only lead"):
        Accounts(store).revoke("lead")
    assert Accounts(store).sign_in(key)


def test_people_are_added_all_or_none(store, keys):
    with pytest.raises(SemAlignError, match="already an account named Ana"):
        Accounts(store).add_all(["Bo", "ANA"], Role.STUDENT)
    assert [account.name for account in Accounts(store).all()] == ["Ana", "lead"]


@pytest.mark.parametrize("again", ["Bo", " bo"])
def test_a_name_that_a_list_repeats_is_reported(store, keys, again):
    with pytest.raises(SemAlignError, match=r"The list repeats Bo\."):
        Accounts(store).add_all(["Bo", "Chen", again], Role.STUDENT)
    assert len(Accounts(store).all()) == 2


def test_a_new_role_holds_for_a_sign_in_and_leaves_a_lead(store, keys):
    token = Accounts(store).sign_in(keys["Ana"])
    with pytest.raises(SemAlignError, match="only lead"):
        Accounts(store).set_role("lead", Role.STUDENT)
    Accounts(store).set_role("Ana", Role.LEAD)
    Accounts(store).set_role("lead", Role.STUDENT)
    assert (Accounts(store).signed_in(token), Lessons(store).students()) == (Account("Ana", Role.LEAD), ["lead"])


def test_an_annotator_who_tries_a_lesson_does_not_join_the_class(store, keys):
    Accounts(store).add_all(["Bo", "Chen", "Dara"], Role.STUDENT)
    with store.writing() as connection:
        work = [{"learner": name, "lesson": "reading", "exercise": "1"} for name in ("Ana", "lead", "Chen")]
        connection.execute(schema.exercise_work.insert(), work)
    for name in ("Chen", "Dara"):
        Accounts(store).revoke(name)
    assert Lessons(store).students() == ["Bo", "Chen"]
