"""Every route, asked for a tender and an article by those who may see neither. The documents are invented.

A new route is walked too. It must refuse these callers, or be named here as open to them.
"""

import itertools
import re
import socket
import urllib.error
import urllib.request

import pytest
from fastapi.routing import iter_route_contexts
from psycopg import sql

import tests.conftest as for_one_test
from answers.tools import TOOLS
from schemas.settings import Settings
from store.reader import provide_reader
from tests.events import speech, tender
from tests.serving.access.conftest import bearer, two_ports

database_url = pytest.fixture(scope="module")(for_one_test.database_url.__wrapped__)
database = pytest.fixture(scope="module")(for_one_test.database.__wrapped__)
send = pytest.fixture(scope="module")(for_one_test.send.__wrapped__)
publish = pytest.fixture(scope="module")(for_one_test.publish.__wrapped__)

OPEN_TO_ALL = {"/health", "/health/live", "/login", "/logout"}
WITHOUT_DATA = {"/", "/docs", "/docs/{name}", "/openapi.json", "/v1/verify", "/v1/ask/workbook", "/v1/ask/chart"}
OWN_MEMORY = {"/chat", "/chat/answer", "/chat/history", "/v1/chat/history", "/v1/chat/memory", "/v1/chat/replies/{id}"}
CHAT_TABLES = {"people", "interests", "chats", "turns"}  # which every reader writes to
COUNT_BY_KIND = {"/v1/calculations", "/v1/calculations/{name}"}
TAKE_WRITES = {"/v1/events", "/v1/packs/{pack}/files"}
FILTER_BY_KIND = {
    *("/search", "/documents/{id}", "/debates/{id}", "/mcp"),
    *(
        "/v1/ask",
        "/v1/chat",
        "/v1/search",
        "/v1/search/facets",
        "/v1/documents/{id}",
        "/v1/debates/{id}",
        "/v1/changes",
        "/v1/changes/documents",
    ),
}
READ = FILTER_BY_KIND | COUNT_BY_KIND | OWN_MEMORY
DEBATES = {"/debates/{id}", "/v1/debates/{id}"}  # which hold only speeches, whoever asks

MARKERS = re.compile(r'okapi|quokka|narwhal|axolotl|"(?:tender|article)":\d')  # the last is a count
PACK, ASKED = "narwhal", "quokka"
IDS = ["speech:1", "article:axolotl", f"tender:{PACK}/terms.txt"]
IN_PATH = {"id": IDS, "pack": [PACK], "keyword": [ASKED], "name": ["failures"]}
IN_PATH_OF = {
    "/v1/calculations/{name}": {"name": ["speeches_by_speaker"]},
    "/v1/stories/{id}": {"id": [1]},
    "/v1/chat/replies/{id}": {"id": [1]},
    "/docs/{name}": {"name": ["swagger-ui.css"]},
}
CHAT = "00000000-0000-4000-8000-000000000000"
IN_QUERY = {"q": ASKED, "chat": CHAT, "name": ASKED, "file": "terms.txt", "page": 1}
FILE = {"files": {"files": ("more.txt", b"The supplier shall report.")}, "data": {"pack": PACK}}
BODIES = {
    "/v1/calculations/{name}": [{"json": {}}],
    "/v1/events": [
        {"json": tender("Changed.", pack=PACK)},
        {"json": {"kind": "article", "source_id": "1", "text": "A."}},
    ],
    "/v1/ask": [{"json": {"question": ASKED}}],
    "/v1/chat": [{"json": {"message": text}} for text in (f"What is said about the {ASKED}?", "The latest news")],
    "/v1/chat/replies/{id}": [{"json": {"status": 0}}],
    "/chat/answer": [{"json": {"answer": "A.", "outcome": "passed", "mode": "brief", "language": "en", "chat": CHAT}}],
    "/v1/verify": [{"json": {"text": "5", "language": "en", "values": [5]}}],
    "/v1/sql": [{"json": {"query": "SELECT text FROM api.documents"}}],
    "/v1/failed/retry": [{"json": {}}],
    "/v1/packs/{pack}/files": [FILE],
    "/v1/packs/{pack}/decisions": [{"json": {"id": "R-1", "comment": "Changed."}}],
    "/tenders": [FILE],
    "/mcp": [
        {"json": {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": tool.name, "arguments": asked}}}
        for tool in TOOLS
        for asked in {
            "sql": [{"query": "SELECT text FROM api.documents"}],
            "text_search": [{"query": ASKED}],
            "semantic_search": [{"query": ASKED}],
            "requirements": [{}, {"pack": PACK}],
            "stories": [{}],
        }.get(tool.name, [{"id": id} for id in IDS])
    ],
}


@pytest.fixture(scope="module")
def site(database_url, database, publish, embedder):
    """The three share a debate and a word, so that the speech is a way to the others."""
    alike = {"title": "Okapi and quokka", "language": "en", "metadata": {"debate_id": "1", "speaker": "Okapi"}}
    publish(
        [
            speech("1", "The supplier shall be fair.", metadata={"debate_id": "1"}),
            {"kind": "article", "source_id": "axolotl", "text": "The supplier met a Quokka and an Okapi."} | alike,
            tender("The supplier shall insure every quokka and okapi.", pack=PACK, **alike),
        ]
    )
    provide_reader(database, Settings(database_url=database_url))
    public = {"kinds": ["speech"], "requests_per_minute": 10**6}
    with pytest.MonkeyPatch.context() as patch, two_ports(embedder, public, database_url=database_url) as site:
        patch.setattr("serving.monitoring.health.STATUS_PATIENCE_SECONDS", 0.01)  # there is no Kafka
        site.http.get("/v1/changes").raise_for_status()  # whoever reads changes first gives them their numbers
        yield site


def walk(site, client, headers, skip=()):
    """Each route's path, and its answer to a request that is right in all but who sends it."""
    described = site.app.openapi()["paths"]
    for route in iter_route_contexts(site.app.routes):
        path = route.path_format
        for method in sorted((route.methods or set()) - {"HEAD"} if path not in skip else ()):
            is_api = path.startswith(("/v1/", "/mcp"))
            taken = {one["name"] for one in described.get(path, {}).get(method.lower(), {}).get("parameters", ())}
            query = {name: value for name, value in IN_QUERY.items() if name in taken or not is_api}
            values = {name: IN_PATH_OF.get(path, IN_PATH)[name] for name in re.findall(r"{(\w+)}", path)}
            bodies = [{}] if method == "GET" else BODIES.get(path, [{"data": {"id": "1", "name": ASKED}}])
            accept = {"Accept": "application/json, text/event-stream" if is_api else "text/html"}
            for chosen, body in itertools.product(itertools.product(*values.values()), bodies):
                url = path.format(**dict(zip(values, chosen, strict=True)))
                client.cookies.clear()  # or a browser's memory would give its own words back
                yield path, client.request(method, url, params=query, headers=headers | accept, **body)


def leaked(response):
    """The markers in an answer that the caller did not send."""
    sent = str(response.request.url) + response.request.read().decode()
    return {*MARKERS.findall((response.text + str(response.headers)).lower())} - {*MARKERS.findall(sent)}


def everything_in(database):
    tables = database.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'kvarn'").fetchall()
    rows = sql.SQL("SELECT array_agg(t::text ORDER BY t::text) FROM {} t")
    names = [name for (name,) in tables if name not in CHAT_TABLES]
    return {name: database.execute(rows.format(sql.Identifier(name))).fetchone() for name in names}


@pytest.mark.parametrize("caller", ["speeches", "write-only", "public", "no token"])
def test_nothing_leaks_and_nothing_is_written(site, database, caller):
    client, headers, open_to_it, skip = site.http, {"X-Forwarded-For": "192.0.2.7"}, OPEN_TO_ALL, ()
    if caller == "speeches":
        headers = bearer(site.token(caller, "read", "write", kinds=["speech"]))
        open_to_it = OPEN_TO_ALL | WITHOUT_DATA | READ
    elif caller == "write-only":
        headers, open_to_it, skip = bearer(site.token(caller, "write")), OPEN_TO_ALL | WITHOUT_DATA, TAKE_WRITES
    elif caller == "public":
        client, headers, open_to_it = site.public, {}, OPEN_TO_ALL | WITHOUT_DATA | READ
    before = everything_in(database)
    answers = list(walk(site, client, headers, skip))
    assert {str(answer.url): leaked(answer) for _, answer in answers if leaked(answer)} == {}
    refusal = 401 if caller == "no token" else 403
    assert {path: a.status_code for path, a in answers if path not in open_to_it and a.status_code != refusal} == {}
    assert everything_in(database) == before


def test_walk_finds_the_markers_for_one_who_may_see_them(site):
    others = {route.path_format for route in iter_route_contexts(site.app.routes)} - FILTER_BY_KIND
    assert {path for path, answer in walk(site, site.http, {}, others) if leaked(answer)} == FILTER_BY_KIND - DEBATES


def test_barred_document_looks_like_one_that_does_not_exist(site):
    barred, absent = (site.public.get(f"/v1/documents/article:{name}") for name in ("axolotl", "absent"))
    assert (barred.status_code, barred.text.replace("axolotl", "absent")) == (absent.status_code, absent.text)


def test_only_the_operator_learns_why_a_document_or_its_edit_is_missing(site, database, publish, send):
    publish([speech("edited")])
    send(speech("broken"), speech("edited", "Nytt."))
    failing = "UPDATE work SET state = 'failed', reason = 'too odd' WHERE document_id = ANY(%s)"
    database.execute(failing, [["speech:broken", "speech:edited"]])
    limited = bearer(site.token("limited", "read", kinds=["speech"]))
    for path in ("/v1/documents/speech:broken", "/v1/documents/speech:edited", "/documents/speech:broken"):
        answers = site.http.get(path), site.http.get(path, headers=limited), site.public.get(path)
        assert len({answer.status_code for answer in answers}) == 1
        assert [bool(re.search("too odd|`kvarn", answer.text)) for answer in answers] == [True, False, False]


def test_body_that_is_not_sent_as_json_is_told_so(site):
    refused = site.http.post("/v1/sql", data={"query": "SELECT 1"})
    assert (refused.status_code, "Content-Type: application/json" in refused.text) == (422, True)


def test_client_that_closes_its_connection_still_hears_why_its_body_is_refused(site):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    for body in (bytes(2**23), iter([bytes(2**16)] * 128)):
        with pytest.raises(urllib.error.HTTPError) as refused:
            direct.open(f"{site.http.base_url}/v1/sql", body)
        with refused.value as answer:
            assert (answer.status, b"1 MiB" in answer.read()) == (413, True)


def test_bare_nginx_before_the_owners_port_is_not_the_owner(site):
    with socket.create_connection(("127.0.0.1", site.settings.http_port)) as proxy:
        proxy.sendall(b"GET /v1/packs HTTP/1.0\r\nHost: 127.0.0.1\r\nConnection: close\r\n\r\n")
        assert proxy.recv(12) == b"HTTP/1.1 401"
