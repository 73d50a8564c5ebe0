"""A double click or a held key is one decision, on every bench."""

import signal
import time

import pytest
from playwright.sync_api import expect

from semalign_core.model.decision import FINAL
from semalign_core.project.corpora import find_corpus
from semalign_core.project.team.campaign import Campaign
from tests.browser.driving import NamesBench
from tests.browser.teams import annotate


@pytest.fixture(autouse=True)
def ana(store):
    store.set_setting("annotator", "ana")


def click_twice(target, apart, *, is_counted=True):
    """Click twice at one place. The events carry their own times, so that the machine's load cannot part them."""
    target.hover()
    box, session, start = target.bounding_box(), target.page.context.new_cdp_session(target.page), time.time()
    place = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2, "button": "left"}
    for number in (0, 1):
        for kind in ("mousePressed", "mouseReleased"):
            when = {"timestamp": start - apart + number * apart, "clickCount": 1 + number * is_counted}
            session.send("Input.dispatchMouseEvent", {"type": kind, **place, **when})


def hold(page, key):
    for _ in range(6):
        page.keyboard.down(key)
    page.keyboard.up(key)


def expect_rest_at(bench, label, status="To review"):
    bench.expect_idle()
    bench.expect_saved()
    bench.expect_at(label, status)


def test_a_double_click_decides_one_record_and_separate_clicks_each_count(store, counting, bench):
    accept = bench.open("counting").part("footer .primary")
    click_twice(accept, 0.06)
    expect_rest_at(bench, "s2")
    click_twice(bench.part("[data-command=skip]"), 0.15, is_counted=False)
    expect_rest_at(bench, "s3")
    click_twice(accept, 0.8)  # as slow as the system's settings allow
    expect_rest_at(bench, "s4")
    click_twice(bench.part("[data-command=undo]"), 0.1)
    expect_rest_at(bench, "s3")
    click_twice(accept, 0.8, is_counted=False)
    expect_rest_at(bench, "s5")
    click_twice(bench.part("[data-command=next]"), 0.1)
    expect_rest_at(bench, "s7")
    click_twice(bench.part("#links [data-link='0'] button"), 0.1)
    assert bench.links() == ["see=see-01", "7=7", "otters=otter"]
    assert Campaign(store, counting).progress("ana").gold_count == 3


def test_a_click_that_waited_for_the_server_does_not_decide_the_next_record(app, counting, bench):
    bench.open("counting").expect_idle()
    app.process.send_signal(signal.SIGSTOP)
    bench.press("g")
    bench.page.keyboard.type("s40\n")
    bench.part("footer .primary").click()
    app.process.send_signal(signal.SIGCONT)
    expect_rest_at(bench, "s40")


def test_a_held_key_is_one_press(counting, page, bench):
    bench.open("counting")
    hold(page, "Enter")
    expect_rest_at(bench, "s2")
    bench.press("Tab")
    bench.part("footer .primary").focus()
    hold(page, "Enter")
    expect_rest_at(bench, "s3")
    hold(page, "f")
    expect(bench.part("#dialog input")).to_have_value("")
    hold(page, "o")
    expect(bench.part("#dialog input")).to_have_value("oooooo")
    hold(page, "Enter")
    expect_rest_at(bench, "s4")


def test_a_double_click_on_a_version_makes_one_ruling(store, counting, page, bench):
    for label in ("s1", "s2"):
        annotate(store, counting, label, ana={"s": 1, "o": 3}, bo={"s": 1})
    page.goto("/Adjudicate?corpus=counting")
    click_twice(bench.part(".option").first, 0.1)
    expect_rest_at(bench, "s2")
    assert Campaign(store, counting).progress(FINAL).gold_count == 1


def test_a_double_click_accepts_one_row_of_names(store, page):
    bench = NamesBench(page).open("Names sample", "names-04")
    bench.part("#order").select_option("file")
    bench.expect_idle()
    click_twice(bench.part("footer .primary"), 0.1)
    expect_rest_at(bench, "names-05")
    assert Campaign(store, find_corpus(store, "Names sample")).progress("ana").gold_count == 1


def test_a_double_click_on_check_leaves_its_outcome_in_sight(page, bench):
    page.goto("/Learn?lesson=reading&item=2")
    for node, token in (("b", 1), ("s", 2), ("b2", 4)):
        bench.node(node).click()
        bench.token(token).click()
    title = bench.part("#coach h2").inner_text()
    click_twice(bench.part("footer .primary"), 0.1)
    expect(bench.part("#outcome")).to_contain_text("All correct")
    bench.expect_idle()
    assert bench.part("#coach h2").inner_text() == title
