import asyncio
import itertools
import socket

import httpx
import pytest
from fastapi import FastAPI, Request

from answers.resources import Resources
from schemas.errors import SetupError
from schemas.settings import Settings
from serving import access
from serving.access import keyring, rations
from serving.access.bodies import MAX_BODY_BYTES, MAX_EVENTS_BYTES, MAX_UPLOAD_BYTES
from serving.needs import Granted
from serving.sockets import listeners
from store.database import connect
from store.pool import Pool
from store.tokens import create_token, revoke_token
from tests.cluster import free_ports
from tests.serving.access.conftest import bearer

OWN, PUBLIC = "http://127.0.0.1:8400", "http://127.0.0.1:8401"
ELSEWHERE = {"base": "http://192.0.2.1:8400", "peer": "192.0.2.7"}
SPEECHES = {"port": 8401, "kinds": ["speech"]}
PAGE = {"Accept": "text/html"}
LINK = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": "navigate", "Sec-Fetch-Dest": "document"}


@pytest.fixture(scope="module")
def store(new_database):
    url = new_database()
    with Pool(url) as pool, connect(url) as connection, pytest.MonkeyPatch.context() as patch:
        patch.setattr(keyring, "GUESS_SECONDS", 0.001)
        yield pool, connection


@pytest.fixture(scope="module")
def token(store):
    return create_token(store[1], "ada", ["read"])[1]


@pytest.fixture
def guarded(store):
    """The gate before a route that names its caller. Requests are calls, so any address can be played."""

    def guarded(pool=store[0], **settings):
        app = FastAPI()
        app.state.resources = Resources(Settings(http_port=8400, **settings), pool, None)
        access.guard(app, app.state.resources)

        @app.api_route("/{path:path}", methods=["GET", "POST"])
        async def who(path: str, request: Request, grant: Granted):
            assert path != "crash"
            await request.body()
            return grant.name

        async def call(path, headers, method, base, peer, **more):
            transport = httpx.ASGITransport(app, raise_app_exceptions=False, client=(peer, 50_000))
            async with httpx.AsyncClient(transport=transport, base_url=base) as client:
                return await client.request(method, path, headers=headers, **more)

        def ask(headers=None, path="/v1/who", method="GET", base=OWN, peer="127.0.0.1", **more):
            return asyncio.run(call(path, headers, method, base, peer, **more))

        return ask

    return guarded


def outcome(response):
    return response.json() if response.status_code == 200 else response.status_code


@pytest.mark.parametrize(
    ("headers", "expected"),
    [
        ({}, "owner"),
        ({"Host": "LocalHost:9"}, "owner"),
        ({"Host": "[::1]:8400"}, "owner"),
        ({"Origin": OWN, "Sec-Fetch-Site": "same-origin"}, "owner"),
        (LINK, "owner"),
        ({"Host": "example.org"}, 400),
        ({"Host": "localhost.example.org"}, 400),
        ({"Host": "127.0.0.1.example.org"}, 400),
        ({"X-Forwarded-For": "127.0.0.1"}, 401),
        ({"Forwarded": "for=192.0.2.7"}, 401),
        ({"X-Real-IP": "192.0.2.7"}, 401),
        ({"Authorization": "Bearer wrong"}, 401),
        ({"Authorization": "Bearer"}, 401),
        ({"Authorization": "kvarn_without_a_scheme"}, 401),
        ({"Cookie": "kvarn_8400=wrong"}, 401),
        ({"Origin": "https://example.org"}, 403),
        ({"Origin": "null"}, 403),
        ({"Origin": "http://127.0.0.1:3000"}, 403),
        ({"Sec-Fetch-Site": "same-site", "Sec-Fetch-Mode": "no-cors"}, 403),
        (LINK | {"Sec-Fetch-Dest": "iframe"}, 403),
    ],
)
def test_only_this_machines_own_programs_and_pages_are_the_owner(guarded, headers, expected):
    assert outcome(guarded()(headers)) == expected


def test_form_of_another_site_is_refused_with_or_without_a_cookie(guarded, token):
    ask = guarded()
    assert outcome(ask(LINK, method="POST")) == 403
    assert outcome(ask({"Cookie": f"kvarn_8400={token}", "Origin": "http://localhost:3000"}, method="POST")) == 403
    assert outcome(ask({"Origin": "https://example.org"}, "/login", "POST", data={"token": token})) == 403


def test_another_address_needs_a_token_whatever_it_claims(guarded, token):
    ask = guarded(http_host="0.0.0.0")
    refused = ask({"Host": "localhost"}, **ELSEWHERE)
    assert (refused.status_code, refused.headers["www-authenticate"]) == (401, "Bearer")
    assert outcome(ask({"Host": "localhost"}, base=ELSEWHERE["base"])) == outcome(ask(peer="192.0.2.7")) == 401
    assert outcome(ask({"Host": "kvarn.example.org"})) == 401
    assert outcome(ask(bearer(token) | {"Host": "kvarn.example.org"}, **ELSEWHERE)) == "ada"
    assert outcome(ask(path="/health", **ELSEWHERE)) == "stranger"
    assert outcome(ask(base="http://[::1]:8400", peer="::1")) == "owner"


def test_token_decides_on_loopback_too_from_its_creation_to_its_revocation(guarded, store, monkeypatch):
    ask = guarded()
    assert outcome(ask(bearer("guess"))) == 401
    _, secret = create_token(store[1], "brief", ["read"])
    assert outcome(ask(bearer(secret))) == "brief"
    revoke_token(store[1], "brief")
    monkeypatch.setattr(keyring, "FRESH_SECONDS", 0)
    assert outcome(ask(bearer(secret))) == 401


def test_many_guesses_share_one_query(store, token, monkeypatch):
    queries, read = [], keyring.tokens_by_digest
    monkeypatch.setattr(keyring, "tokens_by_digest", lambda connection: queries.append(1) or read(connection))

    async def guess():
        ring = keyring.Keyring(store[0])
        return await asyncio.gather(*map(ring.grant_for, [token, *map(str, range(500))]))

    assert [grant.name for grant in asyncio.run(guess()) if grant] == ["ada"]
    assert len(queries) == 1


def test_token_that_cannot_be_checked_lets_no_one_in(guarded, token):
    response = guarded(pool=Pool("dbname=never-opened"))(bearer(token))
    assert (response.status_code, "Postgres" in response.text) == (503, False)


def test_named_origin_may_call_with_cors_and_no_other(guarded):
    ask = guarded(http_origins=["HTTPS://App.example.org:443/"])
    own = {"Origin": "https://app.example.org", "Sec-Fetch-Site": "cross-site"}
    asking = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "authorization"}
    for response in (ask(own | asking, method="OPTIONS"), ask(own), ask(own | bearer("wrong"))):
        assert response.headers["access-control-allow-origin"] == own["Origin"]
    assert outcome(ask(own)) == "owner"
    assert "access-control-allow-origin" not in ask(asking | {"Origin": "null"}, method="OPTIONS").headers


def test_signing_in_leads_back_to_the_page_with_a_cookie_that_scripts_cannot_read(guarded, token):
    ask = guarded(http_host="0.0.0.0")
    assert 'name="next" value="/search?q=a&amp;kind=speech"' in ask(PAGE, "/search?q=a&kind=speech", **ELSEWHERE).text

    def sign_in(token, next="/search?q=a"):
        return ask(
            {"Origin": "https://192.0.2.1:8400"}, "/login", "POST", data={"token": token, "next": next}, **ELSEWHERE
        )

    signed_in = sign_in(f" {token}\n")
    cookie, *flags = signed_in.headers["set-cookie"].split("; ")
    assert signed_in.headers["location"] == "/search?q=a"
    assert {"HttpOnly", "SameSite=lax", "Secure"} <= set(flags)
    assert outcome(ask({"Cookie": cookie}, **ELSEWHERE)) == "ada"
    assert "Sign out" in ask({"Cookie": cookie}, "/login", **ELSEWHERE).text
    assert "Max-Age=0" in ask({"Cookie": cookie}, "/logout", "POST", **ELSEWHERE).headers["set-cookie"]
    for outside in ("//example.org", "/\\example.org", "https://example.org", "/\t/example.org"):
        assert sign_in(token, outside).headers["location"] == "/"
    wrong = sign_in("mistyped")
    assert (wrong.status_code, "mistyped" in wrong.text, "set-cookie" in wrong.headers) == (401, False, False)


def test_no_one_is_the_owner_on_the_public_port(guarded, token):
    ask = guarded(public=SPEECHES)
    assert outcome(ask(base=PUBLIC)) == outcome(ask({"Host": "example.org"}, base=PUBLIC)) == "public"
    assert outcome(ask(bearer(token), base=PUBLIC)) == "ada"
    assert outcome(ask({"Cookie": f"kvarn_8400={token}", "Origin": "null"}, base=PUBLIC)) == "public"
    assert outcome(guarded(public={"port": 8401})(base=PUBLIC)) == 401


@pytest.mark.parametrize("query", ["limit=101", "limit=1&limit=1_000", "offset=501", "q=" + "a" * 301], ids=len)
def test_costly_parameter_needs_a_token(guarded, token, query):
    ask = guarded(public=SPEECHES)
    refused = ask(path=f"/v1/search?{query}", base=PUBLIC)
    assert (refused.status_code, query.split("=")[0] in refused.text) == (400, True)
    assert outcome(ask(bearer(token), f"/v1/search?{query}", base=PUBLIC)) == "ada"


@pytest.mark.parametrize(
    ("proxies", "forwarded", "are_one_client"),
    [
        ([], "192.0.2.{}", True),
        (["127.0.0.1"], "192.0.2.{}", False),
        (["127.0.0.1"], "192.0.2.{}, 198.51.100.1", True),
        (["127.0.0.1", "198.51.100.0/24"], "192.0.2.{}, 198.51.100.1", False),
        (["127.0.0.1"], "2001:db8::{}", True),
        (["127.0.0.1"], "nonsense {}", True),
    ],
)
def test_client_cannot_renew_its_ration_by_what_it_writes(guarded, proxies, forwarded, are_one_client):
    ask = guarded(public=SPEECHES | {"requests_per_minute": 1}, trusted_proxies=proxies)
    first, second = (ask({"X-Forwarded-For": forwarded.format(n)}, base=PUBLIC) for n in (1, 2))
    assert (first.status_code, second.status_code) == (200, 429 if are_one_client else 200)
    assert ("retry-after" in second.headers) == are_one_client


def test_ration_comes_back_when_promised_and_few_clients_are_remembered(monkeypatch):
    now = 0
    monkeypatch.setattr(rations, "time", type("Clock", (), {"monotonic": lambda: now}))
    monkeypatch.setattr(rations, "MOST_CLIENTS", 3)
    ration = rations.Rations(2)
    ration.spend("a"), ration.spend("a")
    with pytest.raises(rations.HTTPException) as refused:
        ration.spend("a")
    now = int(refused.value.headers["Retry-After"])
    for client in "abcdef":
        ration.spend(client)
    assert (now, len(ration._clients)) == (30, 3)


@pytest.mark.parametrize(
    ("path", "limit"), [("/v1/sql", MAX_BODY_BYTES), ("/v1/events", MAX_EVENTS_BYTES), ("/tenders", MAX_UPLOAD_BYTES)]
)
def test_body_that_is_declared_too_large_is_refused_by_its_limit(guarded, path, limit):
    ask = guarded()
    assert outcome(ask({"Content-Length": str(limit)}, path, "POST")) == "owner"
    refused = ask({"Content-Length": str(limit + 1)}, path, "POST")
    assert (refused.status_code, f"{limit >> 20:,} MiB" in refused.text) == (413, True)


def test_endless_body_is_cut_off_and_not_begun_for_one_who_may_not_write(guarded, token):
    ask, chunks = guarded(), itertools.count()

    async def endless():
        for _ in chunks:
            yield bytes(MAX_BODY_BYTES // 4)

    for path in ("/v1/events", "/v1/packs/a/files", "/tenders"):
        assert outcome(ask(bearer(token), path, "POST", content=endless())) == 403
    assert next(chunks) == 0
    assert outcome(ask(path="/v1/sql", method="POST", content=endless())) == 413


def test_answers_refusals_and_crashes_all_have_the_security_headers(guarded):
    ask = guarded()
    responses = [ask(), ask({"Host": "example.org"}), ask(path="/crash")]
    assert [response.status_code for response in responses] == [200, 400, 500]
    for headers in (response.headers for response in responses):
        assert headers["content-security-policy"].startswith("default-src 'self';")
        assert (headers["x-content-type-options"], headers["cache-control"]) == ("nosniff", "no-store")


@pytest.mark.parametrize(
    ("values", "named"),
    [
        ({"http_host": "0.0.0.0:8400"}, "no port"),
        ({"http_origins": ["*"]}, "in full"),
        ({"http_origins": ["localhost:5173"]}, "in full"),
        ({"public": {"kinds": ["speech"]}}, "public.port"),
        ({"http_port": 8401, "public": SPEECHES}, "another than http_port"),
    ],
)
def test_setting_that_would_open_too_much_or_nothing_is_refused(values, named):
    with pytest.raises(ValueError, match=named):
        Settings(**values)


def test_loopback_is_listened_on_beside_another_address_and_a_taken_port_is_named():
    port, public = free_ports(2)
    if not socket.has_dualstack_ipv6():
        pytest.skip("no IPv6")
    with listeners(Settings(http_host="[::1]", http_port=port, public={"port": public})) as sockets:
        assert {one.getsockname()[:2] for one in sockets} == set(
            itertools.product(("::1", "127.0.0.1"), (port, public))
        )
        with pytest.raises(SetupError, match=rf"public\.port: port {public} is taken"):
            listeners(Settings(public={"port": public})).__enter__()
