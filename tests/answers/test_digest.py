"""The digest's periods and its page. All news is invented."""

import json
import time
from datetime import UTC, datetime

import pytest
from typer.testing import CliRunner

from answers.news.periods import read_period
from ops.cli import digest as command
from schemas.errors import BadInputError
from schemas.settings import Settings

NOW = datetime(2024, 3, 31, 22, 30, tzinfo=UTC)  # in Stockholm, half an hour after a day of 23 hours
BRIDGE = {"title": "Ship hits the Almö bridge", "text": "A cargo ship hit the Almö bridge, which is closed to traffic."}
CHEESE = {"title": "Cheese\x1b[2J wins a prize", "text": "A goat's cheese from Ängsro was named the best of the year."}


@pytest.mark.parametrize(
    ("since", "until", "start", "end"),
    [
        ("yesterday", "yesterday", "2024-03-30T23", "2024-03-31T22"),
        (" I ga\u030ar", None, "2024-03-30T23", "2024-04-01T22"),
        ("today", None, "2024-03-31T22", "2024-04-01T22"),
        ("7d", "2 days ago", "2024-03-24T23", "2024-03-30T23"),
        ("24h", "2024-04-01T00:15", "2024-03-30T22:30", "2024-03-31T22:15"),
        ("2023-10-29", "20231029", "2023-10-28T22", "2023-10-29T23"),
        ("2023", "2023-12", "2022-12-31T23", "2023-12-31T23"),
        ("2024-03-01T09:00+09:00", "2024-03", "2024-03-01T00", "2024-03-31T22"),
    ],
)
def test_days_are_the_readers_own_across_midnight_and_daylight_saving(since, until, start, end):
    period = read_period(since, until, "stockholm", NOW)
    assert [period.since, period.until] == [datetime.fromisoformat(f"{moment}Z") for moment in (start, end)]


@pytest.mark.parametrize(
    ("since", "until", "zone", "cause"),
    [
        ("soon", None, None, "^since: soon"),
        ("7", None, None, "7d"),
        ("9999999999d", None, None, "^since"),
        ("today", "2024-02-30", None, "^until: 2024-02-30"),
        ("today", "yesterday", None, "is after"),
        ("today", None, "../etc", "no zone"),
    ],
)
def test_a_period_that_cannot_be_read_is_named(since, until, zone, cause):
    with pytest.raises(BadInputError, match=cause):
        read_period(since, until, zone, NOW)


@pytest.fixture
def in_tokyo():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "JST-9")
        time.tzset()
        yield
    time.tzset()


@pytest.mark.usefixtures("in_tokyo")
def test_stories_are_listed_by_day_with_their_sources(database_url, publish, monkeypatch):
    def run(*arguments):
        return CliRunner().invoke(command.app, arguments, catch_exceptions=False)

    def listed(*arguments):
        stories = json.loads(run("--since", "2024-06-15", "--json", *arguments).stdout)
        return [(story["day"], [source["outlet"] for source in story["sources"]]) for story in stories]

    monkeypatch.setattr("ops.stack.lifecycle.ensure_running", lambda _: Settings(database_url=database_url))
    assert "kvarn feeds add" in run().stderr
    sent = {"a": (BRIDGE, "14:50"), "b": (BRIDGE, "15:10"), "c": (CHEESE, "15:20")}
    publish(
        {"kind": "article", "source_id": id, "url": f"https://www.{id}.example/1", "published_at": f"2024-06-15T{at}Z"}
        | news
        for id, (news, at) in sent.items()
    )
    bridge, cheese = ["a.example", "b.example"], ["c.example"]
    assert listed() == [("2024-06-16", cheese), ("2024-06-15", bridge)]
    assert listed("--timezone", "UTC") == [("2024-06-15", bridge), ("2024-06-15", cheese)]
    assert listed("--until", "2024-06-15") == listed("--limit", "1") == [("2024-06-15", bridge)]
    assert listed("--since", "today") == []
    assert "--since 2024-06-16" in run().stderr
    assert "left out: 1" in run("--since", "2024", "--limit", "1").stderr
    page = run("--since", "2024-06").stdout
    assert f"{BRIDGE['title']}\n  {BRIDGE['text']}\n  - 23:50 · a.example · https://www.a.example/1\n" in page
    assert "- 2024-06-16 00:10 · b.example" in page
    assert "\x1b" not in page
    assert run("--since", "soon").exit_code == 2
