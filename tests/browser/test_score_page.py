import csv
import json

from playwright.sync_api import expect

from semalign_core.project.imports import Imports
from semalign_core.score.tasks import Task
from tests.browser.driving import choose, settle, upload
from tests.score.test_pairing import UMR
from tests.score.test_umr import STORY, renamed
from tests.support import aligner_for, read, spell

GOLD = "p01/d0001\nOtters swim.\notter.n.01 swim.v.01 Agent -1\n\np01/d0002\nOwls hoot.\nowl.n.01 hoot.v.01 Agent -1\n"
OUTPUTS = {
    "good.sbn": "otter.n.01 swim.v.01 Agent -1\nowl.n.01 hoot.v.02 Theme -1\n",
    "bad.sbn": "otter.n.01 Oops\nowl.n.01\n",
}


def switch(page, *options):
    page.get_by_text("Alignments", exact=True).first.wait_for()
    settle(page)  # until the page is drawn, "Corpora" is only the link to the home page
    for option in options:
        page.get_by_text(option, exact=True).last.click()
        settle(page)


def test_scores_follow_the_typing(page):
    page.goto("/Score")
    page.get_by_label("Gold", exact=True).fill("(g / gate :mod 4)")
    page.get_by_label("Prediction", exact=True).fill("(g / gate :mod 4")
    expect(page.get_by_text("The graph is not closed")).to_be_visible()
    page.keyboard.type("1)")
    expect(page.locator(".chip").first).to_contain_text("Smatch 66.7")
    expect(page.locator("#graph .doubtful text")).to_have_text([":mod", "4", "?"])
    expect(page.locator("#graph .changed text")).to_have_text([":mod", "41", "✗"])


def test_another_root_is_marked(page):
    page.goto("/Score")
    page.get_by_label("Gold", exact=True).fill("(h / hoot-01 :ARG0 (o / owl))")
    page.get_by_label("Prediction", exact=True).fill("(o / owl :ARG0-of (h / hoot-01))")
    expect(page.locator(".chip").first).to_contain_text("Smatch 75.0")
    expect(page.locator("#graph .doubtful text")).to_have_text(["root", "?"])
    expect(page.locator("#graph .changed text")).to_have_text(["root", "✗"])


def test_a_drs_may_be_pasted_with_its_id_and_sentence(page):
    page.goto("/Score")
    switch(page, "DRS")
    drs = 'film.n.01 Name "100% Otter" win.v.01 Agent -1'
    page.get_by_label("Gold", exact=True).fill(f"p01/d0001\n100% Otter won.\n{drs}")
    page.get_by_label("Prediction", exact=True).fill(drs.replace(" win", "\nwin"))
    expect(page.locator(".chip.main")).to_contain_text("Smatch2 100.0")

    page.get_by_label("Prediction", exact=True).fill(f"p01/d0002\nThe film lost.\n{drs}")
    expect(page.get_by_role("alert")).to_contain_text("different sentences")
    page.get_by_text("Score graphs of different sentences").click()
    expect(page.locator(".chip.main")).to_contain_text("Smatch2 100.0")


def test_uploads_outlast_other_views_until_they_are_removed(page):
    page.goto("/Score")
    switch(page, "DRS", "Corpora")
    upload(page, "Gold", {"gold.sbn": GOLD.encode()})
    upload(page, "Systems", {name: text.encode() for name, text in OUTPUTS.items()})
    cells = page.get_by_role("row", name="Smatch2").get_by_role("cell")
    expect(cells).to_have_count(3)
    switch(page, "Two graphs", "Alignments", "DRS", "Corpora")
    expect(cells).to_have_text(["Smatch2", "85.7", "44.4"])
    page.get_by_role("button", name="good.sbn").click()
    expect(cells).to_have_text(["Smatch2", "44.4"])


def test_a_tables_column_is_asked_for_and_other_sentences_are_refused(page):
    def table(zh):
        return f"id\ten\tzh\tsbn_en\tsbn_zh\n1\tOwls.\t{zh}\towl.n.01\towl.n.01 Quantity +\n".encode()

    page.goto("/Score")
    switch(page, "DRS", "Corpora")
    upload(page, "Gold", {"gold.tsv": table("猫头鹰。")})
    upload(page, "Systems", {"other.tsv": table("水獭。")})
    page.get_by_role("radiogroup", name="several languages").get_by_text("sbn_zh").click()
    expect(page.get_by_role("alert")).to_contain_text("the gold has “猫头鹰。” at line 2")
    expect(page.get_by_role("row")).to_have_count(0)
    page.get_by_text("By id anyway").click()
    expect(page.get_by_role("row", name="Smatch2").get_by_role("cell")).to_have_text(["Smatch2", "100.0"])
    page.get_by_role("tab", name="Worst pairs").click()
    expect(page.get_by_role("heading")).to_contain_text("猫头鹰。")


def test_unscored_document_relations_are_named(store, page):
    Imports(store).add("story", read(UMR), aligner_for("en"))
    page.goto("/Score")
    switch(page, "Corpora")
    choose(page, "Stored gold", "story")
    upload(page, "Systems", {"parser.amr": b"(h / hoot-01 :ARG0 (o / owl))"})
    expect(page.get_by_text("Not scored: the document-level relations")).to_be_visible()


def test_umr_is_scored_as_documents_and_its_differing_relations_are_listed(store, page):
    Imports(store).add("story", read(STORY), aligner_for("en"))
    page.goto("/Score")
    switch(page, "UMR")
    choose(page, "Stored gold", "story")
    output = renamed(STORY.replace(":full-negative", ":full-affirmative").replace("/ eat-01", "/ dine-01"))
    upload(page, "Systems", {"parser.umr": output.encode()})
    for metric, f1 in (("Alignment", "100.0"), ("Modal", "75.0"), ("Coreference", "100.0")):
        expect(page.get_by_role("row", name=metric).get_by_role("cell")).to_have_text([metric, f1])
    switch(page, "Frequent errors")
    expect(page.get_by_role("row", name="dine-01")).to_contain_text("eat-01")
    switch(page, "Worst pairs")
    expect(page.locator("#graph svg")).to_have_count(2)
    switch(page, "Document relations")
    expect(page.locator("td[role=gridcell]", has_text=":full-negative")).to_have_count(1)


def test_several_systems_worst_pairs_errors_and_downloads(page):
    page.goto("/Score")
    switch(page, "DRS", "Corpora")
    upload(page, "Gold", {"gold.sbn": GOLD.encode()})
    upload(page, "Systems", {name: text.encode() for name, text in OUTPUTS.items()})
    expect(page.get_by_role("row", name="Smatch2").get_by_role("cell")).to_have_text(["Smatch2", "85.7", "44.4"])
    expect(page.get_by_text("1 problem in the files")).to_be_visible()

    downloaded = {}
    for name in ("CSV", "JSON", "LaTeX"):
        with page.expect_download() as download:
            page.get_by_role("button", name=name).click()
        downloaded[name] = download.value.path().read_text("utf-8-sig")
    expected = Task.DRS.report(Task.DRS.read(GOLD), {n: Task.DRS.read(t) for n, t in OUTPUTS.items()}, confidence=True)
    assert json.loads(downloaded["JSON"]) == expected.to_data(per_pair=True)
    assert len(list(csv.DictReader(downloaded["CSV"].splitlines()))) == 44
    assert downloaded["LaTeX"] == expected.to_latex()

    page.get_by_role("tab", name="Worst pairs").click()
    expect(page.get_by_role("heading")).to_contain_text("Owls hoot.")
    page.get_by_test_id("stDataFrame").click(position={"x": 40, "y": 88})
    expect(page.get_by_role("heading")).to_contain_text("Otters swim.")
    page.get_by_role("tab", name="Frequent errors").click()
    expect(page.get_by_role("row", name="hoot.v.01")).to_have_text("hoot.v.01hoot.v.021")
    expect(page.get_by_role("row", name="Agent")).to_have_text("AgentTheme1")


def test_a_drs_corpus_is_reviewed_exported_and_its_proposals_scored(store, page, bench):
    Imports(store).add("boxes", read(GOLD.replace("Agent -1", 'Agent -1 Name "x"', 1)), aligner_for("en"))
    bench.open("boxes")
    expect(bench.part("#graph .box .frame")).to_have_count(1)
    bench.node("s1").click()
    bench.drag(1, 2)
    bench.press("Enter")
    expect(bench.part("#gold")).to_have_text("1 gold")
    text = bench.download(to="SBN")
    assert 'swim.v.01  Agent -1 Name "x" % swim. [7-12]' in text
    assert spell(read(text)[0]) == ["Otters=otter.n.01", 'swim .=swim.v.01+"x"']

    page.goto("/Score")
    switch(page, "Alignments")
    for box in ("Stored gold", "Stored systems"):
        choose(page, box, "boxes")
        settle(page)
    page.keyboard.press("Escape")
    expect(page.get_by_text("Against boxes (your gold)")).to_be_visible()
    expect(page.get_by_role("row", name="Span").get_by_role("cell").last).to_have_text("50.0")
