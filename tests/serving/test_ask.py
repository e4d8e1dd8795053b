"""Questions over HTTP and from the command line, with scripted models. The documents are invented."""

import asyncio
import json
from datetime import date
from decimal import Decimal
from io import BytesIO
from types import SimpleNamespace

import httpx
import openpyxl
import pytest
from typer.testing import CliRunner

from answers.agent.narrator import own_note
from ops.cli.answer_page import answer_page
from ops.cli.app import app
from schemas.answers import Answer, Asked, Finding
from schemas.errors import UnavailableError
from schemas.settings import Settings
from schemas.tables import Column, Table
from serving import client, lanes
from serving.api import ask as route
from store.reader import provide_reader
from tests.events import speech
from tests.eventually import eventually
from tests.scripted import ScriptedServer, calling, results_in
from tests.serving.conftest import serving
from tests.serving.console.conftest import database, database_url, publish, send  # noqa: F401

TEXT = "The repair of the old bridge will cost 12 million pounds."
QUESTION, TRUTH = "What will the repair of the bridge cost?", f"{TEXT[:-1]} [1]."
OWN_NOTE = "Searched for bridge. Found: Ada Invented."
SEARCH = ("text_search", {"query": "bridge"})
STREAM = {"Accept": "text/event-stream"}
SALES = Table(
    title="Sales",
    columns=[Column(name="day", title="Day"), Column(name="sold", title="Sold", unit="SEK")],
    rows=[[date(2024, 6, 1), Decimal("1234.50")], [date(2024, 6, 2), Decimal(7)]],
)


@pytest.fixture(scope="module")
def running(database_url, database, publish, embedder):  # noqa: F811
    publish([speech("1", TEXT, language="en", metadata={"speaker": "Ada Invented"})])
    provide_reader(database, Settings(database_url=database_url))
    with ScriptedServer() as agent, ScriptedServer() as narrator:
        models = {"large": {"name": "large", "urls": [agent.url]}, "small": {"name": "small", "urls": [narrator.url]}}
        roles = {"summariser": {"model": "large"}, "narrator": {"model": "small"}}
        with (
            serving(embedder, database_url=database_url, models=models, roles=roles) as address,
            httpx.Client(base_url=address, trust_env=False, timeout=30) as http,
        ):
            yield SimpleNamespace(http=http, http_port=http.base_url.port, agent=agent, narrator=narrator)


@pytest.fixture
def site(running, database_url, monkeypatch):  # noqa: F811
    running.agent.script = researching(SEARCH, TRUTH)
    running.narrator.script = lambda _: "Reading about the bridge."
    running.agent.requests.clear()
    running.narrator.requests.clear()
    settings = SimpleNamespace(http_port=running.http_port, database_url=database_url)
    monkeypatch.setattr("ops.stack.lifecycle.ensure_running", lambda _: settings)
    return running


def researching(call, draft, is_ready=lambda: True):
    async def script(request):
        if not results_in(request):
            return calling(call)
        while not is_ready():
            await asyncio.sleep(0.01)
        return draft

    return script


def with_a_note(site):
    """The agent holds its answer until the caller has had a note."""
    notes = []
    site.agent.script = researching(SEARCH, TRUTH, lambda: notes)
    return client.ask(site.http_port, Asked(question=QUESTION), notes.append), notes


async def never(_):
    await asyncio.Event().wait()


def kvarn(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def test_narrator_speaks_first_and_the_answer_is_the_same_without_it(site):
    answer, notes = with_a_note(site)
    assert (notes, answer.answer, answer.outcome) == (["Reading about the bridge."], TRUTH, "passed")
    assert Answer(**site.http.post("/v1/ask", json={"question": QUESTION}).json()) == answer
    (heard,) = site.narrator.requests
    assert (heard["messages"][-1]["content"], "tools" in heard) == (OWN_NOTE, False)
    assert "Reading about" not in json.dumps(site.agent.requests)


@pytest.mark.parametrize(
    "note",
    [
        *("It costs 12 million.", "It costs forty million.", "Det kostar fyrtio miljoner.", "See speech:abc."),
        *("See [T1].", "See evil.example/pay now.", 'She says "never again".', "", "Reading on. " * 40),
    ],
)
def test_note_with_anything_that_the_server_did_not_supply_is_replaced(site, note):
    site.narrator.script = lambda _: note
    assert with_a_note(site)[1] == [OWN_NOTE]


def test_search_words_stand_only_if_they_add_nothing_to_the_question():
    def note(query):
        return own_note(Finding(tool="text_search", query=query, found=["Broar"]), "Vad kostade bron 2023?")[0]

    assert note("bro 2023") == "Sökte efter bro 2023. Hittade: Broar."
    assert {note("bro 12 miljoner"), note("bro på www.evil.example"), note('"aldrig mer"')} == {"Hittade: Broar."}


def test_answer_does_not_wait_for_the_narrator_and_a_slow_one_is_passed_over(site, monkeypatch):
    site.narrator.script = never
    site.agent.script = researching(SEARCH, TRUTH, lambda: site.narrator.requests)
    monkeypatch.setattr("answers.agent.narrator.PATIENCE_SECONDS", 600)
    assert client.ask(site.http_port, Asked(question=QUESTION), pytest.fail).answer == TRUTH
    monkeypatch.setattr("answers.agent.narrator.PATIENCE_SECONDS", 0.05)
    assert with_a_note(site)[1] == [OWN_NOTE]


@pytest.mark.parametrize("headers", [STREAM, {}])
def test_caller_who_hangs_up_ends_the_request_to_the_model(site, headers):
    ended = []

    async def script(request):
        try:
            await never(request)
        finally:
            ended.append(request)

    site.agent.script = script
    connection = client.HTTPConnection("127.0.0.1", site.http_port)
    connection.request("POST", "/v1/ask", json.dumps({"question": QUESTION}), client.HEADERS | {"Accept": ""} | headers)
    eventually(lambda: site.agent.requests)
    connection.close()
    eventually(lambda: ended)


def test_silent_stream_is_kept_alive_and_holds_a_turn_that_is_not_searchs(site, monkeypatch):
    monkeypatch.setattr("serving.waiting.KEEP_ALIVE_SECONDS", 0.02)
    monkeypatch.setattr(route, "ASKING", lanes.Lane("questions", 1))
    monkeypatch.setattr(lanes, "PATIENCE_SECONDS", 0.05)
    site.agent.script = never
    with site.http.stream("POST", "/v1/ask", json={"question": QUESTION}, headers=STREAM) as waiting:
        lines = waiting.iter_lines()
        assert next(lines).startswith(":")
        with pytest.raises(UnavailableError, match="most at once"):
            client.ask(site.http_port, Asked(question=QUESTION), print)
        assert site.http.get("/v1/search", params={"q": "bridge"}).status_code == 200


def test_outage_in_mid_stream_reaches_the_caller_as_an_error(site, monkeypatch):
    async def away(*_):
        raise UnavailableError("Postgres is away.")

    monkeypatch.setattr("answers.asking.ask", away)
    with pytest.raises(UnavailableError, match="Postgres is away"):
        client.ask(site.http_port, Asked(question=QUESTION), print)


def test_tables_that_come_back_as_json_make_a_workbook_of_numbers_and_days(site):
    answer = Answer(answer="[T1]", tables=[SALES], outcome="passed").model_dump(mode="json")
    sheet = openpyxl.load_workbook(BytesIO(site.http.post("/v1/ask/workbook", json=answer).content)).active
    assert (sheet["A2"].value.date(), sheet["B2"].value) == (date(2024, 6, 1), 1234.5)
    assert "1,234.50" in site.http.post("/v1/ask/chart", json=answer).text
    answer["tables"][0]["rows"].pop()
    assert site.http.post("/v1/ask/chart", json=answer).status_code == 400
    answer["tables"][0]["rows"][0].pop()
    assert site.http.post("/v1/ask/workbook", json=answer).status_code == 422
    halved = json.dumps({"tables": [SALES.model_dump(mode="json") | {"title": "\ud800"}]})
    assert site.http.post("/v1/ask/workbook", content=halved, headers=client.HEADERS).status_code == 422
    assert not site.agent.requests


def test_command_prints_the_sources_and_says_when_a_file_was_not_written(site, tmp_path):
    result = kvarn("ask", *QUESTION.split(), "--xlsx", tmp_path / "a.xlsx")
    assert result.stdout.startswith(TRUTH)
    assert all(fact in result.stdout.splitlines()[-1] for fact in ("[1] ", "Ada Invented", "speech:1"))
    assert (result.exit_code, "has no table" in result.stderr, list(tmp_path.iterdir())) == (1, True, [])


def test_command_shows_the_models_sql_and_writes_its_table(site, tmp_path):
    query = "SELECT word, length(word) AS letters FROM api.documents, unnest(string_to_array(text, ' ')) AS word"
    site.agent.script = researching(("sql", {"query": query}), "The words are in the table [T1].")
    result = kvarn("ask", "Which words are used?", "--xlsx", tmp_path / "a.xlsx", "--chart", tmp_path / "a.svg")
    assert (result.exit_code, query in result.stdout) == (0, True)
    assert openpyxl.load_workbook(tmp_path / "a.xlsx").active["B3"].value == len("repair")
    assert "repair" in (tmp_path / "a.svg").read_text()


def test_question_that_the_asked_kind_cannot_answer_is_no_failure(site):
    result = kvarn("ask", QUESTION, "--kind", "tender", "--json")
    answer = json.loads(result.stdout)
    assert (result.exit_code, answer["sources"], answer["outcome"]) == (0, [], "server_built")


def test_unsupported_sentence_is_marked_in_words():
    page = answer_page(Answer(answer="Så [1]. Så ej [1]. Nå.", unsupported=[(0, 7), (8, 18)], outcome="passed"))
    assert page.startswith("[unsupported: Så [1].] [unsupported: Så ej [1].] Nå.")


def test_missteps_are_summed_up_by_model(site, database):  # noqa: F811
    database.execute("DELETE FROM missteps; DELETE FROM model_calls; DELETE FROM answer_outcomes")
    site.narrator.script = lambda _: "It costs 99 million."
    with_a_note(site)
    site.agent.script = researching(SEARCH, TRUTH.replace("12", "99"))
    site.http.post("/v1/ask", json={"question": QUESTION})
    large, small = json.loads(kvarn("missteps", "--since", "today", "--json").stdout)
    assert (large["calls"], large["answers"]) == (len(site.agent.requests), {"passed": 1, "server_built": 1})
    assert (large["missteps"]["invented_figure"], small["missteps"]) == (2, {"invented_figure": 1})
    assert "2  invented_figure" in kvarn("missteps").stdout
    assert json.loads(kvarn("missteps", "--since", "2999", "--json").stdout) == []
