"""Records and the store's state in, alerts out, on a simulated clock."""

import json
import ssl
import threading
import uuid
from datetime import UTC, datetime, timedelta

import psycopg
import pytest

from schemas.events import Rejection
from schemas.feeds import Access, Address
from schemas.ledger import NO_RUN, Priority
from schemas.monitor import Backlog, Monitoring
from schemas.settings import Settings
from store import feeds, riksdag
from store import monitor as store
from store.alerts import list_alerts, resolve_alerts
from store.database import connect
from store.heartbeats import heartbeats, take_post
from store.rejections import keep_unsent
from streams.feeds.parsing.identity import source_at
from streams.monitor import counting, service
from streams.monitor.backlog import Trend
from streams.monitor.connection import connection_options
from streams.monitor.judge import MORE, MOST_ALERTS, Judge
from tests.events import speech
from tests.eventually import eventually

START, STEP = datetime(2026, 3, 3, 10, tzinfo=UTC), timedelta(seconds=15)


class Watched:
    def __init__(self, database):
        self.database, self.now, self.problem = database, START, None
        self.restart()

    def restart(self, after=timedelta(), **settings):
        self.now += after
        self.counts = counting.Counts(self.now)
        self.judge = Judge(self.database, Settings(monitor=Monitoring(**settings)), store.backlog, self.now)

    def look(self, events=(), run=None, live=True):
        self.now += STEP
        for event in events:
            self.counts.add(counting.sight(json.dumps(event).encode()), "kvarn.speeches", run, live)
        self.judge.look(self.now, self.counts.take(self.now), self.problem)

    def wait(self, minutes):
        for _ in range(int(timedelta(minutes=minutes) / STEP)):
            self.look()

    def steady(self, *sources, run=None):
        for _ in range(12):
            self.look([speech(uuid.uuid4().hex, source=source, kind="article") for source in sources], run)

    def alerts(self, resolved_too=False):
        return sorted((alert.check_name, alert.subject) for alert in list_alerts(self.database, resolved_too))


@pytest.fixture
def watched(database):
    return Watched(database)


def subscribe(database, url):
    return feeds.subscribe(database, Address(url, Access(url)))[0]


def test_silence_opens_once_outlasts_a_restart_and_ends_when_the_source_is_back(watched):
    watched.steady("wire", "muted")
    watched.restart(after=timedelta(days=2), muted=["muted"])
    watched.wait(1.5)
    assert watched.alerts() == []
    watched.wait(2)
    watched.restart(after=timedelta(hours=1), muted=["muted"])
    watched.wait(1)
    assert watched.alerts() == [("silent_source", "wire")]
    watched.look([speech(source="wire")])
    assert (watched.alerts(), watched.alerts(resolved_too=True)) == ([], [("silent_source", "wire")])
    assert sum(hour.events for hour in store.history(watched.database, "wire").hours) == 13


def test_silence_that_is_resolved_by_hand_stays_so(watched):
    watched.steady("script")
    watched.wait(4)
    assert watched.alerts() == [("silent_source", "script")]
    watched.database.execute("UPDATE alerts SET resolved_at = now()")
    watched.wait(4)
    assert watched.alerts() == []


def test_outage_of_kafka_is_an_alarm_of_its_own_and_no_source_is_blamed(watched):
    watched.steady("wire")
    watched.problem = "Kafka does not answer"
    watched.wait(4)
    assert watched.alerts() == [("monitor_reading", "kafka")]
    watched.problem = None
    watched.wait(1)
    assert watched.alerts() == []


def test_one_dead_feed_is_seen_among_others_until_it_is_removed(watched, database):
    urls = [f"https://{name}.example/feed" for name in ("dead", "alive")]
    dead, _ = (subscribe(database, url) for url in urls)
    watched.steady(*map(source_at, urls), run=b"collector")
    watched.steady(source_at(urls[1]), run=b"collector")
    assert watched.alerts() == [("silent_source", source_at(urls[0]))]
    feeds.remove(database, [dead])
    watched.look()
    assert watched.alerts() == []


def test_feeds_that_all_fail_share_an_alert_and_the_follower_gets_one_after_three_rounds(watched, database):
    riksdag.queries.follow(database, url="https://riksdag.example")
    for expected in ([], [], [("failing_source", "riksdagen")]):
        riksdag.finish_round(database, ["no answer"])
        watched.look()
        assert watched.alerts() == expected
    riksdag.finish_round(database, [])
    for number in range(MOST_ALERTS + 5):
        subscribe(database, f"https://{number}.example/feed")
    database.execute("UPDATE feeds SET failures = 3, error = 'unreachable'")
    watched.wait(1)
    assert len(watched.alerts()) == MOST_ALERTS + 1
    assert ("failing_source", MORE) in watched.alerts()
    database.execute("UPDATE feeds SET failures = 0")
    watched.look()
    assert watched.alerts() == []


def test_bursts_of_rejections_and_failures_name_their_source_and_end(watched, database, send):
    send(*(speech(str(n), text="", source="few") for n in range(5)))
    send(*(speech(str(n), text="", source="wire") for n in range(30)), *[b"garbage"] * 30)
    keep_unsent(database, [Rejection(f"{n}.json", "is not JSON") for n in range(30)], NO_RUN)
    for source, priority in (("broken", Priority.LIVE), ("redone", Priority.REPROCESS)):
        send(*(speech(f"{source}{n}", source=source) for n in range(12)), priority=priority)
    database.execute("UPDATE work SET state = 'failed', reason = 'no'")
    database.execute("UPDATE rejections SET origin = 'kvarn.speeches, partition 0' WHERE record_time IS NOT NULL")
    watched.look()
    opened = [("failures", "broken"), *(("rejections", name) for name in ("files", "kvarn.speeches", "wire"))]
    assert watched.alerts() == opened
    watched.restart()
    watched.wait(1)
    assert watched.alerts() == opened
    watched.wait(1.5)
    assert (watched.alerts(), watched.alerts(resolved_too=True)) == ([], opened)


def test_failures_with_no_source_count_under_their_topic(watched, database, send):
    for priority in (Priority.LIVE, Priority.BACKFILL):
        send(*(speech(f"{priority.name}{n}", source=None) for n in range(12)), priority=priority)
    database.execute("UPDATE work SET state = 'failed', reason = 'no'")
    watched.look()
    assert watched.alerts() == [("failures", "kvarn.backfill"), ("failures", "kvarn.speeches")]


def test_loop_is_a_flood_but_an_archive_sent_again_is_not(watched):
    archive = [speech(str(n), source="archive") for n in range(200)]
    for number in range(5):
        watched.look(archive, run=bytes([number]), live=False)
    assert watched.alerts() == []
    for _ in range(4):
        watched.look([speech(source="loop", updated_at=str(watched.now + n * STEP)) for n in range(200)])
        watched.wait(1.5)
    assert watched.alerts() == watched.alerts(resolved_too=True) == [("duplicates", "loop")]
    watched.wait(3)
    assert watched.alerts() == []


def test_endless_names_push_no_known_source_out(watched, database, monkeypatch):
    for module in (store, counting):
        monkeypatch.setattr(module, "MOST_SOURCES", 50)
    watched.steady("wire")
    for _ in range(3):
        watched.look([speech(source=f"\0{uuid.uuid4()}" * 100, published_at="0001-01-01") for _ in range(300)])
    names = {source.name for source in store.sources(database)}
    assert (len(names), "wire" in names) == (50, True)


def test_work_that_stands_still_is_an_alarm_unless_it_is_reprocessing(watched, database, send):
    send(speech("held"), priority=Priority.HELD)
    watched.wait(4)
    assert watched.alerts() == []
    send(speech("live", source="wire"))
    watched.wait(4)
    assert "1 of them from wire" in list_alerts(database)[0].message
    resolve_alerts(database, "backlog", ["events"])
    watched.look()
    assert watched.alerts() == [("backlog", "events")]
    database.execute("DELETE FROM work WHERE priority = 0")
    watched.look()
    assert watched.alerts() == []


@pytest.mark.parametrize(
    ("backlog", "changes"),
    [
        (lambda n: Backlog(min(n, 60) * 9000 - n * 300, 0, 8, n * 300), []),
        (lambda n: Backlog(n % 7 + 1, n % 7 + 1, 1, n * 50), []),
        (lambda n: Backlog(1, 1, 1, 0), []),
        (lambda n: Backlog(size := 50 * min(n, 120 - n) + n % 3 * 70, size, 8, n * 50), ["grown", None]),
        (lambda n: Backlog(9000 - max(0, n - 50) * 9, 0, 0, max(0, n - 50) * 9), ["stood", None]),
    ],
    ids=["a backfill", "steady work", "one long job", "too much for a while", "workers stopped for a while"],
)
def test_backlog_is_judged_by_its_trend(backlog, changes):
    trend, seen = Trend(), [None]
    for n in range(120):
        trouble = trend.observe(START + n * STEP, backlog(n))
        if (word := trouble and trouble.split()[1]) != seen[-1]:
            seen.append(word)
    assert seen[1:] == changes


def test_monitor_that_stands_by_or_crashes_gives_no_sign_of_life(database, database_url, monkeypatch):
    monkeypatch.setattr(service, "PATIENCE_SECONDS", 0)
    monitor, one_round = service.Monitor(Settings(database_url=database_url)), threading.Event()
    monkeypatch.setattr(one_round, "wait", lambda _: one_round.set())
    assert take_post(database, "monitor")
    monitor.judge(one_round)
    database.execute("SELECT pg_advisory_unlock_all(); DROP TABLE feeds CASCADE")
    one_round.clear()
    with pytest.raises(psycopg.errors.UndefinedTable):
        monitor.judge(one_round)
    assert "monitor" not in heartbeats(database)


def test_judge_that_hangs_loses_its_post(database, database_url, monkeypatch):
    monkeypatch.setattr("store.heartbeats.LONGEST_IDLING", "200ms")
    with connect(database_url) as hanging:
        assert take_post(hanging, "monitor")
        assert eventually(lambda: take_post(database, "monitor"))


def test_librdkafkas_settings_reach_aiokafka():
    login = {"security.protocol": "sasl_ssl", "sasl.mechanisms": "SCRAM-SHA-512", "sasl.username": "u"}
    kafka = login | {"sasl.password": 123, "ssl.endpoint.identification.algorithm": "none"}
    options = connection_options(Settings(kafka_bootstrap="SASL_SSL://a:1, b:2", kafka=kafka))
    assert (options["bootstrap_servers"], options["security_protocol"]) == (["a:1", "b:2"], "SASL_SSL")
    assert (options["sasl_mechanism"], options["sasl_plain_password"]) == ("SCRAM-SHA-512", "123")
    assert (options["ssl_context"].check_hostname, options["ssl_context"].verify_mode) == (False, ssl.CERT_REQUIRED)
