"""The search, document, debate and news pages. Every speaker and event here is invented."""

import json
from datetime import UTC, datetime, timedelta

import httpx
import pytest

from schemas.kinds import Kind
from serving.console.pages import document_path
from store.tokens import create_token
from tests.events import speech, tender
from tests.scripted import MODEL, ScriptedServer
from tests.serving.conftest import serving

MARKUP = "<img src=x onerror=alert(1)>"
SCRIPT = "javascript:alert(1)"
ODD_ID = "a/../b?c=%2F#d"
SENTENCES = ["🐺 Vargen har blivit vanlig i skogen.", "Vi vill att jakten på varg ska utökas.", "Fåren måste skyddas."]
WOLVES = " ".join(SENTENCES)


def spoken(id, text, year, speaker, party, **fields):
    about = {"speaker": speaker, "party": party} | fields.pop("about", {})
    return speech(id, text, published_at=f"{year}-06-15T12:00:00Z", metadata=about, **fields)


def article(id, title, text, day, feed, url=None):
    about = {"title": title, "url": url, "published_at": f"{day}T12:00:00Z", "metadata": {"feed": feed}}
    return speech(id, text, kind="article", **about)


def turn(position, **about):
    return {"title": f"Rovdjur {MARKUP}", "about": {"debate_id": "../rovdjur", "position": position} | about}


FIRE = (
    "Björkängsskolan i Västerås totalförstördes i en brand natten mot tisdagen. Omkring 450 elever står utan lokaler."
)
EVENTS = [
    spoken("last", "Fru talman! Björnen sover ännu.", 2021, "Cecilia Påhitt", "C", **turn(10)),
    spoken(ODD_ID, WOLVES, 2021, f"Bo {MARKUP}", "M", url=SCRIPT, **turn(9, is_reply=True)),
    spoken("first", "Fru talman! Lodjuret är skyggt.", 2021, "Alva Exempel", "S", url="https://a.example/", **turn(2)),
    spoken("written", WOLVES, 2019, "Alva Exempel", "S"),
    *(spoken(f"rail{n}", "Järnvägen rostar.", 2020 + 2 * (n % 2), "Alva Exempel", "SV"[n < 3]) for n in range(12)),
    article("fire", "Storbrand på skola i Västerås", FIRE, "2024-03-05", "Bladet", "https://bladet.example/1"),
    article("echo", f"Storbrand på skola i Västerås {MARKUP}", FIRE, "2024-03-05", MARKUP, SCRIPT),
    article("cheese", "Ostpriset stiger", "Mejeriet i Kiruna höjer priset på ost igen.", "2024-03-05", "Bladet"),
    article("ferry", "Färjan är försenad", "Färjan till Visby går inte i hård vind.", "2024-02-20", "Bladet"),
    article("misdated", "Kometen kommer", "En komet syns på himlen.", "2024-01-01", "Bladet"),
    tender("Järnvägen ska vara klar i maj.", pack="bro #1"),
]


@pytest.fixture(scope="module")
def model():
    with ScriptedServer() as server:
        yield server


@pytest.fixture(scope="module")
def site_settings(model):
    return {"llm_url": model.url, "llm_model": MODEL}


@pytest.fixture(scope="module", autouse=True)
def filled(database, publish):
    publish(EVENTS)
    support = [[0, 36], [20, 50], [WOLVES.index("Fåren"), len(WOLVES)]]
    argument = {"kind": "proposal", "text": SENTENCES[0], "start_offset": 0, "end_offset": 36}
    arguments = json.dumps([argument | {"statement": "Skydda fåren.", "support": support}])
    database.execute(
        "INSERT INTO summaries (document_id, method, recipe, summary, sentences, arguments, tags)"
        " VALUES ('speech:written', 'large-model', '', 'Om varg.', '[]', %s, '{lodjur}')",
        [arguments],
    )


@pytest.fixture(scope="module")
def client(site):
    with httpx.Client(base_url=site, trust_env=False, headers={"accept": "text/html"}) as client:
        yield client


def follow(page, link):
    """By keyboard."""
    with page.expect_navigation():
        link.focus()
        page.keyboard.press("Enter")


def link(page, name):
    return page.get_by_role("link", name=name).first


def assert_harmless(page):
    assert MARKUP in page.inner_text("main")
    assert page.locator("main img, [href^='javascript' i]").count() == 0


def test_search_by_keyboard_leads_to_the_lit_passage(page, fits_a_phone):
    page.goto("/search")
    page.wait_for_selector("[name=q]:focus")
    with page.expect_navigation():
        page.keyboard.type("varg rovdjur\n")
    hit = page.locator(".hits li").first
    assert hit.locator("mark").all_inner_texts() == ["Rovdjur", "Vargen", "varg"]
    assert f"Bo {MARKUP} (M)\n15 June 2021" in hit.inner_text()
    assert_harmless(page)
    fits_a_phone()
    follow(page, hit.get_by_role("link"))
    assert page.inner_text("#passage:focus") == WOLVES
    assert page.locator(".prose[lang=sv] mark").all_inner_texts() == ["Vargen", "varg"]
    assert_harmless(page)
    fits_a_phone()


def test_pages_follow_on_and_charts_narrow_until_a_filter_is_removed(page):
    def hits():
        return page.locator(".hits h2").all_inner_texts()

    page.goto("/search?q=järnväg&mode=text&kind=speech&since=2020-03")
    first = hits()
    follow(page, link(page, "Next page"))
    assert sorted(first + hits()) == sorted(f"speech:rail{n}" for n in range(12))
    assert page.locator(".chart title").all_text_contents() == ["S: 9", "V: 3", "2020: 6", "2021: 0", "2022: 6"]
    follow(page, link(page, "V: 3"))
    follow(page, link(page, "2020: 2"))
    assert sorted(hits()) == ["speech:rail0", "speech:rail2"]
    assert page.input_value("[name=since]") == "2020-03"
    follow(page, link(page, "Remove Party: V"))
    assert len(hits()) == 6


def test_wrong_filter_is_explained_beside_what_was_typed(page):
    page.goto("/search?q=varg&party=M&speaker=&since=i+fjol&until=")
    assert page.inner_text("[role=alert]") == "From: write a date as 2023, 2023-02 or 2023-02-28"
    assert [page.input_value(f"[name={name}]") for name in ("q", "party", "since")] == ["varg", "M", "i fjol"]
    page.fill("[aria-invalid]", "2030")
    follow(page, page.locator("[name=since]"))
    assert "Nothing was found for “varg”" in page.inner_text("main")
    follow(page, link(page, "Search without the filters"))
    assert page.locator(".hits mark").count() > 0


def test_summary_and_arguments_light_their_sentences(page):
    page.goto(document_path(f"speech:{ODD_ID}"))
    assert page.locator(".lit").count() == 0
    follow(page, link(page, SENTENCES[1]))
    assert page.locator(".lit").all_inner_texts() == [SENTENCES[1]]
    page.goto("/documents/speech:written")
    assert "Om varg.\n\nWritten by the model large-model." in page.inner_text(".gist")
    assert page.inner_text("blockquote") == f"{SENTENCES[0]} […] {WOLVES[20:50]} […] {SENTENCES[2]}"
    follow(page, link(page, "Skydda fåren."))
    assert "".join(page.locator(".lit").all_text_contents()) == WOLVES[:50] + SENTENCES[2]
    follow(page, link(page, "lodjur"))
    assert page.inner_text(".hits p mark") == "Lodjuret"


def test_debate_is_walked_and_read_in_order(page, fits_a_phone):
    speakers = ["Alva Exempel (S)", f"Bo {MARKUP} (M)", "Cecilia Påhitt (C)"]
    page.goto("/documents/speech:first")
    assert link(page, "Read at the source").get_attribute("href") == "https://a.example/"
    follow(page, link(page, "Next speech"))
    assert page.inner_text(".turns [aria-current]") == f"{speakers[1]} reply"
    assert speakers[0] in link(page, "Previous speech").inner_text()
    follow(page, link(page, "Read the whole debate"))
    assert page.locator("article h2 a").all_inner_texts() == speakers
    assert page.inner_text("article:target .prose[lang=sv]") == WOLVES
    assert_harmless(page)
    fits_a_phone()


def test_news_opens_on_the_latest_day_with_the_most_reported_story_first(page, database, fits_a_phone):
    wrong_date = datetime.now(UTC) + timedelta(400)
    database.execute("UPDATE story_articles SET dated_at = %s WHERE document_id = 'article:misdated'", [wrong_date])
    page.goto("/news")
    assert [title[:9] for title in page.locator(".story h2").all_inner_texts()] == ["Storbrand", "Ostpriset"]
    assert "2 outlets" in page.inner_text(".story")
    assert link(page, "Bladet").get_attribute("href") == "https://bladet.example/1"
    assert link(page, "Later day").count() == 0
    assert_harmless(page)
    fits_a_phone()
    follow(page, link(page, "Earlier day"))
    assert page.locator(".story h2").all_inner_texts() == ["Färjan är försenad"]
    follow(page, link(page, "Later day"))
    follow(page, page.locator(".story .headlines a[href$=':fire']"))
    assert_harmless(page)
    assert page.locator("[aria-label=Story] li > a").get_attribute("href") == "/documents/article:echo"


def test_keyword_is_explained_by_a_model_only_at_the_press_of_a_button(page, model, fits_a_phone):
    page.goto("/documents/article:fire")
    follow(page, page.get_by_role("link", name="Västerås", exact=True))
    assert page.locator(".headlines li").count() == 2
    assert (FIRE[:74] in page.inner_text(".citations"), model.requests) == (True, [])
    assert_harmless(page)
    fits_a_phone()
    follow(page, page.get_by_role("button", name="Ask the model"))
    assert f"Written by the model {MODEL}" in page.inner_text("main")
    page.fill("[name=name]", "äster")
    follow(page, page.locator("[name=name]"))
    assert page.locator(".tag").all_inner_texts() == ["Västerås"]


def test_long_text_debate_and_day_come_in_pages(client, monkeypatch):
    monkeypatch.setattr("answers.reading.PART_CHARACTERS", 30)
    monkeypatch.setattr("serving.console.documents.SPEECHES_ON_PAGE", 2)
    monkeypatch.setattr("serving.console.news.STORIES_ON_PAGE", 1)
    middle = client.get("/documents/speech:written?at=45-50").text
    assert ("Part 2 of 4" in middle, 'href="?at=45-50&amp;page=3"' in middle) == (True, True)
    assert "/debates/speech:last?page=2#speech-3" in client.get("/documents/speech:last").text
    ending = client.get("/debates/speech:last?page=2").text
    assert ('id="speech-3"' in ending, "Lodjuret" in ending) == (True, False)
    assert 'href="?day=2024-03-05&amp;page=2"' in client.get("/news").text
    second = client.get("/news?day=2024-03-05&page=2").text
    assert ("Ostpriset" in second, "Storbrand på" in second) == (True, False)


def test_tender_file_leads_to_its_pack(client):
    assert 'href="/tenders/bro%20%231"' in client.get(document_path("tender:bro #1/terms.txt")).text


def test_token_limited_by_kind_learns_nothing_of_the_others(client, database):
    _, secret = create_token(database, "speeches", ["read"], [Kind.SPEECH])
    headers = {"authorization": f"Bearer {secret}"}
    assert "tender:bro" in client.get("/search?q=järnväg+maj").text
    found = client.get("/search?q=järnväg", headers=headers).text
    assert "12 documents hold" in found
    assert "tender" not in found.lower()
    assert "tender:bro" not in client.get("/search?q=järnväg&kind=tender", headers=headers).text
    for path in ("/news", "/news/keyword?name=Västerås", "/documents/article:fire", "/documents/tender:none"):
        assert client.get(path, headers=headers).status_code == 403


@pytest.mark.parametrize(
    ("path", "status", "says"),
    [
        ("/search?q=-varg", 400, "only exclusions"),
        ("/search?q=varg&mode=x&party=-", 400, "at least one letter"),
        ("/search?q=%00varg%ED%A0%80&speaker=%00a", 200, "Nothing was found"),
        ("/search?q=varg&mode=text&page=9999", 200, "The hits end before this page"),
        pytest.param("/search?q=varg" + "&party=M" * 200, 400, "more than 120 fields", id="many fields"),
        ("/documents/speech:%00", 404, "No document has the id"),
        ("/documents/speech:first?at=x", 422, "should match pattern"),
        ("/documents/speech:first?at=900-5&at=999999999-999999999&q=-&page=99", 200, "Lodjuret"),
        ("/debates/..%2Frovdjur?page=2", 200, "The debate ends before this page"),
        ("/debates/none", 404, "No debate has the id"),
        ("/news?day=2024-03-01", 200, "No news is dated this day"),
        ("/news?day=9999-12-31", 422, "day: Input"),
        ("/news?page=2", 200, "end before this page"),
        ("/news/keyword?name=%00%25", 404, "No article has the keyword"),
    ],
)
def test_odd_address_gets_an_explanation(client, path, status, says):
    answer = client.get(path)
    assert (answer.status_code, says in answer.text) == (status, True)


def test_empty_store_says_how_to_fill_it(new_database, embedder):
    with serving(embedder, database_url=new_database()) as address, httpx.Client(trust_env=False) as client:
        assert "kvarn ingest" in client.get(f"{address}/search?q=varg").text
        assert "kvarn feeds add" in client.get(f"{address}/news").text
