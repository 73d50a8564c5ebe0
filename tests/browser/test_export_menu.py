import json

from playwright.sync_api import expect

from semalign_core.project.imports import Imports
from tests.browser.driving import settle
from tests.formats.kept import UMR
from tests.support import aligner_for, read


def test_the_menu_offers_the_format_that_came_in_and_leamrs_graphs(store, page, bench):
    Imports(store).add("notes", read(UMR), aligner_for("en"))
    bench.open("notes")
    page.get_by_role("button", name="Export").click()
    menu = page.get_by_test_id("stPopoverBody")

    def download(choice, button):
        menu.get_by_text(choice, exact=True).click()
        settle(page)
        with page.expect_download() as started:
            menu.get_by_role("button", name=button, exact=True).click()
        return started.value.suggested_filename, started.value.path().read_text("utf-8")

    expect(menu.get_by_role("radio", name="UMR")).to_be_checked()
    assert download("Gold plus proposals", "Download") == ("notes.current.umr", UMR)
    name, graphs = download("LEAMR", "Download the graphs")
    assert (name, "# ::tok Herons wade\n" in graphs) == ("notes.current.leamr.amr", True)
    assert list(json.loads(download("LEAMR", "Download")[1])) == [record.id for record in read(graphs)]


def test_the_menu_says_why_it_leaves_a_layout_without_room_for_links(store, page, bench):
    Imports(store).add("owls", read("1\nOwls hoot.\nowl.n.01 hoot.v.01 Agent -1\n\n"), aligner_for("en"))
    bench.open("owls")
    bench.press("Enter")
    expect(bench.part("#gold")).to_have_text("1 gold")
    page.get_by_role("button", name="Export").click()
    expect(page.get_by_role("radio", name="SBN", exact=True)).to_be_checked()
    expect(page.get_by_text("came as SBN-BLOCKS, which has no room for what has been decided")).to_be_visible()
