from playwright.sync_api import expect

from tests.browser.driving import settle, upload

KUKAMA = "# ::snt awa utsu tɨma\n(u / utsu :polarity - :actor (a / awa))"


def test_any_language_is_found_by_name_and_takes_the_users_own_file(page, bench):
    page.goto("/")
    page.get_by_role("tab", name="Paste").click()
    page.get_by_label("Sentences and graphs").fill(KUKAMA)
    settle(page)
    page.get_by_role("combobox", name="Language").press_sequentially("cocama")
    expect(page.get_by_role("option")).to_have_text(["Cocama-Cocamilla (cod)"])
    page.keyboard.press("Enter")
    page.get_by_text("More options").first.click()

    upload(page, "Your own language file", {"navajo.toml": b'code = "nv"'})
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_text("navajo.toml: This file is for Navajo, but Cocama-Cocamilla is chosen")).to_be_visible()

    own = 'code = "cod"\nname = "Kukama"\n[triggers]\n"-" = "tɨma"'
    upload(page, "Your own language file", {"kukama.toml": own.encode()})
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_text("Kukama").first).to_be_visible()
    settle(page)
    assert "tɨma=:polarity -" in bench.open("Pasted").links()
    expect(bench.part("#sentence")).to_have_attribute("lang", "cod")
