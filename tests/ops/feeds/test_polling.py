import asyncio
import gzip
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest
from aiohttp import web

from ops.subscriptions import unsubscribe
from schemas.events import Event
from schemas.ledger import Priority
from store import feeds
from store.database import connect
from store.erasure import erase
from streams.feeds import fetching, hosts, memory
from streams.feeds.collecting import collect
from streams.feeds.parsing import parse_feed
from streams.feeds.schedule import next_poll
from tests.eventually import eventually
from tests.sites import answer, hang, html, item, rss

BOMB = "<!DOCTYPE rss [<!ENTITY e0 'ha'>" + "".join(f"<!ENTITY e{n + 1} '{f'&e{n};' * 10}'>" for n in range(9)) + "]>"


@contextmanager
def collector(reader):
    reader.database.execute("UPDATE feeds SET next_poll_at = now()")
    stop = threading.Event()
    with ThreadPoolExecutor(1) as thread:
        collecting = thread.submit(collect, reader.settings, stop)
        try:
            yield
        finally:
            stop.set()
    collecting.result()


@pytest.fixture(autouse=True)
def quick_clocks(monkeypatch):
    monkeypatch.setattr("streams.feeds.collecting.LOOK_SECONDS", 0.02)


@pytest.mark.parametrize(
    ("header", "value", "condition"),
    [("ETag", 'W/"1"', "If-None-Match"), ("Last-Modified", "Mon, 03 Jun 2024 10:00:00 GMT", "If-Modified-Since")],
)
def test_validators_are_sent_back_and_304_sends_nothing(reader, site, header, value, condition):
    reader.add(site.serve("/feed", answer(rss("a"), **{header: value})))
    site.serve("/feed", answer(status=304))
    reports = [reader.poll(), reader.poll()]
    assert [(report.polled, report.unchanged, report.events) for report in reports] == [(1, 1, 0)] * 2
    assert [request.headers.get(condition) for request in site.requests] == [None, value, value]


def test_without_validators_only_new_and_edited_entries_are_sent(reader, site):
    reader.add(site.serve("/feed", rss("a", "b")))
    for same in (rss("a", "b"), rss("b", "a"), rss("b"), rss("a", "b").replace("Invented news", "Renamed")):
        site.serve("/feed", same)
        assert reader.poll().unchanged == 1
    site.serve("/feed", rss("c", item("a", "Corrected."), "b"))
    assert reader.poll().events == 2
    assert reader.titles() == ["a", "b", "c", "a"]
    assert reader.events[0].document_id == reader.events[3].document_id


def test_older_saved_file_undoes_neither_a_newer_one_nor_a_poll(reader, site, send):
    def version(text, day):
        head = f"<link rel='self' href='{site.url}/feed'/><lastBuildDate>{day} Jun 2024 10:00 GMT</lastBuildDate>"
        return rss(head, item("a", text))

    def revision_after(*events):
        send(*(event.to_bytes() for event in events))
        return reader.database.execute("SELECT revision FROM documents WHERE id = %s", [old.document_id]).fetchone()

    old, new = (parse_feed(version(text, day).encode()).entries[0] for text, day in (("Old.", 3), ("New.", 4)))
    assert revision_after(old, new, old) == (2,)
    reader.add(site.serve("/feed", version("Newest.", 1)))
    assert revision_after(*reader.events, new) == (3,)


def test_erased_article_is_not_sent_again(reader, site):
    reader.add(site.serve("/feed", rss("a")))
    erase(reader.database, [reader.events[0].document_id])
    site.serve("/feed", rss("b", item("a", "Corrected.")))
    reader.poll()
    assert reader.titles() == ["a", "b"]


def test_memory_keeps_the_present_entries_and_the_latest_of_the_rest(monkeypatch):
    monkeypatch.setattr(memory, "DEPARTED_KEPT", 3)
    entries, stored = [Event(kind="article", source_id=str(n), text="Text.") for n in range(20)], b""
    for start in range(0, 20, 2):
        stored = memory.Memory(stored, entries[start : start + 2]).to_bytes()
    assert len(stored) == 5 * memory.ENTRY.size
    assert not any(map(memory.Memory(stored, entries).is_news, entries[-4:]))


def test_many_first_loads_go_as_a_backfill_and_their_news_as_live_work(reader, site):
    reader.subscribe(*(site.serve(f"/{n}", rss(*map(str, range(20)))) for n in range(4)))
    reader.poll()
    assert reader.priorities.count(Priority.BACKFILL) == 40
    for n in range(4):
        site.serve(f"/{n}", rss(*map(str, range(40))))
    reader.poll()
    assert reader.priorities[80:] == [Priority.LIVE] * 80


async def endless(request):
    response = web.StreamResponse()
    await response.prepare(request)
    while True:
        await response.write(b" " * 2**16)
        await asyncio.sleep(0)


async def trickle(request):
    response = web.StreamResponse()
    await response.prepare(request)
    while True:
        await response.write(b" ")
        await asyncio.sleep(0.02)


def raw(body, length):
    async def respond(request):
        request.transport.write(f"HTTP/1.1 200 OK\r\nETag: cut\r\nContent-Length: {length}\r\n\r\n{body}".encode())
        request.transport.close()
        return web.Response()

    return respond


def test_bad_input_gives_a_named_error_on_that_feed_alone_and_passes(reader, site, monkeypatch):
    monkeypatch.setattr(fetching, "MAX_FEED_BYTES", 2**20)
    monkeypatch.setattr(fetching, "LARGE_BODY_BYTES", 2**10)
    whole = rss("a", "b")
    faults = {
        "/page": (html("<body><h1>Something went wrong</h1></body>"), "html_page"),
        "/empty": ("", "not_a_feed"),
        "/entities": (rss(item("x", "&e9;")).replace("?>", "?>" + BOMB), "not_a_feed"),
        "/huge": (" " * 2**21, "too_large"),
        "/endless": (endless, "too_large"),
        "/packed": (answer(gzip.compress(b" " * 2**23), Content_Encoding="gzip"), "too_large"),
        "/dropped": (raw(whole[:-60], len(whole)), "cut_off"),
        "/understated": (raw(whole, len(whole) - 60), "bad_response"),
        "/truncated": (answer(whole[:-60], ETag="cut"), "cut_off"),
        "/date": (rss("a", item("b", date="the day before yesterday")), "bad_entry"),
        "/broken": (answer(status=500), "http_error"),
        "/loop": (answer(status=301, Location="/loop"), "redirect_loop"),
    }
    reader.add(*(site.serve(path, rss("a")) for path in [*faults, "/good"]))
    for path, (page, _) in faults.items():
        site.serve(path, page)
    site.serve("/good", whole)
    report = reader.poll()
    expected = {site.url + path: fault for path, (_, fault) in faults.items()}
    assert {problem.url: problem.error for problem in report.errors} == expected
    assert {url: feed.error for url, feed in reader.health().items()} == expected | {site.url + "/good": None}
    assert reader.titles()[len(faults) + 1 :] == ["b", "b"]  # of the good feed, and the one without its date
    assert not any(event.deleted for event in reader.events)

    for path in faults:
        site.serve(path, whole)
    assert reader.poll().events == len(faults)
    assert not any("If-None-Match" in request.headers for request in site.requests)
    assert {(feed.state, feed.failures, feed.error) for feed in reader.health().values()} == {("ok", 0, None)}


def test_trickling_feed_runs_out_of_time(reader, site, monkeypatch):
    monkeypatch.setattr(fetching, "TIMEOUT_SECONDS", 0.1)
    reader.subscribe(site.serve("/feed", trickle))
    assert [problem.error for problem in reader.poll().errors] == ["timeout"]


def test_hanging_feeds_hold_up_neither_their_neighbour_nor_a_stop(reader, site, monkeypatch):
    monkeypatch.setattr(hosts, "SLOW_SECONDS", 0.02)
    monkeypatch.setattr(fetching, "TIMEOUT_SECONDS", 1000)
    reader.subscribe(*(site.serve(f"/{n}", (hang, trickle)[n % 2]) for n in range(3 * hosts.SLOTS)))
    reader.subscribe(good := site.serve("/good", rss("a")))
    with collector(reader):
        eventually(lambda: reader.health()[good].state == "ok")
    assert reader.titles() == ["a"]
    assert sum(feed.state == "new" for feed in reader.health().values()) == 3 * hosts.SLOTS


def test_one_host_gets_only_a_few_requests_at_a_time(reader, site, monkeypatch):
    monkeypatch.setattr(hosts, "SLOW_SECONDS", 1000)
    busy, counts = set(), []

    async def slow(request):
        busy.add(request.path)
        counts.append(len(busy))
        await asyncio.sleep(0.03)
        busy.remove(request.path)
        return web.Response(text=rss())

    reader.subscribe(*(site.serve(f"/{n}", slow) for n in range(3 * hosts.SLOTS)))
    assert reader.poll().polled == 3 * hosts.SLOTS
    assert max(counts) <= hosts.SLOTS


@pytest.mark.parametrize("as_date", [False, True])
def test_429_pauses_its_feed_and_a_second_one_the_whole_host(reader, site, other_site, as_date):
    soon = datetime.now(UTC) + timedelta(hours=1)
    header = format_datetime(soon, usegmt=True) if as_date else 3600
    busy = [site.serve(path, answer(status=429, Retry_After=header)) for path in ("/busy", "/too")]
    reader.subscribe(*busy, neighbour := site.serve("/feed", rss("a")), other_site.serve("/feed", rss("b")))
    assert reader.poll(busy[0]).errors[0].error == "rate_limited"
    assert (reader.poll(busy[0]).deferred, reader.poll(neighbour).events, reader.poll(busy[1]).failed) == (1, 1, 1)
    report = reader.poll()
    assert (report.polled, report.deferred, report.failed, len(site.requests)) == (1, 3, 0, 3)
    waiting = reader.health()[neighbour]
    assert (waiting.state, waiting.failures) == ("waiting", 0)
    assert abs(waiting.next_poll - soon) < timedelta(minutes=5)


def test_503_pauses_its_feed_alone_and_ordinary_back_off_does_not_hold_the_command(reader, site):
    pages = {"/paused": answer(status=503, Retry_After=3600), "/broken": answer(status=503, Retry_After="soon")}
    reader.subscribe(*(site.serve(path, page) for path, page in pages.items()))
    reader.poll()
    reader.poll()
    assert [len(site.asked(path)) for path in pages] == [1, 2]
    assert reader.health()[site.url + "/broken"].failures == 2


def test_polls_are_spread_over_the_interval_and_back_off(reader, site):
    listed, now = reader.subscribe(*(f"{site.url}/{n}" for n in range(20))), datetime.now(UTC)
    waits = [(next_poll(feed, 1000, now) - now).total_seconds() for feed in listed]
    assert {wait // 100 for wait in waits} == set(range(5, 15))
    feed, first = listed[0], next_poll(listed[0], 1000, now)
    assert (next_poll(feed, 1000, first + timedelta(seconds=3)) - first).total_seconds() == pytest.approx(1000)
    for feed.failures, wait in {1: 1000, 2: 2000, 4: 8000, 5000: 86_400}.items():
        assert (next_poll(feed, 1000, now) - now).total_seconds() == pytest.approx(wait, abs=500)


@pytest.mark.parametrize(("status", "moves"), [(301, True), (308, True), (302, False), (307, False)])
def test_only_a_permanent_redirect_moves_the_subscription_and_ids_stay(reader, site, status, moves):
    reader.add(old := site.serve("/old", rss("a")))
    site.serve("/old", answer(status=status, Location="/new"))
    new = site.serve("/new", rss(item("a", "Corrected.")))
    reader.poll()
    assert list(reader.health()) == [new if moves else old]
    assert reader.events[0].document_id == reader.events[1].document_id


def test_subscription_does_not_move_to_a_page_or_beyond_a_temporary_redirect(reader, site):
    urls = [site.serve("/lapsed", answer(status=301, Location=site.serve("/shop", html("<body>For sale</body>"))))]
    urls.append(site.serve("/away", answer(status=302, Location="/then")))
    site.serve("/then", answer(status=301, Location=site.serve("/feed", rss("a"))))
    reader.subscribe(*urls)
    assert reader.poll().events == 1
    assert set(reader.health()) == set(urls)


def test_two_addresses_that_meet_become_one_feed(reader, site):
    feed = site.serve("/feed", rss("a"))
    old = [site.serve(path, answer(status=301, Location=feed)) for path in ("/one", "/two")]
    reader.subscribe(*old, feed)
    reader.poll()
    reader.subscribe(*old)
    assert (list(reader.health()), reader.titles()) == ([feed], ["a"])


def test_feed_that_has_moved_and_been_removed_comes_back_without_doubles(reader, site):
    reader.add(old := site.serve("/old", rss("a")))
    site.serve("/old", answer(status=301, Location=(new := site.serve("/new", rss("a")))))
    reader.poll()
    unsubscribe(reader.database, [old])
    assert (reader.health(), reader.poll().polled) == ({}, 0)
    site.serve("/new", rss(item("a", "Corrected."), "b"))
    assert reader.add(new).feeds[0].new
    assert (reader.titles(), len({event.document_id for event in reader.events})) == (["a", "a", "b"], 2)


def test_410_ends_polling_until_the_feed_is_added_again(reader, site):
    reader.subscribe(url := site.serve("/feed", answer(status=410)))
    assert reader.poll().errors[0].error == "gone"
    assert (reader.poll().polled, reader.poll(url).errors[0].error, len(site.requests)) == (0, "gone", 1)
    assert (reader.health()[url].state, reader.health()[url].next_poll) == ("gone", None)
    reader.add(site.serve("/feed", rss("a")))
    assert reader.health()[url].state == "ok"


def test_command_waits_for_the_collectors_poll_and_does_not_repeat_it(reader, site):
    async def last(request):
        while not site.asked("/other"):  # which only the command asks for
            await asyncio.sleep(0.01)
        return web.Response(text=rss("a"))

    reader.subscribe(site.serve("/feed", last))
    with collector(reader):
        eventually(lambda: site.requests)
        reader.subscribe(site.serve("/other", rss("b")))
        report = reader.poll()
    assert (report.polled, report.events, len(site.requests)) == (2, 2, 2)


def test_claim_lapses_with_its_pollers_connection(reader, site):
    claimed, _ = reader.subscribe(site.serve("/claimed", rss("a")), site.serve("/free", rss("b")))
    with ThreadPoolExecutor(1) as thread:
        with connect(reader.settings.database_url) as poller:
            assert feeds.claim(poller, claimed)
            polling = thread.submit(reader.poll)
            eventually(lambda: reader.events)
            assert not site.asked("/claimed")
        assert polling.result().events == 2
