from datetime import timedelta

import pytest
from sqlalchemy import select

from semalign_core.errors import SemAlignError
from semalign_core.project.lessons.work import list_class
from semalign_core.project.team import accounts
from semalign_core.project.team.accounts import Account, Role
from semalign_core.store import schema


@pytest.fixture
def keys(store):
    return accounts.add_accounts(store, ["lead"], Role.LEAD) | accounts.add_accounts(store, [" Ana "], Role.ANNOTATOR)


def test_neither_a_key_nor_a_token_is_stored(store, keys):
    token = accounts.sign_in(store, f" {keys['Ana']}\n")
    assert accounts.signed_in(store, token) == Account("Ana", Role.ANNOTATOR)
    with store.reading() as connection:
        stored = str([connection.execute(select(table)).all() for table in (schema.accounts, schema.sign_ins)])
    assert "Ana" in stored
    assert not any(secret in stored for secret in (token, *keys.values()))


@pytest.mark.parametrize("withdraw", [accounts.revoke, accounts.renew_key])
def test_a_withdrawn_key_signs_its_holder_out(store, keys, withdraw):
    token = accounts.sign_in(store, keys["Ana"])
    withdraw(store, "Ana")
    assert accounts.signed_in(store, token) is None
    for key in (keys["Ana"], ""):
        with pytest.raises(SemAlignError, match="unknown or has been revoked"):
            accounts.sign_in(store, key)
    assert accounts.signed_in(store, accounts.sign_in(store, accounts.renew_key(store, "Ana"))).name == "Ana"


def test_a_sign_in_expires(store, keys, monkeypatch):
    monkeypatch.setattr(accounts, "SIGN_IN_LASTS", timedelta(0))
    assert accounts.signed_in(store, accounts.sign_in(store, keys["lead"])) is None


def test_a_project_always_has_a_lead(store):
    with pytest.raises(SemAlignError, match="first account must be a lead"):
        accounts.add_account(store, "Ana", Role.ANNOTATOR)
    key = accounts.add_account(store, "lead", Role.LEAD)
    with pytest.raises(SemAlignError, match="only lead"):
        accounts.revoke(store, "lead")
    assert accounts.sign_in(store, key)


def test_people_are_added_all_or_none(store, keys):
    with pytest.raises(SemAlignError, match="already an account named Ana"):
        accounts.add_accounts(store, ["Bo", "ANA"], Role.STUDENT)
    assert [account.name for account in accounts.list_accounts(store)] == ["Ana", "lead"]


@pytest.mark.parametrize("again", ["Bo", " bo"])
def test_a_name_that_a_list_repeats_is_reported(store, keys, again):
    with pytest.raises(SemAlignError, match=r"The list repeats Bo\."):
        accounts.add_accounts(store, ["Bo", "Chen", again], Role.STUDENT)
    assert len(accounts.list_accounts(store)) == 2


def test_a_new_role_holds_for_a_sign_in_and_leaves_a_lead(store, keys):
    token = accounts.sign_in(store, keys["Ana"])
    with pytest.raises(SemAlignError, match="only lead"):
        accounts.set_role(store, "lead", Role.STUDENT)
    accounts.set_role(store, "Ana", Role.LEAD)
    accounts.set_role(store, "lead", Role.STUDENT)
    assert (accounts.signed_in(store, token), list_class(store)) == (Account("Ana", Role.LEAD), ["lead"])


def test_an_annotator_who_tries_a_lesson_does_not_join_the_class(store, keys):
    accounts.add_accounts(store, ["Bo", "Chen", "Dara"], Role.STUDENT)
    with store.writing() as connection:
        work = [{"learner": name, "lesson": "reading", "exercise": "1"} for name in ("Ana", "lead", "Chen")]
        connection.execute(schema.exercise_work.insert(), work)
    for name in ("Chen", "Dara"):
        accounts.revoke(store, name)
    assert list_class(store) == ["Bo", "Chen"]
