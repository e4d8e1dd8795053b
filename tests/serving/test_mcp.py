"""MCP over both transports, with the SDK's own client. The speech and the motion are invented."""

import asyncio
import json
import subprocess

import httpx
import httpx2
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

import tests.conftest as for_one_test
from schemas.errors import UnavailableError
from schemas.kinds import Kind
from schemas.settings import Settings
from schemas.tokens import Scope
from store.heartbeats import beat
from store.reader import provide_reader
from store.tokens import create_token
from tests.events import speech
from tests.serving.conftest import serving

database_url = pytest.fixture(scope="module")(for_one_test.database_url.__wrapped__)
database = pytest.fixture(scope="module")(for_one_test.database.__wrapped__)
send = pytest.fixture(scope="module")(for_one_test.send.__wrapped__)
publish = pytest.fixture(scope="module")(for_one_test.publish.__wrapped__)

RAILS = "Järnvägen behöver mer underhåll."
EVERY_CALL = {
    "text_search": {"query": "järnväg"},
    "semantic_search": {"query": "trains"},
    "sql": {"query": "SELECT count(*), NULL AS nothing FROM api.documents"},
    "fetch_debate": {"id": "trains"},
    "fetch_documents": {"ids": "speech:1"},
    "look_up_source": {"id": "speech:1#10-17"},
    "requirements": {},
    "stories": {},
}


@pytest.fixture(scope="module")
def token(database):
    return create_token(database, "speeches", [Scope.READ], [Kind.SPEECH])[1]


@pytest.fixture(scope="module")
def address(database_url, database, publish, embedder, token):
    publish([speech("1", RAILS, metadata={"debate_id": "trains"}), speech("2", RAILS, kind="motion")])
    provide_reader(database, Settings(database_url=database_url))
    with serving(embedder, database_url=database_url) as address:
        yield address


def over_http(url, talk, headers=None, **options):
    async def connected():
        async with (
            httpx2.AsyncClient(headers=headers, trust_env=False, timeout=60) as http,
            Client(streamable_http_client(url, http_client=http), **options) as client,
        ):
            await talk(client)

    asyncio.run(connected())


async def sees_speeches_only(client):
    assert {tool.name for tool in (await client.list_tools()).tools} == set(EVERY_CALL) - {
        "sql",
        "requirements",
        "stories",
    }
    found = await client.call_tool("semantic_search", {"query": "trains"})
    assert [(hit["document_id"], hit["text"]) for hit in found.structured_content["hits"]] == [("speech:1", RAILS)]
    for name, arguments, cause in [
        ("look_up_source", {"id": "motion:2"}, "motion"),
        ("sql", EVERY_CALL["sql"], "no tool"),
    ]:
        refused = await client.call_tool(name, arguments)
        assert refused.is_error
        assert cause in refused.content[0].text


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_every_tool_is_read_only_and_gives_what_its_schema_promises(address, mode):
    async def talk(client):
        listed = (await client.list_tools()).tools
        assert [tool.name for tool in listed] == list(EVERY_CALL)
        assert "Cite" in client.instructions
        for tool in listed:
            assert tool.annotations.read_only_hint
            assert tool.output_schema  # which the client holds each result to
            assert "$ref" not in json.dumps(tool.input_schema)
            result = await client.call_tool(tool.name, EVERY_CALL[tool.name])
            assert not result.is_error, result.content
            assert json.loads(result.content[0].text) == result.structured_content

    over_http(f"{address}/mcp", talk, mode=mode)


def test_a_tokens_kinds_hold_and_the_address_only_narrows_them(address, token):
    limited = {"Authorization": f"Bearer {token}"}
    over_http(f"{address}/mcp", sees_speeches_only, limited)
    over_http(f"{address}/mcp?kind=speech", sees_speeches_only)
    with httpx.Client(base_url=address, trust_env=False) as http:
        assert http.post("/mcp?kind=motion", headers=limited).status_code == 403
        assert http.post("/mcp?kinds=speech").status_code == http.post("/mcp?kind=speach").status_code == 400
        assert http.post("/mcp", headers={"Origin": "https://elsewhere.example"}).status_code == 403
        assert http.get("/mcp").status_code == 405


def test_only_the_operator_learns_which_server_is_away(address, token, monkeypatch):
    def away(*_):
        raise UnavailableError("Postgres at db.internal is unreachable.")

    async def talk(client):
        refused = await client.call_tool("text_search", {"query": "tåg"})
        told.append((refused.is_error, "db.internal" in refused.content[0].text))

    told = []
    monkeypatch.setattr("answers.tools.searching.search", away)
    for headers in (None, {"Authorization": f"Bearer {token}"}):
        over_http(f"{address}/mcp", talk, headers)
    assert told == [(True, True), (True, False)]


def test_the_command_serves_the_kinds_that_it_is_given(address, database_url, database, tmp_path):
    """With every server named and the services answering, as under Compose, it starts no stack."""
    beat(database, "intake")
    own = address.removeprefix("http://")
    servers = {"DATABASE_URL": database_url, "KAFKA_BOOTSTRAP": own, "RAY_ADDRESS": own, "HTTP_PORT": own.split(":")[1]}
    kvarn = for_one_test.Kvarn(tmp_path, {f"KVARN_{name}": value for name, value in servers.items()})
    program, *arguments = kvarn.command("mcp", "--kind", "speech")

    async def connected():
        async with Client(
            StdioServerParameters(command=program, args=arguments, env=kvarn.env(), cwd=tmp_path)
        ) as client:
            await sees_speeches_only(client)

    asyncio.run(connected())


def test_the_command_speaks_only_mcp_when_the_stack_cannot_start_and_ends_with_its_input(tmp_path):
    (tmp_path / "file").touch()
    kvarn = for_one_test.Kvarn(tmp_path / "file" / "home", {})
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen(kvarn.command("mcp"), env=kvarn.env(), cwd=tmp_path, **pipes) as server:

        def ask(method, **params):
            print(json.dumps({"jsonrpc": "2.0", "id": method, "method": method, "params": params}), file=server.stdin)
            server.stdin.flush()
            return json.loads(server.stdout.readline())["result"]

        ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo={"name": "test", "version": "1"})
        assert len(ask("tools/list")["tools"]) == len(EVERY_CALL)
        failed = ask("tools/call", name="stories")
        assert failed["isError"]
        assert "could not start" in failed["content"][0]["text"]
        assert "KVARN_HOME" in failed["content"][0]["text"]
        assert server.communicate()[0] == ""
    assert server.returncode == 0
