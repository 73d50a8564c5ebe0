import re

import pytest
from playwright.sync_api import expect

from semalign_core.project.corpora import remove_corpus, restore_corpus
from semalign_core.project.exports import Export, What
from semalign_core.project.imports import Imports
from semalign_core.project.queue import Queue
from semalign_core.project.review import Review
from semalign_core.project.team.campaign import Campaign
from tests.browser.driving import Workbench
from tests.browser.waiting import wait_until_quiet
from tests.support import aligner_for, read, spell

WRONG = """# ::id one
# ::tok Lontras comem peixes
# ::alignments 0-1|0.1 1-2|0
(c / comer-01 :ARG0 (l / lontra) :ARG1 (p / peixe))

# ::id two
# ::tok Não chove
(c / chover-01 :polarity -)

# ::id three
# ::tok Corujas piam
(p / piar-01 :ARG0 (c / coruja))
"""
NOTE_DIALOG = """() => {
  const note = () => (window.hadDialog ||= Boolean(document.querySelector("[role=dialog]")));
  new MutationObserver(note).observe(document.body, { childList: true, subtree: true });
}"""


def stored(store, corpus):
    [annotator] = Campaign(store, corpus).progress_by_annotator()
    return Review(store, corpus, annotator).items(Queue(store, corpus, annotator).following(None, 100))


def test_fix_accept_restart_and_export(store, app, bench):
    Imports(store).add("lontras", read(WRONG), aligner_for("pt"))
    bench.open("lontras")
    assert bench.links() == ["Lontras=peixe", "comem=comer-01"]
    for node, token in (("p", 2), ("l", 0)):
        bench.node(node).click()
        bench.token(token).click()
    bench.press("Enter", "Enter")
    bench.expect_at("three", "To review")
    expect(bench.part("#gold")).to_have_text("2 gold")
    bench.expect_saved()
    expect(bench.part("[data-metric=span] td")).to_have_text(["75.0", "60.0", "66.7"])

    app.kill()
    app.start()
    bench.open("lontras").expect_at("three")
    assert [(record.id, spell(record), record.layer().gold) for record in read(bench.download())] == [
        ("one", ["Lontras=lontra", "comem=comer-01", "peixes=peixe"], True),
        ("two", ["Não=-", "chove=chover-01"], True),
    ]


def test_forty_keys_at_ten_a_second_each_reach_their_item(store, counting, bench):
    bench.open("counting").press(*["Enter", "s", "ArrowDown", "x", "Enter"] * 8, pause=0.1)
    bench.expect_at("s25")
    bench.expect_saved()
    actions = [[decision.action for decision in item.history] for item in stored(store, counting)]
    assert actions == [["accept"], ["skip"], ["edit", "accept"]] * 8 + [[]] * 36


def test_keys_faster_than_the_server_wait_for_their_page(store, counting, bench):
    bench.open("counting").press(*["Enter", "s"] * 25)
    bench.expect_at("s51")
    bench.expect_saved()
    statuses = [item.current and item.current.status for item in stored(store, counting)]
    assert statuses == ["accepted", "skipped"] * 25 + [None] * 10


def test_decisions_made_while_the_server_is_down_are_saved_when_it_returns(store, app, counting, bench):
    bench.page.clock.install()
    bench.open("counting").press("Enter")
    wait_until_quiet(bench)
    bench.expect_saved()
    bench.page.evaluate(NOTE_DIALOG)
    app.kill()
    bench.press("Enter", "Enter")
    expect(bench.part("#saved")).to_have_text("2 not saved")
    for _ in range(200):  # Streamlit raises its own dialog after several tries to connect
        bench.page.clock.fast_forward(2000)
        if bench.page.evaluate("window.hadDialog"):
            break
    else:
        pytest.fail("Streamlit raised no dialog")
    expect(bench.page.get_by_role("dialog")).to_have_count(0)
    bench.press("Enter")
    expect(bench.part("#saved")).to_have_text("3 not saved")
    app.start()
    bench.expect_saved()
    assert [len(item.history) for item in stored(store, counting)[:5]] == [1, 1, 1, 1, 0]


def test_a_decision_on_a_removed_corpus_is_not_saved_until_it_is_restored(store, counting, bench):
    bench.open("counting").press("n")
    bench.expect_at("s2")
    remove_corpus(store, counting)
    bench.press("p")
    expect(bench.part(".trouble")).to_contain_text("counting has been removed")
    bench.press("Enter")
    expect(bench.part("#saved")).to_have_text("1 not saved")
    assert Campaign(store, counting).progress_by_annotator() == {}
    restore_corpus(store, counting)
    bench.expect_saved()
    assert [len(item.history) for item in stored(store, counting)[:3]] == [1, 0, 0]


def test_unsaved_decisions_outlive_their_tab(store, app, context, counting, bench):
    bench.open("counting").press("n")
    wait_until_quiet(bench)
    app.kill()
    bench.press("Enter")
    bench.expect_at("s3")
    bench.page.close()
    app.start()
    reopened = Workbench(context.new_page()).open("counting", "s2")
    reopened.expect_at("s2", "Accepted")
    reopened.expect_saved()
    [annotator] = Campaign(store, counting).progress_by_annotator()
    assert [record.id for record in Export(store, counting, annotator).records(What.GOLD)] == ["s2"]


def test_a_stale_tab_is_told_and_both_versions_are_kept(store, context, counting, bench):
    stale = Workbench(context.new_page()).open("counting", "s1")
    bench.open("counting", "s1").press("Enter")
    bench.expect_saved()
    stale.press("e", "b", "x", "Enter")
    expect(stale.part(".conflict")).to_contain_text("Another tab had already decided s1")
    stale.expect_saved()  # the first refused action raises the banner, while the second may still be on its way
    assert [(d.status, d.stale) for d in stored(store, counting)[0].history] == [
        ("accepted", False),
        ("draft", True),
        ("changed", True),
    ]

    stale.page.get_by_role("button", name="Choose").click()
    stale.expect_at("s1", "✓ Accepted")
    stale.page.get_by_role("button", name="Use the later one").click()
    stale.expect_at("s1", "Accepted with changes")
    stale.expect_saved()
    assert stored(store, counting)[0].current.status == "changed"
    expect(stale.part(".conflict")).to_have_count(0)


def test_a_reload_keeps_the_item_the_draft_and_undo(counting, bench):
    bench.open("counting").press("Enter", "e", "b", "x")
    expect(bench.page).to_have_url(re.compile("item=s2&"))
    bench.page.reload()
    bench.expect_at("s2", "Edited")
    bench.press("z")
    bench.expect_at("s2", "To review")
    bench.press("z")
    bench.expect_at("s1", "To review")
    bench.press("y")
    bench.expect_at("s1", "Accepted")


def test_an_accept_that_a_new_release_turns_into_a_flag_is_told(store, bench):
    Imports(store).add("lontras", read(WRONG), aligner_for("pt"))
    wait_until_quiet(bench.open("lontras", "two"))
    release = WRONG.replace("chover-01 :polarity -", "chover-01 :mod (n / nunca)")
    Imports(store).add("lontras", read(release), aligner_for("pt"))
    bench.press("Enter")
    expect(bench.part(".conflict")).to_contain_text("two changed meanwhile, so it is flagged")
    bench.expect_saved()
    bench.page.get_by_role("button", name="Go back to two").click()
    bench.expect_at("two", "Flagged")


def test_a_tab_reloads_after_an_upgrade_and_keeps_its_decision(store, counting, bench):
    digests = []  # the tab's own, and then a later version's

    def relay(socket):
        def to_tab(frame):
            if not digests and (found := re.search(rb'"digest": ?"(\w+)"', frame)):
                digests.append(found[1])
            socket.send(frame.replace(digests[0], digests[-1]) if digests else frame)

        socket.connect_to_server().on_message(to_tab)

    bench.page.route_web_socket(re.compile("stream"), relay)
    wait_until_quiet(bench.open("counting"))
    digests.append(b"0" * len(digests[0]))
    with bench.page.expect_event("load"):
        bench.press("Enter")
    expect(bench.part("#gold")).to_have_text("1 gold")
    bench.expect_saved()
    assert [len(item.history) for item in stored(store, counting)[:2]] == [1, 0]
