"""Cards and findings, from adding the frames in Explore to Align, Repair and a lesson."""

from playwright.sync_api import expect

from semalign_core.project.imports import Imports
from tests.browser.driving import settle
from tests.lexicons import write_frames
from tests.support import aligner_for, read

TEXT = """# ::id good
# ::snt Otters swim <b>far</b>
(s / swim-01 :ARG0 (o / otter))

# ::id bad
# ::snt Pups swim the lake
(s / swim-01 :ARG0 (p / pup) :ARG2 (l / lake))
"""


def test_frames_explain_and_check_graphs_on_every_page(store, page, bench, tmp_path):
    Imports(store).add("otters", read(TEXT), aligner_for("en"))
    card = page.locator("#card")
    bench.open("otters", "bad").node("s :ARG0 p").hover()
    expect(card.locator(".pointed")).to_contain_text("such as")
    expect(card).to_contain_text("Otters swim <b>far</b>")
    expect(page.locator("#faults")).to_be_hidden()

    page.goto("/Explore?corpus=otters")
    page.get_by_role("radio", name="Checks").click()
    expect(page.get_by_text("find nothing wrong")).to_be_visible()
    page.get_by_role("button", name="Frames").click()
    page.locator("input[type=file]").set_input_files(write_frames(tmp_path) / "swim.xml")
    page.get_by_role("button", name="Add", exact=True).click()
    expect(page.get_by_text("swim-01 has no :ARG2")).to_be_visible()
    expect(page.locator("#graph .mark.fault")).to_have_count(1)
    settle(page)
    page.get_by_role("button", name="Review all 1 sentence").click()

    bench.expect_at("bad")
    expect(page.locator("#faults")).to_have_text("! 1 finding")
    expect(page.locator("#graph .faulty")).to_have_text(":ARG2")
    page.locator("#graph .mark.fault").hover()
    expect(card.locator(".fault")).to_contain_text("choose :ARG0 (swimmer), :ARG1 (course & distance)")
    page.mouse.move(0, 0)
    expect(card).to_be_hidden()
    bench.press("Shift+I")
    expect(card).to_be_visible()

    bench.press("Shift+R")
    page.get_by_label("Graph", exact=True).fill("(s / swim-77 :ARG9 (p / pup) :AGR1 (l / lake))")
    expect(page.locator(".st-key-effects")).to_contain_text("AMR has no role :AGR1; write :ARG1")
    expect(page.locator("#graph .mark.fault")).to_have_count(3)
    expect(page.get_by_text("Ready to save")).to_be_hidden()

    page.goto("/Learn?lesson=reading")
    page.locator("#graph .edge text").first.hover()
    expect(card.locator(".pointed")).to_contain_text("usually who or what acts")
