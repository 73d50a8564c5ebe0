import re
from itertools import pairwise

import pytest
from playwright.sync_api import expect

from semalign_core.formats.sbn_names import find_names, replace_names
from tests.browser.driving import NamesBench, upload
from tests.support import NAMES_DATA, needs_data, rows_of

SAMPLE = "Names sample"


@pytest.fixture
def bench(page):
    return NamesBench(page)


def test_every_way_to_correct_a_name(page, bench):
    bench.open(SAMPLE, "names-03")
    expect(bench.part("#names .active")).to_contain_text("dislocation")
    expect(bench.part("#graph")).to_contain_text("Norvik → 工程师")
    assert bench.part("#pair .word-links path").count() >= 3
    bench.press("1")
    expect(bench.part("#graph")).to_contain_text("Norvik → 诺维克")
    bench.press("Enter")

    bench.go_to("names-04")
    bench.drag(4, 8)
    assert bench.names() == ["Otters in Winter=冬天的水獭"]
    expect(bench.part("[data-fault][aria-pressed=true]")).to_have_text("characters left out")
    page.get_by_role("button", name="dislocation").click()
    bench.press("Enter")

    bench.go_to("names-06")
    bench.press("e", "Enter")

    bench.go_to("names-07")
    bench.press("Enter")
    expect(bench.part("#toast")).to_contain_text("norway has no spelling yet")
    bench.type("挪威")
    bench.press("Enter")

    bench.go_to("names-01")
    bench.press("Enter")
    expect(bench.part("td[data-figure]")).to_have_text(["5", "4", "42.9", re.compile(r"9\d\.\d")])
    expect(bench.part("#faults")).to_have_text(re.compile("^dislocation: 2 · (empty|nationality): 1 · "))
    assert [list(row.values())[:5] for row in rows_of(bench.download("Corrections"))] == [
        ["names-03", "Norvik", "工程师", "诺维克", "dislocation"],
        ["names-04", "Otters in Winter", "冬天水獭", "冬天的水獭", "dislocation"],
        ["names-06", "portugal", "葡萄牙人", "portugal", "nationality"],
        ["names-07", "norway", "", "挪威", "empty"],
    ]


def test_an_input_methods_keys_are_not_shortcuts(page, bench):
    bench.open(SAMPLE, "names-03")
    protocol = page.context.new_cdp_session(page)
    protocol.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "e", "windowsVirtualKeyCode": 229})
    bench.press("t")
    protocol.send("Input.imeSetComposition", {"text": "nuo", "selectionStart": 3, "selectionEnd": 3})
    for key in ("1", "s", "Enter"):
        protocol.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": key, "windowsVirtualKeyCode": 229})
    protocol.send("Input.insertText", {"text": "诺维克"})
    bench.expect_at("names-03", "To review")
    bench.press("Enter")
    bench.expect_at("names-03", "Edited")
    assert bench.names() == ["Oliver=奥利弗", "Norvik=诺维克"]


def test_the_dictionary_decides_many_rows_and_is_undone_in_one_step(page, bench):
    bench.open(SAMPLE, "names-15").press("d")
    bench.part("[data-english=Lena]").click()
    expect(bench.part("#spellings h3")).to_have_text("Lena: 6 occurrences")
    bench.part("[data-spelling=莉娜]").click()
    expect(bench.part("#outcome")).to_contain_text("Lena is 莉娜 in 5 rows")
    bench.press("Escape")
    assert "Lena=莉娜" in bench.names()
    expect(bench.part("#gold")).to_have_text("1 gold")  # the other four rows have names that are still open
    page.reload()
    bench.expect_at("names-15", "Edited")
    bench.press("z")
    expect(bench.part("#toast")).to_have_text("Undone on 5 rows.")
    bench.expect_at("names-15", "To review")
    expect(bench.part("#gold")).to_have_text("0 gold")


def test_accepting_below_a_risk_is_recorded_as_such(page, bench):
    bench.open(SAMPLE).press("Shift+A")
    page.get_by_label("Risk below").fill("20")
    page.get_by_role("button", name=re.compile(r"Accept \d+ rows")).click()
    expect(bench.part("#toast")).to_contain_text("accepted unseen")
    expect(bench.part("#scores")).to_be_empty()  # unseen rows are not scored
    statuses = {row["id"]: row["status"] for row in rows_of(bench.download("Corrected corpus"))}
    assert [statuses[f"names-{n}"] for n in ("01", "03", "16")] == ["accepted unseen", "proposed", "no names"]


@needs_data
def test_the_papers_test_set_is_reviewed_riskiest_first_and_exported(page, bench):
    page.goto("/")
    page.get_by_role("tab", name="Import English–Chinese pairs").click()
    for label, name in (("A table", "paper-test.tsv"), ("Word links", "paper-test.z2e.A3.final")):
        upload(page, label, {name: (NAMES_DATA / name).read_bytes()})
    page.get_by_role("button", name="Import the pairs").click()
    expect(page.get_by_text("1,000 records read into paper-test")).to_be_visible(timeout=120_000)
    before = rows_of(bench.open("paper-test").download("Corrected corpus"))

    given = rows_of((NAMES_DATA / "paper-test.tsv").read_text("utf-8"))
    authors = {row["id"]: find_names(row["sbn_zh"]) for row in given}
    wanted, risks, corrections = {row["id"]: row["sbn_zh"] for row in before}, [], set()
    for _ in range(25):
        label, names = bench.part("#label").inner_text(), [name.split("=") for name in bench.names()]
        risks.append(bench.row_risk())
        for at, ((english, proposed), right) in enumerate(zip(names, authors[label], strict=True)):
            if proposed != (right := right or english):
                bench.part(f'[data-name="{at}"] .heading').click()
                bench.type(right)
                names[at][1] = right
                corrections.add((label, english, proposed, right))
        wanted[label] = replace_names(wanted[label], [zh for _, zh in names])
        bench.press("Enter")
        expect(bench.part("#label")).not_to_have_text(label)
    bench.expect_saved()

    assert all(later <= earlier + 0.02 for earlier, later in pairwise(risks))  # as rounded
    assert len(corrections) >= 15
    assert {tuple(row.values())[:4] for row in rows_of(bench.download("Corrections"))} == corrections
    after = rows_of(bench.download("Corrected corpus"))
    assert {row["id"]: row["sbn_zh"] for row in after} == wanted
    assert [row["sbn_en"] for row in after] == [row["sbn_en"] for row in given]
    assert all(replace_names(row["sbn_zh"], find_names(row["sbn_en"])) == row["sbn_en"] for row in after)
