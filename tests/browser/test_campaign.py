import re

import pytest
from playwright.sync_api import expect

from semalign_core.formats import jsonl
from semalign_core.project.corpora import find_corpus
from semalign_core.project.team.accounts import Accounts, Role
from semalign_core.project.team.assignments import Plan
from semalign_core.project.team.campaign import Campaign
from tests.browser.driving import NamesBench, Workbench, sign_in
from tests.support import ROOT, rows_of, spell

ANNOTATORS = ("ana", "bo", "chen")
PAGES = sorted(path.stem for path in (ROOT / "pages").glob("*.py"))


@pytest.fixture
def keys(store):
    return Accounts(store).add_all(["lead"], Role.LEAD) | Accounts(store).add_all(ANNOTATORS, Role.ANNOTATOR)


def copied_keys(page):
    keys = dict(line.split() for line in page.locator(".st-key-new-keys code").inner_text().splitlines())
    page.get_by_role("button", name="I have copied them").click()
    expect(page.locator(".st-key-new-keys")).to_have_count(0)
    return keys


def test_three_annotate_with_overlap_and_the_lead_adjudicates_and_exports(counting, page, bench, new_page):
    page.goto("/Team?corpus=counting")
    page.get_by_role("textbox", name="Your name").fill("lead")
    page.get_by_role("button", name="Make me the lead").click()
    assert list(copied_keys(page)) == ["lead"]
    page.get_by_label("Add people").fill("\n".join(ANNOTATORS))
    page.get_by_role("button", name="Make their keys").click()
    keys = copied_keys(page)
    page.get_by_role("spinbutton", name="Records").fill("6")
    page.get_by_role("spinbutton", name="Overlap").fill("50")
    page.get_by_role("button", name="Assign", exact=True).click()
    expect(page.get_by_text("Assigned: 4 to ana, 4 to bo, 4 to chen")).to_be_visible()

    benches = {name: Workbench(sign_in(new_page(), key)).open("counting") for name, key in keys.items()}
    shares = {name: own.walk(4) for name, own in benches.items()}
    first, second, third = sorted(set.intersection(*map(set, shares.values())), key=lambda label: int(label[1:]))
    for name, own in benches.items():
        corrected = second if name == "ana" else first  # it comes last, or it would teach the aligner
        for label in sorted(shares[name], key=corrected.__eq__):
            own.go_to(label)
            assert own.links()[:4] == ["I=i", "see=see-01", f"{label[1:]}={label[1:]}", "otters=otter"]
            if label == corrected:
                own.node("i").click()
                own.press("x")
            if (name, label) == ("chen", first):
                own.node("o").click()
                own.press("x")
            own.press("Enter")
        expect(own.part("#gold")).to_have_text("4 of 4 gold")

    page.reload()
    expect(page.locator(".st-key-progress tr", has_text="chen").locator("td")).to_have_text(
        ["chen", "4", "4", "0", "0", "0", "0", re.compile(r"\d+\.\d")]
    )
    page.get_by_role("link", name="Agreement and adjudication").click()
    expect(page.get_by_test_id("stMetric").last).to_contain_text("1 of 3")
    expect(page.locator("tr", has_text="ana and bo").locator("td")).to_have_text(["ana and bo", "3", "90.9", "90.9"])
    expect(page.locator("tr", has_text="2 of 3").locator("td")).to_have_text(["i", "2 of 3", first])
    page.get_by_role("button", name="Adjudicate 2 records").click()
    bench.expect_at(first)
    expect(bench.part("#dispute")).to_contain_text("Dispute 1 of 2")
    expect(bench.part("#dispute .option small")).to_have_text(["bo, chen", "ana"])
    bench.press("Enter")
    expect(bench.part("#toast")).to_have_text("Choose a version for each dispute first.")
    bench.press("2", "2")
    bench.expect_at(second)
    bench.press("1")
    expect(bench.part("#gold")).to_have_text("2 of 2 gold")
    bench.expect_saved()

    gold = {record.id: record for record in map(jsonl.read_record, bench.download(to="JSONL").splitlines())}
    assert set(gold) == {label for share in shares.values() for label in share}
    assert spell(gold[first]) == ["I=i", "see=see-01", f"{first[1:]}={first[1:]}"]
    assert [link.reason for link in gold[first].layer().alignments][:2] == [
        "Chosen by lead, as ana had it",
        "Agreed by ana, bo, chen",
    ]
    decided = {label: dict(record.layer().tags)["decided"] for label, record in gold.items()}
    assert [decided.pop(label) for label in (first, second, third)] == ["adjudicated", "adjudicated", "unanimous"]
    assert list(decided.values()) == ["single"] * 3


def test_names_are_annotated_blind_and_adjudicated(store, keys, page, new_page):
    sign_in(page, keys["lead"])
    Campaign(store, find_corpus(store, "Names sample")).assign(Plan(("ana", "bo"), overlap=1, hides_proposals=True))
    for name, last in (("ana", 2), ("bo", 1)):
        frames = []
        own = new_page()
        own.on("websocket", lambda socket, seen=frames: socket.on("framereceived", lambda data: seen.append(data)))
        bench = NamesBench(sign_in(own, keys[name])).open("Names sample", "names-23")
        assert [name.partition("=")[2] for name in bench.names()] == [""]
        assert any(b"names-23" in frame for frame in frames)
        assert not any(b'"confidence":' in frame for frame in frames)
        bench.drag(0, last)
        bench.press("Enter")
        expect(bench.part("#gold")).to_have_text("1 of 24 gold")
    page.goto("/Adjudicate?corpus=Names+sample")
    bench = NamesBench(page)
    page.get_by_role("button", name="多瑙河 ana").click()
    expect(bench.part("#gold")).to_have_text("1 of 1 gold")
    [row] = (row for row in rows_of(bench.download("Corrected corpus")) if row["decided_by"])
    assert (row["id"], row["decided_by"], '"多瑙河"' in row["sbn_zh"]) == ("names-23", "lead", True)

    bo = NamesBench(own).open("Names sample", "names-23")
    bo.drag(1, 2)
    expect(bo.part("#names .spelling").first).to_have_text("瑙河")
    bo.expect_saved()
    page.reload()
    expect(bench.part("#gold")).to_have_text("0 of 1 gold")
    bench.press("Enter")
    expect(bench.part("#toast")).to_contain_text("has no spelling yet")
    page.get_by_role("button", name="瑙河 bo").click()
    expect(bench.part("#gold")).to_have_text("1 of 1 gold")


def test_every_page_asks_for_a_key_and_minds_the_role(store, counting, keys, page):
    Campaign(store, counting).assign(Plan(("ana", "bo"), sample=2, overlap=0))
    for path in ("", *PAGES):
        page.goto(f"/{path}?corpus=counting&by=lead")
        expect(page.get_by_label("Your key")).to_be_visible()
        assert "counting" not in page.locator("body").inner_text()
    page.get_by_label("Your key").fill("0" * 40)
    page.keyboard.press("Enter")
    expect(page.get_by_text("That key is unknown")).to_be_visible()

    sign_in(page, keys["ana"])
    expect(page.get_by_text("0 of your 1 sentence gold")).to_be_visible()
    assert not re.search("Import|More|sample", page.locator("body").inner_text())
    for path in ("Team", "Agreement", "Adjudicate", "Compare"):
        page.goto(f"/{path}?corpus=counting")
        expect(page.get_by_text("This page is for leads.")).to_be_visible()
    page.goto("/Align?corpus=English+sample")
    expect(page.get_by_text("This page has no corpus named English sample.")).to_be_visible()

    page.goto("/Align?corpus=counting&item=s1&by=bo")
    bench = Workbench(page)
    expect(bench.part("#toast")).to_have_text("Your share has no id s1")
    bench.press("Enter")
    expect(bench.part("#gold")).to_have_text("1 of 1 gold")
    assert list(Campaign(store, counting).progress_by_annotator()) == ["ana"]


def test_a_decision_made_just_after_a_rename_is_saved_under_the_new_name(store, counting, keys, page, bench):
    Campaign(store, counting).assign(Plan(("ana",)))
    sign_in(page, keys["ana"])
    bench.open("counting").expect_saved()
    Accounts(store).rename("ana", "zed")
    bench.press("Enter")
    expect(bench.part("#gold")).to_have_text("1 of 60 gold")
    expect(page.get_by_role("button", name="zed")).to_be_visible()
    assert list(Campaign(store, counting).progress_by_annotator()) == ["zed"]


def test_a_revoked_key_stops_an_open_tab_and_signing_out_lasts(store, counting, keys, page, bench):
    Campaign(store, counting).assign(Plan(("ana",)))
    sign_in(page, keys["ana"])
    bench.open("counting").press("Enter")
    expect(bench.part("#gold")).to_have_text("1 of 60 gold")
    Accounts(store).revoke("ana")
    bench.press("Enter")
    expect(page.get_by_label("Your key")).to_be_visible()
    assert Campaign(store, counting).progress_by_annotator()["ana"].gold_count == 1

    sign_in(page, keys["bo"])
    page.get_by_role("button", name="bo").click()
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_label("Your key")).to_be_visible()
    page.reload()
    expect(page.get_by_label("Your key")).to_be_visible()
