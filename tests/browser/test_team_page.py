import pytest
from playwright.sync_api import expect

from semalign_core.project.team.accounts import Account, Accounts, Role
from semalign_core.project.team.assignments import Plan
from semalign_core.project.team.campaign import Campaign
from tests.browser.driving import settle, sign_in


@pytest.fixture
def keys(store):
    return Accounts(store).add_all(["lead"], Role.LEAD) | Accounts(store).add_all(["ana"], Role.ANNOTATOR)


def manage(page, name, action):
    settle(page)
    page.locator(f".st-key-key-of-{name}").get_by_role("button").click()
    page.get_by_role("menuitem", name=action).click()
    return page.get_by_role("dialog")


def confirm(dialog, verb):
    dialog.get_by_role("button", name=verb).click()
    expect(dialog).to_have_count(0)


def test_adding_people_keeps_the_role_reports_a_repeat_and_hands_out_only_their_keys(store, page):
    page.goto("/Team")
    page.get_by_role("textbox", name="Your name").fill("lead")
    page.get_by_role("button", name="Make me the lead").click()
    names, submit = page.get_by_label("Add people"), page.get_by_role("button", name="Make their keys")
    page.get_by_text("Student", exact=True).click()
    for name in ("ana", "bo"):
        names.fill(name)
        submit.click()
        expect(page.locator(".st-key-new-keys")).to_contain_text(f"{name}\t")
        settle(page)
        expect(names).to_have_value("")
    assert [one.role for one in Accounts(store).all()] == ["student", "student", "lead"]
    with page.expect_download() as download:
        page.get_by_role("button", name="CSV").click()
    lines = download.value.path().read_text("utf-8-sig").splitlines()
    assert [line.partition(",")[0] for line in lines] == ["Name", "ana", "bo"]
    names.fill("chen\ndara\nchen")
    submit.click()
    expect(page.get_by_text("The list repeats chen.")).to_be_visible()
    expect(names).to_have_value("chen\ndara\nchen")


def test_a_second_click_on_making_keys_shows_no_error(keys, page):
    sign_in(page, keys["lead"]).goto("/Team")
    names, submit = page.get_by_label("Add people"), page.get_by_role("button", name="Make their keys")
    submit.click()
    expect(page.get_by_text("Give at least one name")).to_be_visible()
    names.fill("cy")
    submit.click()
    expect(page.locator(".st-key-new-keys")).to_contain_text("cy\t")
    expect(names).to_have_value("")
    submit.click()
    settle(page)
    expect(page.get_by_text("Give at least one name")).to_have_count(0)


def test_a_key_is_withdrawn_only_after_asking(store, keys, page):
    sign_in(page, keys["lead"]).goto("/Team")
    for action, verb in (("New key", "Make a new key"), ("Revoke", "Revoke the key")):
        token = Accounts(store).sign_in(Accounts(store).renew_key("ana"))
        confirm(manage(page, "ana", action), "Cancel")
        assert Accounts(store).signed_in(token)
        confirm(manage(page, "ana", action), verb)
        assert not Accounts(store).signed_in(token)
    confirm(manage(page, "lead", "New key"), "Make a new key")
    expect(page.get_by_text("Your own, to keep to yourself")).to_be_visible()


def test_a_role_is_changed_and_a_name_is_freed(store, counting, keys, page):
    Campaign(store, counting).assign(Plan(("ana",)))
    sign_in(page, keys["lead"]).goto("/Team")
    dialog = manage(page, "ana", "Change role")
    dialog.get_by_text("Student", exact=True).click()
    expect(dialog).to_contain_text("Waiting for ana: 60 records of counting.")
    confirm(dialog, "Change the role")
    expect(page.locator(".st-key-progress")).to_contain_text("ana (student)")
    dialog = manage(page, "lead", "Rename")
    dialog.get_by_label("New name").fill("zoe")
    confirm(dialog, "Change the name")
    assert Accounts(store).all() == [Account("ana", Role.STUDENT), Account("zoe", Role.LEAD)]
    confirm(manage(page, "ana", "Remove"), "Remove the account")
    assert Accounts(store).all() == [Account("zoe", Role.LEAD)]


def test_every_visit_renews_the_sign_in_cookie_by_a_header(keys, context, page):
    """Safari keeps a cookie that only a script has set for seven days."""
    sign_in(page, keys["ana"])
    [cookie] = (one for one in context.cookies() if one["name"].startswith("semalign-"))
    with page.expect_response(lambda response: cookie["value"] in (response.header_value("set-cookie") or "")) as sent:
        page.reload()
    assert f"Max-Age={30 * 24 * 3600}" in sent.value.header_value("set-cookie")
    expect(page.get_by_role("button", name="ana")).to_be_visible()


def test_the_sign_in_page_says_what_to_do_about_a_lost_key(keys, page):
    page.goto("/")
    page.get_by_text("Lost it?").click()
    expect(page.get_by_text("semalign accounts renew NAME")).to_be_visible()
