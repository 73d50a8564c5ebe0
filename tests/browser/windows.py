"""A window of Chromium or of Firefox, behind the few actions that a review needs.

Playwright drives only its own build of Firefox, so the system's is driven through Marionette, which is built into it.
"""

import os
import shutil
import time
from contextlib import contextmanager

from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette

from tests.browser.driving import LAPTOP

FIREFOX = os.environ.get("FIREFOX") or shutil.which("firefox-esr") or shutil.which("firefox")
_KEYS = {
    "Enter": Keys.RETURN,
    "Escape": Keys.ESCAPE,
    "Shift": Keys.SHIFT,
    **{f"Arrow{side}": getattr(Keys, f"ARROW_{side.upper()}") for side in ("Up", "Down", "Left", "Right")},
}
_PARTS = "[...(window.semalignWorkbench?.root.querySelectorAll(selector) ?? [])]"


class Window:
    def texts(self, selector):
        return self.evaluate(f"selector => {_PARTS}.map(part => part.textContent.trim())", selector)

    def expect(self, selector, *texts):
        """Wait until the parts of the workbench that match have just these texts."""
        deadline = time.monotonic() + 30
        while self.texts(selector) != list(texts) and time.monotonic() < deadline:
            time.sleep(0.05)
        assert self.texts(selector) == list(texts), self.texts(f"{selector}, #hint, #toast")

    def box(self, selector):
        return self.evaluate(f"selector => {_PARTS}[0].getBoundingClientRect().toJSON()", selector)

    def click(self, selector):
        box = self.box(selector)
        self.click_at(round(box["x"] + box["width"] / 2), round(box["y"] + box["height"] / 2))


class ChromiumWindow(Window):
    def __init__(self, page):
        self.page, self.open, self.evaluate, self.click_at = page, page.goto, page.evaluate, page.mouse.click

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)


class FirefoxWindow(Window):
    def __init__(self, marionette):
        self.marionette, self.open = marionette, marionette.navigate

    def evaluate(self, function, argument):
        return self.marionette.execute_script(f"return ({function})(arguments[0])", [argument], sandbox=None)

    def click_at(self, x, y):
        pointer = self.marionette.actions.sequence("pointer", "mouse", {"pointerType": "mouse"})
        pointer.pointer_move(x, y).click().perform()

    def press(self, *keys):
        typing = self.marionette.actions.sequence("key", "keyboard")
        for key in keys:
            held = [_KEYS.get(name, name) for name in key.split("+")]
            for name in held:
                typing.key_down(name)
            for name in reversed(held):
                typing.key_up(name)
        typing.perform()


@contextmanager
def firefox_window(folder):
    """Start Firefox with a new profile in this folder, listening on a port of the system's choice."""
    places = {"workspace": str(folder), "gecko_log": str(folder / "firefox.log")}
    marionette = Marionette(port=0, bin=FIREFOX, headless=True, startup_timeout=300, **places)
    try:
        marionette.start_session()
        marionette.set_window_rect(width=LAPTOP["width"], height=768)
        yield FirefoxWindow(marionette)
    finally:
        marionette.cleanup()
