import re
import signal

from playwright.sync_api import expect

from tests.browser.waiting import wait_until_quiet

LIT = re.compile(r"\blit\b")


def test_mouse_edits(bench):
    bench.open("Portuguese sample", "pt-1")
    bench.node("n").click()
    bench.drag(1, 3)
    assert bench.links()[0] == 'bióloga Marta Nunes=person + name + "Marta" + "Nunes"'
    bench.node("b").click()
    bench.token(1).click()
    assert bench.links()[:2] == ["bióloga=biólogo", 'Marta Nunes=person + name + "Marta" + "Nunes"']
    bench.node("p").dblclick()
    bench.token(1).click(modifiers=["Shift"])
    assert bench.links()[:2] == ["bióloga=person + biólogo", 'Marta Nunes=name + "Marta" + "Nunes"']
    bench.token(5).click()
    bench.node("e :polarity - >").click()
    assert bench.links()[2] == "encontrou=:polarity -"
    bench.page.get_by_role("button", name="Unlink lontras").click()
    expect(bench.part("#links .unaligned")).to_have_text(["no wordencontrar-01", "no wordlontra"])
    bench.press("b")
    expect(bench.part("#links .changed, #links .unaligned")).to_have_count(0)


def test_hidden_subjects_relations_and_mentions_are_edited(bench):
    bench.open("Portuguese sample", "pt-5")
    assert bench.links()[-3:] == ["Quis=eu hidden subject", "Quis=eu mention", "na=:time relation"]
    bench.node("e").click()
    bench.press("i")
    bench.token(1).click()
    bench.node("o :ARG0 e >").click()
    bench.token(2).click()
    bench.node("o :ARG1 e2").click()
    bench.token(8).click()
    assert bench.links()[-4:] == ["ouvi=eu hidden subject", "-=eu mention", "na=:time relation", ".=:ARG1 relation"]
    assert "ouvi=ouvir-01" in bench.links()


def test_keys_alone_relink_flag_filter_and_jump(counting, bench):
    bench.open("counting").press("ArrowDown", "ArrowRight", "Shift+ArrowRight", "l")
    assert bench.links() == ["I=i", "1 otters=see-01"]
    bench.press("f")
    bench.page.keyboard.type("rather curious\n")
    bench.expect_at("s2")
    bench.press("g")
    bench.page.keyboard.type("s40\n")
    bench.expect_at("s40")
    bench.press("p")
    bench.expect_at("s39")
    bench.part("#filter").select_option("flagged")
    bench.expect_at("s1", "Flagged")
    expect(bench.part(".note")).to_have_text("Note: rather curious")
    bench.press("Enter")
    expect(bench.part(".good")).to_contain_text("To review (59)")
    bench.press("h")
    expect(bench.part("#dialog tr td:nth-child(2)")).to_have_text(["accept", "flag", "edit"])
    bench.press("Escape", "?")
    expect(bench.part("#dialog")).to_contain_text("Accept and go to the next")


def test_least_sure_first_starts_at_a_doubtful_link(bench):
    bench.open("English sample").press("o")
    expect(bench.part("#links .doubtful").first).to_be_visible()
    bench.expect_saved()
    label = bench.part("#label").inner_text()
    wait_until_quiet(bench)
    bench.open("English sample").expect_at(label)
    expect(bench.part("#order")).to_have_value("least-sure")


def test_hover_selection_and_zoom_need_no_server(app, bench):
    bench.open("English sample", "en-30")
    for part in ("#sentence", "#graph", "footer"):
        expect(bench.part(f".workbench {part}")).to_be_in_viewport(ratio=1)
    wait_until_quiet(bench)
    app.process.send_signal(signal.SIGSTOP)
    bench.node("f").hover()
    expect(bench.token(2)).to_have_class(LIT)
    expect(bench.part("#hint")).to_contain_text("“fog” spells fog")
    bench.token(5).hover()
    expect(bench.part('#graph [data-element="t"]')).to_have_class(LIT)
    expect(bench.token(2)).not_to_have_class(LIT)
    bench.token(5).click()
    expect(bench.token(5)).to_have_class(re.compile("selected"))
    fitted = bench.part("#graph svg").get_attribute("width")
    bench.press("+")
    expect(bench.part("#graph svg")).not_to_have_attribute("width", fitted)
    bench.press("0")
    expect(bench.part("#graph svg")).to_have_attribute("width", fitted)
    bench.press("t")
    expect(bench.part("#penman")).to_contain_text("contrast-01")


def test_a_reply_does_not_carry_the_workbenchs_code(counting, bench):
    frames = []
    bench.page.on("websocket", lambda socket: socket.on("framereceived", lambda data: frames.append(data)))
    bench.open("counting").press("Enter", "Enter")
    expect(bench.part("#gold")).to_have_text("2 gold")
    assert sum(b"class Session" in frame for frame in frames) == 1
    assert not any(b"class NameBench" in frame for frame in frames)
    opening, *replies = (frame for frame in frames if b'"results"' in frame)
    assert b"class Session" in opening
    assert len(replies) > 1


def test_the_workbench_fits_a_small_laptop_whatever_the_name(counting, store, bench):
    store.set_setting("annotator", "Maria Aparecida de Albuquerque e Vasconcelos")
    bench.page.set_viewport_size({"width": 1280, "height": 610})
    bench.open("counting")
    expect(bench.part("footer .primary")).to_be_in_viewport(ratio=1)
    expect(bench.page.get_by_role("link", name="Score")).to_be_in_viewport(ratio=1)
    bench.page.set_viewport_size({"width": 1000, "height": 610})  # the top bar needs two rows
    expect(bench.part("footer .primary")).to_be_in_viewport(ratio=1)


def test_enter_decides_nothing_behind_a_menu_or_over_a_half_made_link(counting, bench):
    bench.open("counting").press("ArrowDown", "ArrowRight", "Enter")
    expect(bench.part("#toast")).to_contain_text("Press L to make this link")
    bench.press("Escape")
    bench.page.get_by_role("button", name="Export").click()
    expect(bench.page.get_by_role("button", name="Download", exact=True)).to_be_disabled()
    bench.press("a", "Escape")
    expect(bench.page.get_by_test_id("stPopoverBody")).to_have_count(0)
    bench.press("Enter")
    bench.expect_at("s2", "To review")
    expect(bench.part("#gold")).to_have_text("1 gold")


def test_a_reload_keeps_the_annotator_whatever_another_tab_chose(store, counting, bench):
    bench.open("counting").press("Enter")
    expect(bench.part("#gold")).to_have_text("1 gold")
    store.set_setting("annotator", "someone else")
    bench.page.reload()
    expect(bench.part("#gold")).to_have_text("1 gold")
