from playwright.sync_api import expect

from semalign_core.store.importing import import_corpus
from tests.support import aligner_for, read

TEXT = """# ::id one
# ::tok Mas ela replicou
# ::alignments 0-1|0 1-2|0.0.0 2-3|0.0
(c / contrast-01 :ARG2 (r / responder-01 :ARG0 (e / ela)))"""


def test_methods_side_by_side_on_a_corpus_and_a_sentence(store, page, tmp_path):
    import_corpus(store, "labelled", read(TEXT), aligner_for("pt"))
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
    assert page.locator("img.drawing").evaluate("image => image.naturalWidth") > 0
