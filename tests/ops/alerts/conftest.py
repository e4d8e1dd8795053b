import threading
from contextlib import ExitStack

import pytest
from aiohttp import web

from ops.alerts import courier
from schemas.settings import Settings
from tests.sites import running_site


class Hook:
    """A webhook on loopback. Its URL holds secrets, and its refusals repeat them."""

    def __init__(self, site, name):
        self.letters, self.status = [], 200
        self.url = site.serve(f"/hemlig-{name}", self.take).replace("http://", "json://anna:hemlig@")

    async def take(self, request):
        if self.status == 200:
            self.letters.append(await request.json())
        return web.Response(status=self.status, text="ok" if self.status == 200 else request.path)

    @property
    def lines(self):
        lines = [line for letter in self.letters for line in letter["message"].splitlines()]
        return [line for line in lines if line.startswith(("Alert, ", "Resolved, "))]


@pytest.fixture
def site():
    with running_site() as site:
        yield site


@pytest.fixture
def hook(site):
    return Hook(site, "first")


@pytest.fixture
def other_hook(site):
    return Hook(site, "second")


@pytest.fixture
def settings(tmp_path, database_url, hook):
    return Settings(home=tmp_path, database_url=database_url, alert_urls=[hook.url])


@pytest.fixture
def start(monkeypatch, database_url):
    """Runs a service's duty until the test ends."""
    monkeypatch.setattr(courier, "ROUND_SECONDS", 0.02)
    stop = threading.Event()
    with ExitStack() as threads:

        def start(duty, settings):
            thread = threading.Thread(target=duty, args=(settings, stop))
            thread.start()
            threads.callback(thread.join)

        yield start
        stop.set()
