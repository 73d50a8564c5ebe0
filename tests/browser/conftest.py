from contextlib import ExitStack, closing

import pytest
from playwright.sync_api import sync_playwright

from semalign_core.project.imports import Imports
from semalign_core.project.samples import add_samples_once
from semalign_core.store.database import Store
from tests.browser.driving import CHROMIUM, LAPTOP, ForkedApp, Workbench, launch, watch_reruns
from tests.support import aligner_for, lacking, read


@pytest.fixture(scope="module")  # any longer, and its event loop would stop later tests from running theirs
def browser():
    if not CHROMIUM:
        lacking("Chromium is not on PATH; install it or set CHROMIUM")
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture(scope="session")
def sqlite_template(tmp_path_factory):
    """A database as the app's first page leaves it, with the samples."""
    path = tmp_path_factory.mktemp("template") / "samples.db"
    with closing(Store(path)) as store:
        add_samples_once(store)
    return path


@pytest.fixture
def app(browser, store, database):
    running = ForkedApp(database).start()
    yield running
    running.kill()
    assert "Traceback" not in running.log.read_text()


@pytest.fixture
def new_context(browser, app):
    """Make browser profiles that fail the test on a script error or a request to another host."""
    faults, own = [], (app.url, "blob:", "data:")
    with ExitStack() as contexts:

        def make():
            opened = contexts.enter_context(browser.new_context(viewport=LAPTOP, base_url=app.url))
            opened.on("page", watch_reruns)
            opened.on("weberror", lambda error: faults.append(error.error))
            opened.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
            return opened

        yield make
    assert faults == []


@pytest.fixture
def context(new_context):
    return new_context()


@pytest.fixture
def new_page(new_context):
    """Open a page in a profile of its own, as another person has."""
    return lambda: new_context().new_page()


@pytest.fixture
def page(context):
    return context.new_page()


@pytest.fixture
def bench(page):
    return Workbench(page)


@pytest.fixture
def counting(store):
    """A corpus of 60 sentences, with ids s1 to s60."""
    text = "".join(
        f"# ::id s{n}\n# ::tok I see {n} otters\n(s / see-01 :ARG0 (i / i) :ARG1 (o / otter :quant {n}))\n"
        for n in range(1, 61)
    )
    return Imports(store).add("counting", read(text), aligner_for("en")).corpus
