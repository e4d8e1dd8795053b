"""Keywords and their explanations, on real Postgres."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from typer.testing import CliRunner

from answers.news.explain import explain
from answers.news.keywords import list_keywords
from ops.cli import keywords as commands
from schemas.errors import BadInputError
from schemas.models import Model
from schemas.settings import Settings
from store.database import connect
from store.erasure import erase
from store.model_servers import announce_servers
from tests.scripted import MODEL, ScriptedServer, sentences_in
from tests.serving.conftest import serve  # noqa: F401

DEFINITION = "Zorvex är ett bolag som bygger batterier i Kiruna."
ARTICLES = {
    "a": (
        "Zorvex varslar",
        "I går varslade Zorvex 300 anställda vid fabriken. Facket kallar beskedet hemlighetsfullt.",
    ),
    "b": ("Ny fabrik i Kiruna", f"En ny fabrik öppnar i norr. ”Vi tror på Zorvex”, säger Alva Exempel. {DEFINITION}"),
}
BUILTIN = Settings()


def article(id, title, text, language="sv"):
    about = {"title": title, "text": text, "language": language, "url": f"https://{id}.example/1"}
    return {"kind": "article", "source_id": id} | about


def with_model(server, **model):
    return Settings(models={"one": {"name": MODEL, "urls": [server.url], **model}})


def faithful(request):
    return {"explanation": "Zorvex bygger batterier.", "sentences": [sentences_in(request).index(DEFINITION) + 1]}


def column(database, query):
    return [value for (value,) in database.execute(query)]


@pytest.fixture
def news(publish):
    publish([article(id, *fields) for id, fields in ARTICLES.items()])


@pytest.mark.usefixtures("news")
def test_keywords_are_found_by_pattern_and_follow_edits_and_deletions(database, publish):
    def found(pattern):
        return {one.keyword: one.articles for one in list_keywords(database, pattern, 50)}

    publish([article("c", "円安が進む", "トヨタは円安で増益となった。", "ja")])
    assert found("ORVE") == found("z*x") == found("ｚｏｒｖｅｘ") == {"Zorvex": 2}
    assert found("円") == {"円安": 1}
    assert found("ﾄﾖﾀ") == {"トヨタ": 1}
    assert found("%") == found("z_rvex") == found("orv*") == found("\\") == {}
    assert next(iter(found("").items())) == ("Zorvex", 2)
    assert column(database, "SELECT count(*) FROM explanations") == [0]
    publish([article("a", "Lugnt i Kiruna", "Inget händer."), {"kind": "article", "source_id": "b", "deleted": True}])
    assert column(database, "SELECT keyword FROM api.keywords WHERE document_id <> 'article:c'") == ["Kiruna"]


@pytest.mark.usefixtures("news")
def test_explanation_cites_several_articles_and_is_kept_until_they_change(database, publish):
    first = explain(database, BUILTIN, "zorvex")
    assert (first.keyword, first.method, first.kept, first.articles) == ("Zorvex", "builtin", False, 2)
    assert first.explanation.startswith(DEFINITION)
    assert [citation.document_id for citation in first.citations[:2]] == ["article:b", "article:a"]
    for citation in first.citations:
        assert ARTICLES[citation.document_id[-1]][1][citation.start_offset : citation.end_offset] == citation.text
    publish([article("other", "Regn", "Det regnar i Lund.")])
    assert explain(database, BUILTIN, "Zorvex:s").kept
    assert explain(database, BUILTIN, "fabrikerna").keyword == "fabrik"
    for event in (
        article("c", "Order", "Volvo köper celler av Zorvex."),
        article("c", "Order", "Scania köper celler av Zorvex."),
        {"kind": "article", "source_id": "c", "deleted": True},
    ):
        publish([event])
        again = explain(database, BUILTIN, "Zorvex")
        assert not again.kept
        assert event.get("text", DEFINITION) in again.explanation
    erase(database, ["article:b"])
    assert column(database, "SELECT count(*) FROM explanations") == [0]
    assert "batterier" not in explain(database, BUILTIN, "Zorvex").explanation


@pytest.mark.usefixtures("news")
def test_word_that_is_no_keyword_is_explained_and_an_unknown_one_gets_near_matches(database, publish):
    assert not list_keywords(database, "besked", 1)
    assert explain(database, BUILTIN, "besked").explanation == "Facket kallar beskedet hemlighetsfullt."
    assert explain(database, BUILTIN, "besked").kept
    with pytest.raises(BadInputError, match=r"Near matches: Zorvex\."):
        explain(database, BUILTIN, "Zrovex")
    meaning = "円安とは、円の価値が他の通貨に比べて下がることだ。"
    publish([article("c", "輸出に追い風", f"政府は円安を注視している。{meaning}", "ja")])
    assert explain(database, BUILTIN, "円安").explanation.startswith(meaning)


@pytest.mark.usefixtures("news")
def test_two_who_ask_at_once_cause_one_call_and_another_recipe_a_new_one(database, database_url, monkeypatch):
    rooms = []
    monkeypatch.setattr("answers.agent.attention.ask_for_room", lambda *asked: rooms.append(asked))

    def ask(_):
        with connect(database_url) as connection:
            return explain(connection, with_model(server), "Zorvex")

    explain(database, BUILTIN, "Zorvex")
    with ScriptedServer(faithful, latency=0.2) as server, ThreadPoolExecutor(2) as pool:
        one, other = pool.map(ask, range(2))
        assert (len(server.requests), one.kept + other.kept, bool(rooms)) == (1, 1, True)
        assert (one.method, one.explanation) == (other.method, other.explanation) == (MODEL, "Zorvex bygger batterier.")
        assert [citation.text for citation in one.citations] == [DEFINITION]
        assert not explain(database, with_model(server).replacing({"roles": {"writer": {"seed": 1}}}), "Zorvex").kept
    assert column(database, "SELECT role || outcome FROM api.model_calls") == ["writeraccepted"] * 2
    assert column(database, "SELECT count(reply) FROM model_calls") == [0]


@pytest.mark.usefixtures("news")
def test_reply_that_fails_its_checks_gives_the_builtin_text_and_the_model_is_asked_again(database):
    lie = {"explanation": 'Zorvex har 900 anställda, "alla är glada", se https://x.example/a.', "sentences": [99]}
    with ScriptedServer(lambda _: lie) as server:
        fallback = explain(database, with_model(server), "Zorvex")
        assert (fallback.method, len(server.requests)) == ("builtin", 2)
        assert "failed the checks" in fallback.notice
        kinds = {f"invented_{what}" for what in ("figure", "quotation", "link", "pointer")} | {"fallback"}
        assert set(column(database, "SELECT kind FROM api.missteps")) == kinds
        assert explain(database, BUILTIN, "Zorvex").notice is None
        server.script = faithful
        assert explain(database, with_model(server), "Zorvex").method == MODEL
    erase(database, ["article:a"])
    assert column(database, "SELECT count(*) FROM missteps") == [0]


@pytest.mark.usefixtures("news")
def test_server_that_is_away_or_slow_gives_the_builtin_text_until_it_is_back(database):
    server = ScriptedServer(faithful, latency=60)
    assert "unreachable" in explain(database, with_model(server), "Zorvex").notice
    with server:
        slow = explain(database, with_model(server, timeout=0.1), "Zorvex")
        assert (slow.method, "no reply within" in slow.notice) == ("builtin", True)
        server.latency = 0
        assert explain(database, with_model(server), "Zorvex").method == MODEL


@pytest.mark.usefixtures("news")
def test_article_that_is_erased_while_the_model_writes_leaves_nothing(database, database_url):
    def erasing(request):
        with connect(database_url) as connection:
            erase(connection, ["article:b"])
        return faithful(request)

    with ScriptedServer(erasing) as server:
        explain(database, with_model(server), "Zorvex")
    assert column(database, "SELECT count(*) FROM explanations") == [0]


@pytest.mark.usefixtures("news")
def test_model_that_kvarn_started_is_reached_while_the_driver_vouches_for_it(database):
    settings = Settings(llm_model=MODEL)
    assert "no server is running yet" in explain(database, settings, "Zorvex").notice
    with ScriptedServer(faithful, key="made-by-the-driver") as server:
        announce_servers(database, {"llm_model": Model(name=MODEL, urls=[server.url], api_key=server.key)})
        assert explain(database, settings, "Zorvex").method == MODEL
        database.execute("UPDATE model_servers SET seen_at = now() - interval '1 minute'")
        assert explain(database, settings, "Kiruna").method == "builtin"
        assert len(server.requests) == 1


@pytest.mark.usefixtures("news")
def test_commands_print_counts_and_citations(database_url, serve, monkeypatch):  # noqa: F811
    def run(*arguments):
        return CliRunner().invoke(commands.app, arguments, catch_exceptions=False).stdout

    running = Settings(database_url=database_url, http_port=serve().base_url.port)
    monkeypatch.setattr("ops.stack.lifecycle.ensure_running", lambda _: running)
    assert json.loads(run("keywords", "--limit", "1", "--json")) == [{"keyword": "Zorvex", "articles": 2}]
    assert json.loads(run("keywords", "nothing", "--json")) == []
    assert "[1] Ny fabrik i Kiruna · article:b\n    https://b.example/1" in run("explain", "Alva", "Exempel")
    explained = json.loads(run("explain", "Alva Exempel", "--json"))
    assert (explained["kept"], explained["citations"][0]["start_offset"]) == (True, ARTICLES["b"][1].index("”"))
    for keyword, refusal in {"Zorvx?/\n#\udce5": "No article has", "z" * 201: "at most 200", " ": "Name a"}.items():
        with pytest.raises(BadInputError, match=refusal):
            run("explain", keyword)
