from playwright.sync_api import expect

from semalign_core.project.imports import Imports
from tests.browser.driving import choose, settle
from tests.support import aligner_for, read

TEXT = """# ::id one
# ::tok Mas ela replicou
# ::alignments 0-1|0 1-2|0.0.0 2-3|0.0
(c / contrast-01 :ARG2 (r / responder-01 :ARG0 (e / ela)))"""


def test_methods_side_by_side_on_a_corpus_and_a_sentence(store, page, tmp_path):
    Imports(store).add("labelled", read(TEXT), aligner_for("pt"))
    (tmp_path / "vectors.txt").write_text("responder 1 0\nreplicar 1 0.1\n")
    page.goto("/Compare?corpus=labelled")
    expect(page.get_by_role("row", name="JAMR-style").first.get_by_role("cell").nth(2)).to_have_text("33.3")

    page.get_by_role("button", name="Settings").click()
    vectors = page.get_by_role("textbox", name="Word vectors")
    vectors.fill(str(tmp_path / "missing.txt"))
    vectors.press("Enter")
    expect(page.get_by_text("Cannot read it")).to_be_visible()
    vectors.fill(str(tmp_path / "vectors.txt"))
    vectors.press("Enter")
    expect(page.get_by_role("row", name="WMD").first.get_by_role("cell").nth(3)).to_have_text("100.0")
    page.keyboard.press("Escape")

    page.get_by_role("tab", name="On a sentence").click()
    cells = page.get_by_role("row", name="responder-01").get_by_role("cell")
    expect(cells.nth(1)).to_have_text("replicou")
    expect(cells.nth(2)).to_have_text("≠ (none)")
    expect(page.locator("#graph .node").first).to_be_visible()


def test_the_reference_is_chosen_once_there_is_gold_too(store, page, bench):
    Imports(store).add("labelled", read(f"{TEXT}\n\n{TEXT.replace('one', 'two')}"), aligner_for("pt"))
    bench.open("labelled").press("Enter")
    expect(bench.part("#gold")).to_have_text("1 gold")
    bench.expect_saved()
    page.goto("/Compare?corpus=labelled")
    expect(page.get_by_text("Against the alignments that came with the file, 2 sentences.")).to_be_visible()
    page.get_by_text("Your gold (1 sentence)").click()
    expect(page.get_by_text("Against your gold, 1 sentence.")).to_be_visible()

    page.goto("/Score")
    page.get_by_role("radio", name="Alignments").click()
    for box in ("Stored gold", "Stored systems"):
        choose(page, box, "labelled")
    page.keyboard.press("Escape")
    expect(
        page.get_by_text("Against labelled (your gold). alignments|convention:jamr|pairing:id|pairs:1|")
    ).to_be_visible()
    page.get_by_text("The file's alignments").click()
    expect(page.get_by_text("pairs:2|")).to_be_visible()


def test_the_open_tab_stays_open(store, page):
    text = f"{TEXT}\n\n{TEXT.replace('one', 'two').replace('Mas', 'Porém')}"
    Imports(store).add("labelled", read(text), aligner_for("pt"))
    page.goto("/Compare?corpus=labelled")
    expect(page.get_by_role("row", name="JAMR-style").first).to_be_visible()
    page.get_by_role("tab", name="On a sentence").click()
    for label, word in (("two", "Porém"), ("one", "Mas")):
        choose(page, "Sentence", label)
        settle(page)
        expect(page.locator(".sentence")).to_contain_text(word)
        expect(page.get_by_role("tab", name="On a sentence")).to_have_attribute("aria-selected", "true")

    page.get_by_role("button", name="Settings").click()
    vectors = page.get_by_role("textbox", name="Word vectors")
    for path, alerts in (("missing.txt", 1), ("", 0)):
        vectors.fill(path)
        vectors.press("Enter")
        expect(page.get_by_role("alert")).to_have_count(alerts)
    expect(page.locator(".sentence")).to_be_visible()
