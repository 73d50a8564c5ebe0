"""A folder goes in through the home page, and its files come out of the Export menu."""

from playwright.sync_api import expect

from tests.browser.driving import settle, upload
from tests.formats.containers import CLUTTER, FILES, contents, umr, write_files, zipped


def test_a_folder_of_gold_comes_back_as_its_files(page, tmp_path):
    page.goto("/")
    page.get_by_role("tab", name="Folder").click()
    uploader = page.get_by_test_id("stFileUploader").filter(has_text="A folder with")
    with page.expect_response(lambda response: response.request.method == "PUT"):
        uploader.locator("input").set_input_files(write_files(tmp_path / "river", FILES | CLUTTER))
    page.wait_for_load_state("networkidle")
    page.get_by_text("The links in the files are gold").click()
    page.get_by_role("button", name="Import", exact=True).click()
    report = page.get_by_text("9 records read into river")
    expect(report).to_contain_text("9 accepted as")
    expect(report).to_contain_text("4 files read; 2 files left out")
    settle(page)
    page.get_by_role("button", name="Export").first.click()
    expect(page.get_by_text("A file for each document")).to_be_visible()
    page.wait_for_timeout(500)
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    download.value.save_as(saved := tmp_path / download.value.suggested_filename)
    written = contents(saved)
    assert list(written) == list(FILES)
    assert written["umr/d9.umr"] == FILES["umr/d9.umr"]
    assert b"::gold" in written["ldc/news.txt"]


def test_the_files_of_one_system_are_scored_together(page):
    files = {"one.umr": umr("otter", "beaver"), "two.umr": umr("heron", "duck")}
    page.goto("/Score")
    page.get_by_text("UMR", exact=True).click()
    settle(page)
    upload(page, "Gold", {"gold.zip": zipped(files)})
    upload(page, "Systems", files)
    page.get_by_text("These files are one system").click()
    expect(page.get_by_role("row", name="Smatch").get_by_role("cell")).to_have_text(["Smatch", "100.0"])
