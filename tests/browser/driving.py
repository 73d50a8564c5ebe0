"""Start the real app, and work its Align page as a person would. The benchmarks use this too."""

import math
import os
import re
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from urllib.parse import urlencode

from playwright.sync_api import expect
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from tests.forks import Fork

expect.set_options(timeout=30_000)
CHROMIUM = os.environ.get("CHROMIUM") or next(
    filter(None, map(shutil.which, ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"))), None
)  # the first has no window to draw, so it takes the least time
LAPTOP = {"width": 1366, "height": 660}  # what a browser's own bars leave of 1366 by 768
_UNTIL_STILL = """async () => {
    let frames = 0;
    const moved = () => { frames = 0; };
    addEventListener("scroll", moved, true);
    while (frames++ < 5) await new Promise(requestAnimationFrame);
    removeEventListener("scroll", moved, true);
}"""


def launch(playwright):
    return playwright.chromium.launch(
        executable_path=CHROMIUM, args=["--disable-background-networking", "--disable-gpu"]
    )


class App:
    def __init__(self, database, command=("semalign_core", "serve", "--port"), *, database_url="", launcher=()):
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self.port = probe.getsockname()[1]
        self.url, self.database, self.command = f"http://127.0.0.1:{self.port}", database, command
        self.log, self.location = database.with_suffix(".log"), database_url or str(database)
        self.launcher = launcher or (sys.executable, "-m")

    def start(self):
        environment = os.environ | {"SEMALIGN_DB": self.location, "STREAMLIT_SERVER_HEADLESS": "true"}
        self.process = self._launch(environment)
        for _ in range(3000):
            try:
                urllib.request.urlopen(f"{self.url}/_stcore/health").close()
                return self
            except OSError:
                assert self.process.poll() is None, self.log.read_text()
                time.sleep(0.02)
        raise TimeoutError("the app did not start")

    def kill(self):
        self.process.kill()
        self.process.wait()

    def _launch(self, environment):
        with self.log.open("a") as log:
            arguments = [*self.launcher, *self.command, str(self.port)]
            return subprocess.Popen(arguments, env=environment, stdout=log, stderr=log, cwd=self.database.parent)


class ForkedApp(App):
    """A server of the test's own that starts at once."""

    def _launch(self, environment):
        return Fork([*self.command[1:], self.port], self.database.parent, environment, self.log, self.log)


def sign_in(page, key):
    page.goto("/")
    page.get_by_label("Your key").fill(key)
    page.keyboard.press("Enter")
    expect(page.locator(".st-key-top-bar")).to_be_visible(timeout=60_000)
    page.wait_for_function("document.cookie.includes('semalign-')")
    return page


def watch_reruns(page):
    """Keep `page.is_rerunning` true from the moment the browser asks for a rerun until the server has finished it."""

    def sent(frame):
        page.is_rerunning |= BackMsg.FromString(frame).HasField("rerun_script")

    def received(frame):
        message = ForwardMsg.FromString(frame)
        if message.HasField("script_finished") and message.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN:
            page.is_rerunning = False

    page.is_rerunning = False
    page.on("websocket", lambda socket: (socket.on("framesent", sent), socket.on("framereceived", received)))


def settle(page):
    """Wait until a watched page has answered what was just done, and has stopped moving."""
    deadline = time.monotonic() + 60
    while True:
        page.evaluate(_UNTIL_STILL)
        if not page.is_rerunning:
            break
        assert time.monotonic() < deadline, "the page did not finish its run"
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
    page.evaluate(_UNTIL_STILL)


def choose(page, label, option):
    box = page.get_by_role("combobox", name=label)
    settle(page)  # scrolling closes an open list, so the page must have stopped moving
    box.evaluate("box => box.scrollIntoView({block: 'center', behavior: 'instant'})")
    settle(page)
    box.click()
    page.get_by_role("option", name=option).click()


def upload(page, label, files):
    """Give files, as names with their bytes, to the uploader whose label starts so."""
    uploader = page.get_by_test_id("stFileUploader").filter(has_text=re.compile(f"^{label}"))
    payload = [{"name": name, "mimeType": "text/plain", "buffer": data} for name, data in files.items()]
    with page.expect_response(lambda response: response.request.method == "PUT"):
        uploader.locator("input").set_input_files(payload)
    settle(page)


class Workbench:
    PATH, SENTENCE = "/Align", "#sentence"

    def __init__(self, page):
        self.page, self.part = page, page.locator

    def open(self, corpus, item=None):
        self.page.goto(f"{self.PATH}?" + urlencode({"corpus": corpus} | ({"item": item} if item else {})))
        expect(self.token(0)).to_be_visible()
        return self

    def token(self, index):
        return self.part(f'{self.SENTENCE} [data-token="{index}"]')

    def node(self, element):
        return self.part(f'#graph [data-element="{element}"] > text')

    def drag(self, first, last):
        self.token(first).hover()
        self.page.mouse.down()
        self.token(last).hover()
        self.page.mouse.up()

    def press(self, *keys, pause=0):
        for key in keys:
            self.page.keyboard.press(key)
            time.sleep(pause)

    def links(self):
        """List the links in the sentence's order."""
        rows = self.part("#links [data-link]").evaluate_all(
            "rows => rows.map(r => [+r.dataset.link, ...[1, 2].map(n => r.children[n].textContent.trim())])"
        )
        return [f"{words}={nodes}" for _, words, nodes in sorted(rows)]

    def expect_at(self, label, status=None):
        expect(self.part("#label")).to_have_text(label)
        if status:
            expect(self.part("#status")).to_contain_text(status)

    def expect_saved(self):
        expect(self.part("#saved")).to_have_text("✓ Saved")

    def go_to(self, label):
        self.press("g")
        self.page.keyboard.insert_text(label)
        self.press("Enter")
        self.expect_idle()
        self.expect_at(label)

    def walk(self, count):
        """List the ids of this item and the next ones."""
        labels = []
        for _ in range(count):
            self.expect_idle()
            labels.append(self.part("#label").inner_text())
            self.press("n")
        return labels

    def expect_idle(self):
        self.page.wait_for_function("!window.semalignWorkbench.session.isBusy")

    def download(self, what="Gold only", to="JAMR"):
        return self._download(what, to)

    def _download(self, *choices):
        self.page.get_by_role("button", name="Export").click()
        menu = self.page.get_by_test_id("stPopoverBody")
        for choice in choices:
            menu.get_by_text(choice, exact=True).click()
            settle(self.page)
        with self.page.expect_download() as download:
            menu.get_by_role("button", name="Download", exact=True).click()
        self.page.get_by_role("button", name="Export").click()
        expect(menu).to_have_count(0)
        self.part(".workbench").evaluate_all("benches => benches.forEach(bench => bench.focus())")
        return download.value.path().read_text("utf-8")


class NamesBench(Workbench):
    PATH, SENTENCE = "/Names", "#pair"

    def names(self):
        return self.part("#names .heading").evaluate_all(
            "rows => rows.map(r => `${r.firstChild.textContent}=${r.querySelector('.spelling')?.textContent ?? ''}`)"
        )

    def row_risk(self):
        shown = (int(re.search(r"\d+", text)[0]) for text in self.part("#names .risk").all_inner_texts())
        return 1 - math.prod(1 - percent / 100 for percent in shown)

    def type(self, spelling):
        self.press("t")
        self.page.keyboard.insert_text(spelling)
        self.press("Enter")
        expect(self.part("#dialog")).to_be_hidden()

    def download(self, table):
        return self._download(table)
