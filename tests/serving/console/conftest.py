"""A browser and a console to look at.

Here `database_url`, `database`, `send` and `publish` last for a module, and `site` serves that database. Fill it in a
fixture of module scope, and override `site_settings` for other settings.
"""

import asyncio
import os
import shutil
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import sync_playwright

import tests.conftest as for_one_test
from tests.serving.conftest import serving

DESKTOP, PHONE = {"width": 1400, "height": 900}, {"width": 390, "height": 844}
OFFLINE = ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]

database_url = pytest.fixture(scope="module")(for_one_test.database_url.__wrapped__)
database = pytest.fixture(scope="module")(for_one_test.database.__wrapped__)
send = pytest.fixture(scope="module")(for_one_test.send.__wrapped__)


@contextmanager
def running(loop):
    """Playwright leaves its event loop marked as running in this thread, where `asyncio.run` then refuses to start."""
    before = asyncio._get_running_loop()
    asyncio._set_running_loop(loop)
    try:
        yield
    finally:
        asyncio._set_running_loop(before)


@pytest.fixture(scope="module")
def publish(database, prepare_with, send):
    return running(None)(for_one_test.publish.__wrapped__(database, prepare_with, send))


@pytest.fixture(scope="module")
def site_settings():
    return {}


@pytest.fixture(scope="module")
def site(database_url, send, embedder, site_settings):
    """The address of the module's server."""
    with serving(embedder, database_url=database_url, **site_settings) as address:
        yield address


@pytest.fixture(scope="session")
def chromium():
    """The browser, and the event loop that must be marked as running while it is used."""
    program = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if not program:
        (pytest.fail if os.environ.get("CI_NEEDS_BROWSER") else pytest.skip)("no Chromium on PATH")
    with running(None):
        playwright = sync_playwright().start()
        browser = playwright.chromium.launch(executable_path=program, args=OFFLINE)
        loop = asyncio.get_running_loop()
    yield browser, loop
    with running(loop):
        browser.close()
        playwright.stop()


@pytest.fixture
def faults():
    """What the browser has complained of. A test takes out what it has brought about on purpose."""
    return []


@pytest.fixture
def page(chromium, site, faults):
    """A desktop tab in which `page.goto("/search")` opens the site. Any complaint of the browser fails the test."""
    browser, loop = chromium
    with running(loop), browser.new_context(base_url=site, viewport=DESKTOP) as context:
        context.set_default_timeout(15_000)
        page = context.new_page()
        watch(page, faults)
        yield page
    assert faults == []


def watch(page, faults):
    """Chromium reports a breach of the Content-Security-Policy as an error in its console."""
    opened = set()

    def requested(request):
        address = urlsplit(request.url)
        if request.is_navigation_request() and address.hostname == "127.0.0.1":
            opened.update({request.url, address.netloc})
        elif address.scheme.startswith("http") and address.netloc not in opened:
            faults.append(f"request to {request.url}")

    def logged(message):
        is_status_of_page = message.text.startswith("Failed to load resource") and message.location["url"] in opened
        if message.type == "error" and not is_status_of_page:
            faults.append(f"{message.text} ({message.location['url']})")

    page.on("request", requested)
    page.on("console", logged)
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("dialog", lambda dialog: (faults.append(f"dialog: {dialog.message}"), dialog.dismiss()))


@pytest.fixture
def fits_a_phone(page):
    """Call it to assert that the open page does not scroll sideways on a phone."""

    def fits_a_phone():
        page.set_viewport_size(PHONE)
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
        page.set_viewport_size(DESKTOP)

    return fits_a_phone
