"""The chat page in a browser. Every article and person here is invented."""

import asyncio
import json
import re
import threading
from datetime import UTC, datetime, timedelta
from uuid import uuid4

import httpx
import openpyxl
import pytest
from aiohttp import web
from playwright.sync_api import expect

from schemas.settings import Settings
from store.reader import provide_reader
from tests.events import speech
from tests.scripted import ScriptedServer, error
from tests.serving.console.conftest import PHONE

MARKUP = "<img src=x onerror=alert(1)>"
KEY = "invented-key-0123456789"
COST = "The repair of the old bridge will cost 12 million pounds"
QUESTION = "What will the repair of the bridge cost?"
CORS = {"Access-Control-Allow-Origin": "*", "Access-Control-Allow-Headers": "authorization, content-type"}


def article(id, title, text, feed, url):
    yesterday = (datetime.now(UTC) - timedelta(days=1)).isoformat()
    about = {"title": title, "url": url, "published_at": yesterday, "metadata": {"feed": feed}}
    return speech(id, text, kind="article", language="en", **about)


class Provider(ScriptedServer):
    """It may be called from a page, and keeps the headers of each call."""

    def __init__(self):
        super().__init__()
        self.headers = []

    @web.middleware
    async def _guard(self, request, handler):
        if request.method == "OPTIONS":
            return web.Response(headers=CORS)
        self.headers.append(request.headers)
        response = await handler(request)
        response.headers.update(CORS)
        return response


@pytest.fixture(scope="module")
def site_settings():
    return {"chat": {"at_once": 1, "personas": {"owl": {"name": "Owl", "greeting": {"sv": "Hoho."}}}}}


@pytest.fixture(scope="module", autouse=True)
def articles(database, database_url, publish):
    cheese = f"The dairy {MARKUP} raises the price of cheese again."
    publish(
        [
            article("bridge", "Old bridge to be repaired", f"{COST}.", "Courier", "https://www.courier.example/1"),
            article("cheese", f"Cheese {MARKUP}{'e' * 150}", cheese, MARKUP, "javascript:alert(1)"),
            article("ferry", "Ferry is late", "The ferry stays in the harbour until the storm ends.", "Courier", None),
        ]
    )
    provide_reader(database, Settings(database_url=database_url))


@pytest.fixture
def chat(page):
    page.goto("/chat")
    return page


@pytest.fixture
def provider(chat, faults):
    with Provider() as server:
        use_key(chat, server.url)
        yield server
    faults[:] = [fault for fault in faults if server.url not in fault]


def use_key(page, address):
    page.get_by_role("button", name="Own key").click()
    for label, value in {"Provider address": address, "Model": "own-model", "API key": KEY}.items():
        page.get_by_label(label, exact=True).fill(value)
    page.keyboard.press("Enter")


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def send(page, message):
    page.fill("#message", message)
    page.press("#message", "Enter")


def say(page, message):
    """The answer, once it is there."""
    answer = page.locator(".answer:has(footer)").nth(page.locator(".exchange").count())
    send(page, message)
    answer.wait_for()
    return answer


def test_news_has_footnotes_that_open_the_passage_and_is_there_after_a_reload(chat, fits_a_phone):
    digest = say(chat, "Tell me yesterday's news")
    assert digest.locator(".words li").count() == 3
    assert MARKUP in digest.inner_text()
    assert digest.locator("img, a[href^=javascript]").count() == 0
    assert digest.get_by_role("link", name="courier.example").get_attribute("href") == "https://www.courier.example/1"
    expect(chat.locator("#announcement")).to_contain_text("bridge")
    fits_a_phone()

    digest.locator(".words li", has_text="bridge").get_by_role("button", name="More").click()
    chat.locator("footer", has_text="Detailed").wait_for()
    chat.reload()
    more = chat.locator(".answer").nth(1)
    assert COST in more.inner_text()
    with chat.expect_popup() as opened:
        more.locator("a.footnote").first.click()
    assert COST in opened.value.inner_text(".lit")

    button(chat, "New chat").click()
    chat.reload()
    expect(chat.locator("#welcome")).to_be_visible()


def test_calculation_has_its_table_chart_and_workbook(chat, fits_a_phone):
    answer = say(chat, "How many articles per outlet?")
    assert answer.locator(".calculation td").all_inner_texts() == ["Courier", "2", MARKUP, "1", "Total", "3"]
    assert [bar.get_attribute("width") for bar in answer.locator(".bars rect").all()] == ["100.0%", "50.0%"]
    with chat.expect_download() as download:
        button(chat, "Download the workbook").click()
    with download.value.path().open("rb") as file:
        assert ("Courier", 2) in [row[:2] for sheet in openpyxl.load_workbook(file) for row in sheet.values]
    fits_a_phone()


def test_memory_is_shown_and_erased(chat):
    say(chat, "My name is Alva. I like sailing and chess.")
    chat.set_viewport_size(PHONE)
    chat.get_by_role("button", name="Memory").click()
    button(chat, "Not me").click()
    assert (chat.locator(".exchange").count(), "kvarn_person" in chat.evaluate("document.cookie")) == (0, False)
    say(chat, "My name is Alva.")
    chat.get_by_role("button", name="Memory").click()
    expect(chat.locator("#name")).to_have_text("Alva")
    button(chat, "Erase chess").click()
    expect(chat.locator("#interests li")).to_have_text([re.compile("sailing.*you said so")])
    chat.click("#erasing summary")
    chat.click("#erase-all")
    expect(chat.locator("#memory-state")).to_have_text("Everything is erased.")
    assert chat.locator(".exchange").count() == 0
    assert "kvarn_person" not in chat.evaluate("document.cookie")
    assert chat.request.get("/v1/chat/memory?person=Alva").json()["interests"] == []


def test_only_a_plain_enter_sends_and_a_lost_connection_keeps_the_message(chat, faults):
    sent = []
    chat.route("**/v1/chat", lambda route: (sent.append(route.request.post_data_json), route.abort()))
    chat.select_option("#persona", label="Owl")
    chat.fill("#message", "きのう")
    chat.dispatch_event("#message", "keydown", {"key": "Enter", "isComposing": True})
    chat.press("#message", "Shift+Enter")
    chat.press("#message", "Enter")
    expect(chat.locator("#trouble")).to_contain_text("connection to Kvarn was lost")
    assert [(one["message"], one["persona"], bool(one["timezone"])) for one in sent] == [("きのう\n", "owl", True)]
    assert chat.input_value("#message") == "きのう\n"
    faults[:] = [fault for fault in faults if "ERR_FAILED" not in fault]


def test_own_key_reaches_only_the_provider_whose_lie_is_still_stopped(chat, provider, site):
    requests = []
    chat.on("request", lambda request: requests.append(request))
    provider.script = lambda _: f"{COST} [1]."
    assert "Written by own-model" in say(chat, QUESTION).inner_text()

    provider.script = lambda _: f"The repair will cost 99 million pounds, says {KEY} [1]."
    answer = say(chat, QUESTION).inner_text()
    assert ("99 million" in answer, COST in answer, "Built by Kvarn" in answer) == (False, True, True)

    provider.script = lambda _: error(401, f"No such key: {KEY}, which ends in {KEY[-6:]}.")
    say(chat, QUESTION)
    expect(chat.locator("#trouble")).to_contain_text("401: No such key: [key]")

    send(chat, f"My key is {KEY}")
    expect(chat.locator("#trouble")).to_contain_text("not sent")

    assert {(one["Authorization"], one.get("Cookie"), one.get("Referer")) for one in provider.headers} == {
        (f"Bearer {KEY}", None, None)
    }
    to_kvarn = str([(one.url, one.all_headers(), one.post_data) for one in requests if one.url.startswith(site)])
    assert "says [key]" in to_kvarn
    assert (KEY[-6:] in to_kvarn, provider.url in to_kvarn) == (False, False)
    stored = "[sessionStorage, localStorage].map((storage) => JSON.stringify(storage))"
    assert [KEY in storage for storage in chat.evaluate(stored)] == [True, False]
    chat.get_by_role("button", name="Own key").click()
    chat.check("#remember")
    button(chat, "Use this model").click()
    assert [KEY in storage for storage in chat.evaluate(stored)] == [False, True]
    chat.get_by_role("button", name="Own key").click()
    button(chat, "Remove the key").click()
    assert KEY not in str(chat.evaluate(stored))

    refused = {site: "own address", site.replace("127.0.0.1", "localhost"): "own address", "http://a.example": "Plain"}
    use_key(chat, "")
    for address, reason in refused.items():
        chat.fill("#address", address)
        chat.keyboard.press("Enter")
        assert reason in chat.inner_text("#key-trouble")
    assert KEY not in str(chat.evaluate(stored))


def test_queue_is_shown_and_stopping_or_closing_the_tab_cancels_the_work(chat, site, monkeypatch):
    cancelled = threading.Semaphore(0)

    async def endless(resources, grant, reader, message, tell, own_model=None):
        tell(f"Reading {MARKUP}")
        try:
            await asyncio.Event().wait()
        finally:
            cancelled.release()

    monkeypatch.setattr("serving.chat.service.respond", endless)
    ahead = {"json": {"message": "First"}, "headers": {"Accept": "text/event-stream"}}
    with httpx.stream("POST", f"{site}/v1/chat", trust_env=False, verify=False, **ahead):
        send(chat, QUESTION)
        expect(chat.locator(".progress")).to_contain_text("number 1 in the queue")
    assert cancelled.acquire(timeout=10)
    for leave in (button(chat, "Stop").click, chat.close):
        expect(chat.locator(".progress")).to_have_text(f"Reading {MARKUP}")
        assert not cancelled.acquire(blocking=False)
        leave()
        assert cancelled.acquire(timeout=10)
        if not chat.is_closed():
            send(chat, QUESTION)


def test_welcome_follows_the_browsers_language_and_only_this_page_may_call_out(site):
    with httpx.Client(
        base_url=site, trust_env=False, verify=False, headers={"Accept-Language": "de,sv-SE;q=0.8,en;q=0.5"}
    ) as http:
        chat, search = http.get("/chat"), http.get("/search")
    assert ("Hoho." in chat.text, "gårdagens nyheter" in chat.text) == (True, True)
    assert ["connect-src" in one.headers["content-security-policy"] for one in (chat, search)] == [True, False]


@pytest.mark.parametrize(
    "fault",
    [
        {"answer": "\ud800"},
        {"answer": "a" * 60_001},
        {"answer": "[1]" * 2000, "sources": [{"number": 1, "document_id": "a" * 2000, "passages": []}]},
        {"tables": [{"title": "Ragged", "columns": [], "rows": [[1]]}]},
    ],
)
def test_turn_that_cannot_be_laid_out_is_refused(site, fault):
    turn = {"answer": "Hello.", "outcome": "passed", "mode": "brief", "language": "en", "chat": str(uuid4())}
    with httpx.Client(
        base_url=site, trust_env=False, verify=False, headers={"Content-Type": "application/json"}
    ) as http:
        statuses = [http.post("/chat/answer", content=json.dumps(one)).status_code for one in (turn, turn | fault)]
    assert statuses == [200, 400]
