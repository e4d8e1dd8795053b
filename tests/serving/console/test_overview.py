from datetime import UTC, date, datetime
from itertools import product

import httpx
import pytest
from playwright.sync_api import expect

from schemas.alerts import Alert
from schemas.feeds import Access, Address
from schemas.kinds import Kind
from schemas.monitor import Activity
from schemas.nightly import Checked, Retried, Stage
from schemas.quality import CheckResult
from schemas.receipts import ReceiptSummary
from schemas.settings import Settings
from schemas.tokens import Scope
from serving.console.overview import LISTS, MANY
from serving.monitoring.health import BEATING
from store import feeds, monitor, nights, riksdag
from store.alerts import count_open, open_alert
from store.checks import keep_results
from store.heartbeats import beat
from store.receipts import record_receipts
from store.tallies import counts
from store.tokens import create_token
from streams.feeds.parsing.identity import source_at
from streams.monitor.judge import Judge
from tests.events import speech

MARKUP = "<img src=x onerror=alert(1)>" + "long" * 40


def look(database, backlog=monitor.backlog, activities=None):
    now = datetime.now(UTC)
    Judge(database, Settings(), backlog, now).look(now, activities or {})
    for service in BEATING:
        beat(database, service)


def fail(database, send, *names):
    send(*(speech(name) for name in names))
    database.execute("UPDATE work SET state = 'failed', reason = %s", [MARKUP])


@pytest.fixture(autouse=True)
def _calm(database):
    database.execute("DELETE FROM work; DELETE FROM rejections; DELETE FROM alerts")
    look(database)


@pytest.fixture
def http(site):
    with httpx.Client(base_url=site, trust_env=False, follow_redirects=True, headers={"Origin": site}) as client:
        yield client


def test_the_verdict_follows_the_services_and_the_charts_the_work(page, database, publish):
    publish([speech("a"), speech("b")])
    look(database)
    for span in ("hour", "week"):
        page.goto(f"/?span={span}")
        expect(page.locator("#charts .card").first).to_contain_text("2 in all")
        expect(page.locator("#charts .card").first.locator("rect.series-0")).to_have_count(1)
    expect(page.locator("h1")).to_have_text("All is well")

    look(database, backlog=lambda _: None)
    database.execute("UPDATE heartbeats SET beat_at = now() - interval '1 hour' WHERE service = 'workers'")
    beat(database, "summarise", "the model refuses the key")
    page.reload()
    for words in ("Work is held up", "Kafka does not answer", "kvarn logs workers", "the model refuses the key"):
        expect(page.locator("#verdict")).to_contain_text(words)
    beat(database, "summarise")


def test_every_kind_of_trouble_is_shown_as_text(page, http, database, send, fits_a_phone):
    now = datetime.now(UTC)
    fail(database, send, "broken")
    look(database, activities={MARKUP: Activity(events=3, rejected=2, kind="speech")})
    keep_results(database, [CheckResult(check_name="orphans", suite="store", expectation="none", message=MARKUP)])
    feeds.subscribe(database, Address("https://a.example/?key=secret", Access("https://a.example")), title=MARKUP)
    riksdag.follow(database, "https://riksdag.example")
    database.execute(
        "INSERT INTO missteps (role, model, kind, detail) SELECT 'reader', 'small', 'invented', detail"
        " FROM unnest(%s::text[]) AS detail",
        [["earlier", MARKUP]],
    )
    id, night = nights.begin(database, date(2026, 3, 3))
    stages = {"retry": Retried(tried=4), "check": Checked(failed=[], page=None), "faults": {Stage.REPROCESS: MARKUP}}
    nights.save(database, id, night.model_copy(update={"ended_at": now, **stages}))
    rows = {"copied": 9, "verified": 8, "deleted": 0, "left": 1, "started_at": now, "ended_at": now}
    about = {"id": "1", "state": "refused", "subject": "speeches", "source": "a", "destination": "b"}
    record_receipts(database, [ReceiptSummary(refused=MARKUP, **about, **rows)])

    page.goto("/")
    for name in (*LISTS, "checks"):
        expect(page.locator(f"#{name}")).to_contain_text(MARKUP[:100])
    for words in ("2 times", "2 rejected", "The Riksdag is followed", "needs attention", "4 tried", "8 verified"):
        expect(page.locator("main")).to_contain_text(words)
    assert "secret" not in page.content()
    page.locator("#nights summary").press("Enter")
    fits_a_phone()
    for name in LISTS:
        assert "&lt;img src=x" in http.get(f"/overview/{name}").text


def test_a_feed_among_the_sources_is_shown_by_its_title(http, database):
    address = Address("https://a.example/rss", Access("https://a.example"))
    feed, _ = feeds.subscribe(database, address, title="The Mill Post")
    source = source_at(feed.identity)
    look(database, activities={source: Activity(events=3, kind="article")})
    shown = http.get("/overview/sources").text
    assert "<b>The Mill Post</b>" in shown
    assert source in shown


def test_buttons_retry_and_resolve_and_say_what_happened(page, database, send):
    fail(database, send, "x/1?#", "x2", "x3")
    open_alert(database, Alert(check_name="silent_source", subject="wire", message="Silent."))
    page.goto("/")
    page.get_by_role("button", name="Retry speech:x/1?#").press("Enter")
    expect(page.get_by_role("status")).to_have_text("Queued again: 1.")
    assert counts(database).failed == 2
    page.get_by_role("button", name="Resolve wire").click()
    expect(page.get_by_role("status")).to_contain_text("Resolved.")
    page.goto("/overview/failures")
    page.get_by_role("button", name="Retry all").click()
    expect(page.get_by_role("status")).to_have_text("Queued again: 2.")
    expect(page.locator("h1")).to_have_text("Failed and rejected")
    assert (counts(database).waiting, count_open(database)) == (3, 0)


def test_the_page_refreshes_around_the_reader(page, database):
    open_alert(database, Alert(check_name="backlog", subject="first", message="Long. " * 99))
    page.goto("/")
    page.locator("#alerts summary").press("Enter")
    page.get_by_role("link", name="Week").focus()
    open_alert(database, Alert(check_name="backlog", subject="second", message="Short."))
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    expect(page.locator("#alerts")).to_contain_text("second")
    expect(page.locator("#alerts details")).to_have_attribute("open", "")
    expect(page.get_by_role("link", name="Week")).to_be_focused()

    page.route("/", lambda route: route.fulfill(body="Some other page"))
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    expect(page.get_by_role("alert")).to_contain_text("the figures are old")


def test_a_long_list_is_paged_and_bad_input_is_refused(http, database, send):
    fail(database, send, *(f"many-{n}" for n in range(MANY)))
    send(b"not json")
    assert 'href="/overview/failures"' in http.get("/").text
    first, second = (http.get(f"/overview/failures?page={number}").text for number in (1, 2))
    assert (first.count("<b>speech:"), first.count('rel="next"')) == (MANY, 1)
    assert (second.count("<b>"), second.count("<b>rejected:"), second.count('rel="next"')) == (1, 1, 0)

    assert "Nothing was queued" in http.post("/overview/retry", data={"id": "\0"}).text
    assert "no longer open" in http.post("/overview/resolve", data={"id": 10**30}).text
    for path in ("/?span=year", "/overview/other", "/overview/alerts?page=0", f"/overview/alerts?page={10**30}"):
        assert http.get(path).is_client_error
    for path in ("/overview/retry", "/overview/retry-all?back=//elsewhere.example"):
        assert http.post(path).is_client_error
    assert counts(database).failed == MANY + 1


def test_the_overview_is_for_those_who_see_everything_and_its_buttons_for_those_who_write(http, database, send):
    fail(database, send, "kept")
    grants = {"reader": ([Scope.READ], []), "speeches": (list(Scope), [Kind.SPEECH])}
    reader, limited = (
        {"Authorization": f"Bearer {create_token(database, name, *grant)[1]}"} for name, grant in grants.items()
    )
    assert http.get("/", headers=limited, follow_redirects=False).headers["location"] == "/search"
    assert {http.get(f"/overview/{name}", headers=limited).status_code for name in LISTS} == {403}
    seen = http.get("/", headers=reader).text
    assert ("speech:kept" in seen, "Retry" in seen.partition('id="nights"')[0]) == (True, False)
    for headers, action in product((reader, limited), ("retry", "retry-all", "resolve")):
        assert http.post(f"/overview/{action}", data={"id": "1"}, headers=headers).status_code == 403
    assert counts(database).failed == 1
