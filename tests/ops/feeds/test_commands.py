"""With the real Kafka."""

import socket

import pytest

from ops.feeds import Round
from schemas.errors import UnavailableError
from schemas.settings import Settings
from store import feeds
from streams.feeds.addresses import readings
from tests.in_process import InProcess, services
from tests.sites import answer, item, rss


def test_feed_becomes_articles_that_follow_its_edits_and_outlast_it(stack, site):
    stack, url = InProcess(stack.home, {}), site.serve("/feed", rss("dredging-1"))
    assert stack.json("feeds", "add", url)["events"] == 1
    site.serve("/feed", rss(item("dredging-1", "The board has put the work off."), item("dredging-2", date="wrong")))
    polled = stack.json("feeds", "poll", url, "--wait", expect=1)
    assert (polled["events"], polled["failed_documents"], polled["errors"][0]["error"]) == (2, 0, "bad_entry")
    assert f"{url}: bad_entry: " in stack.run("feeds", "list").stdout
    stack.run("feeds", "remove", url)
    stored = stack.json("sql", "SELECT text FROM api.documents WHERE title LIKE 'dredging-_' ORDER BY title")
    assert ["put the work off" in row["text"] for row in stored] == [True, False]


def test_position_does_not_move_while_kafka_is_away(stack, site, database, database_url):
    def poll(client):
        settings = Settings(database_url=database_url, kafka_bootstrap=client["bootstrap.servers"], kafka=client)
        return Round(settings, print, len).poll([], False)

    feeds.subscribe(database, readings(site.serve("/feed", answer(rss("outage"), ETag="1")))[0])
    before = database.execute("SELECT * FROM feeds").fetchall()
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(UnavailableError, match="Kafka"):
            poll({"bootstrap.servers": f"127.0.0.1:{deaf.getsockname()[1]}", "message.timeout.ms": 100})
    assert database.execute("SELECT * FROM feeds").fetchall() == before
    assert poll(services(stack)["kafka"]["client"]).events == 1
