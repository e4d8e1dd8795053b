import pytest

from ops.feeds import Round
from ops.subscriptions import health
from schemas.settings import Settings
from store import feeds
from store.database import connect
from streams.feeds.addresses import readings
from tests.sites import running_site


@pytest.fixture
def site():
    with running_site() as site:
        yield site


@pytest.fixture
def other_site():
    with running_site() as site:
        yield site


@pytest.fixture(scope="package")
def shared_database_url(new_database):
    return new_database()


@pytest.fixture
def database_url(shared_database_url):
    """Emptying three tables is quicker than a new database for each test."""
    with connect(shared_database_url) as connection:
        connection.execute("DELETE FROM feeds; DELETE FROM pauses; DELETE FROM erasures")
    return shared_database_url


class Reader:
    """The feed commands, with the events that they hand to Kafka."""

    def __init__(self, database_url, database):
        self.settings, self.database = Settings(database_url=database_url), database
        self.events, self.priorities, self.told = [], [], []

    def add(self, *urls, full_text=None):
        return Round(self.settings, self.told.append, len).add(urls, full_text, False)

    def subscribe(self, *urls):
        return [feeds.subscribe(self.database, readings(url)[0])[0] for url in urls]

    def poll(self, *urls):
        return Round(self.settings, self.told.append, len).poll(urls, False)

    def health(self):
        return {feed.url: feed for feed in health(self.database)}

    def titles(self):
        return [event.title for event in self.events]

    def send(self, sourced, priority):
        self.events.append(sourced.event)
        self.priorities.append(priority)

    def flush(self):
        pass


@pytest.fixture
def reader(database_url, database, monkeypatch):
    """It stands in for the sender. `test_commands.py` has the real one."""
    reader = Reader(database_url, database)
    monkeypatch.setattr("streams.feeds.courier.Sender", lambda *_: reader)
    monkeypatch.setattr("streams.feeds.collecting.check_kafka", lambda _: None)
    return reader
