import pytest
from playwright.sync_api import expect

from semalign_core.model.decision import FINAL
from semalign_core.project.exports import Export, What
from semalign_core.project.team.campaign import Campaign
from tests.browser.teams import annotate
from tests.support import spell


@pytest.fixture
def bench(bench):
    bench.PATH = "/Adjudicate"
    return bench


def gold(store, corpus):
    return [spell(record) for record in Export(store, corpus, FINAL).records(What.GOLD)]


def expect_open(bench, title, backers):
    expect(bench.part("#dispute .heading b")).to_contain_text(title)
    expect(bench.part("#dispute .option small")).to_have_text(backers)
    bench.press("Enter")
    expect(bench.part("#toast")).to_have_text("Choose a version for each dispute first.")


def test_a_link_added_to_a_begun_ruling_is_in_focus_and_open(store, counting, bench):
    annotate(store, counting, "s1", ana={"s": 1, "i": 0}, bo={})
    bench.open("counting").press("1")
    bench.expect_at("s1", "Edited")
    bench.expect_saved()
    annotate(store, counting, "s1", bo={"o": 3})
    bench.open("counting")
    expect_open(bench, "1 of 3: otter (changed", ["ana, the ruling so far", "bo"])
    bench.press("2", "1")
    expect(bench.part("#gold")).to_have_text("1 of 1 gold")
    assert gold(store, counting) == [["I=i", "see=see-01", "otters=otter"]]


def test_links_that_both_add_after_a_ruling_stay_open_until_ruled_on(store, counting, bench):
    annotate(store, counting, "s1", ana={"s": 1}, bo={})
    bench.open("counting").press("1")
    expect(bench.part("#gold")).to_have_text("1 of 1 gold")
    annotate(store, counting, "s1", ana={"s": 1, "i": 0, "o": 3}, bo={"i": 0, "o": 3})
    bench.open("counting")
    expect_open(bench, "1 of 3: i (changed", ["ana, bo", "the ruling so far"])
    bench.press("2")
    bench.expect_saved()
    bench.open("counting")
    expect_open(bench, "1 of 2: otter (changed", ["ana, bo", "the ruling so far"])
    bench.press("1")
    expect(bench.part("#gold")).to_have_text("1 of 1 gold")
    assert gold(store, counting) == [["see=see-01", "otters=otter"]]

    bench.press("z", "z")  # back to the first ruling, which is no gold any more
    expect_open(bench, "1 of 3: i (changed", ["ana, bo", "the ruling so far"])
    bench.expect_saved()
    assert gold(store, counting) == []


def test_a_change_under_an_open_tab_brings_the_lead_back_to_it(store, counting, bench):
    for label in ("s1", "s2"):
        annotate(store, counting, label, ana={"s": 1, "i": 0}, bo={})
    bench.open("counting").press("1")
    bench.expect_saved()
    annotate(store, counting, "s1", ana={"s": 1, "i": 0, "o": 3})
    bench.press("1")
    expect(bench.part("#saved")).to_have_text("1 not saved")
    bench.page.get_by_role("button", name="Go back to s1").click()
    expect_open(bench, "otter (changed", ["ana", "bo, the ruling so far"])
    bench.press("1")
    bench.expect_saved()
    assert gold(store, counting) == [["I=i", "see=see-01", "otters=otter"]]


def test_a_mistyped_id_can_be_typed_again_and_a_skip_changes_nothing(store, counting, page, bench):
    annotate(store, counting, "s1", ana={"s": 1}, bo={"s": 1})
    page.goto("/Adjudicate?corpus=counting&item=z1")
    field = page.get_by_label("give its id")
    for wrong, typed in (("z1", "s100"), ("s100", "s1")):
        expect(page.get_by_text(f"This corpus has no id {wrong}")).to_be_visible()
        field.fill(typed)
        field.press("Enter")
    bench.expect_at("s1")
    bench.press("s")
    expect(bench.part(".good")).to_be_visible()
    bench.expect_saved()
    bench.expect_at("s1", "To review")
    assert Campaign(store, counting).standings() == {"unanimous": 1}
