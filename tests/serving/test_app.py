"""The HTTP API on one filled store. Its events go to topics of its own, which nobody reads."""

import json
import socket
import threading
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from urllib.parse import quote

import httpx
import hypothesis
import pytest
import schemathesis
from prometheus_client.parser import text_string_to_metric_families
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks

from schemas.access import OWNER, Grant
from schemas.alerts import Alert
from schemas.kinds import Kind
from schemas.settings import Settings
from serving import lanes
from serving.access.gate import Gate
from serving.monitoring.health import BEATING
from store.alerts import open_alert
from store.reader import provide_reader
from streams.kafka import INCOMING, Broker
from tests.events import deletion, speech, tender
from tests.eventually import eventually
from tests.in_process import services
from tests.serving.conftest import serving
from tests.serving.console.conftest import database, database_url, publish, send  # noqa: F401

EXAMPLES = 6
EXISTING = {"name": "speeches_by_party", "id": "speech:d-1", "keyword": "Zorvex", "pack": "bridge"}
ODD_ID = "a/b %2F#?å"
BRIDGE = {"title": "Ship hits the Almö bridge", "text": "A cargo ship hit the bridge in Zorvex, which is now closed."}
CHEESE = {"title": "Cheese wins a prize", "text": "A goat's cheese from Ängsro was named the best of the year."}
OPERATORS = ["/v1/status", "/v1/alerts", "/v1/failed", "/metrics"]
NEWS = ["/v1/stories", "/v1/stories/1", "/v1/keywords", "/v1/keywords/Zorvex"]


def article(outlet, news):
    about = {"url": f"https://{outlet}.example/1", "published_at": "2024-06-15T12:00Z"}
    return {"kind": "article", "source_id": outlet} | about | news


def turn(position):
    return speech(f"d-{position}", metadata={"debate_id": "d", "position": position, "party": "S"})


@pytest.fixture(scope="module")
def store(database, publish, send):  # noqa: F811
    news = [article("a", BRIDGE), article("b", BRIDGE), article("c", CHEESE)]
    publish([speech(ODD_ID, "Skolan behöver pengar."), speech("gone"), turn(10), turn(2), turn(1), *news])
    publish([tender("Anbudsgivaren ska ha en försäkring."), deletion("gone")])
    send(speech("waiting"), speech("broken"), b"no event")
    database.execute("UPDATE work SET state = 'failed', reason = 'it broke' WHERE document_id = 'speech:broken'")
    database.execute("INSERT INTO heartbeats SELECT unnest(%s::text[]), now() + interval '1 hour'", [list(BEATING)])
    open_alert(database, Alert(check_name="silence", subject="a feed", message="It is silent."))
    provide_reader(database, Settings())
    return database


@pytest.fixture(scope="module")
def kafka(stack):
    client = services(stack)["kafka"]["client"]
    values = {"kafka_bootstrap": client.pop("bootstrap.servers"), "kafka": client, "topic_prefix": uuid.uuid4().hex}
    Broker(Settings(**values)).create_topics(INCOMING)
    return values


@contextmanager
def client_of(embedder, **settings):
    with serving(embedder, **settings) as address, httpx.Client(base_url=address, trust_env=False, timeout=60) as http:
        yield http


@pytest.fixture(scope="module")
def http(store, database_url, kafka, embedder):  # noqa: F811
    with client_of(embedder, database_url=database_url, **kafka) as http:
        yield http


@pytest.fixture
def act_as(monkeypatch):
    def act_as(grant):
        async def granted(gate, request):
            return grant

        monkeypatch.setattr(Gate, "_grant", granted)

    return act_as


def sql(http, query, **more):
    return http.post("/v1/sql", json={"query": query} | more)


def metrics(http):
    families = text_string_to_metric_families(http.get("/metrics").text)
    return {(s.name.removeprefix("kvarn_"), *s.labels.values()): s.value for f in families for s in f.samples}


def test_a_bad_request_names_its_fault(http):
    faults = {
        "search?q=a&limit=0": "limit",
        "search?q=a&prty=S": "prty",
        "search?q=%00": "word",
        "stories?since=soon": '"since: soon',
        "stories?until=0001-01-01T00:00%2B09:00": '"until: ',
        "stories?timezone=%00": '"timezone: ',
        f"stories/{2**64}": "id",
        "debates/d?offset=-1": "offset",
    }
    for request, fault in faults.items():
        response = http.get(f"/v1/{request}")
        assert response.is_client_error
        assert fault in response.text


def test_a_document_is_found_by_any_id_while_it_is_visible(http):
    assert http.get(f"/v1/documents/speech:{quote(ODD_ID)}").json()["text"] == "Skolan behöver pengar."
    for id, why in {"gone": "deleted", "waiting": "waiting", "none": "No document", "%00": "No document"}.items():
        response = http.get(f"/v1/documents/speech:{id}")
        assert (response.status_code, why in response.text) == (404, True)


def test_a_debate_comes_whole_and_in_order(http):
    assert [one["position"] for one in http.get("/v1/debates/d").json()["speeches"]] == [1, 2, 10]
    part = http.get("/v1/debates/speech:d-10?offset=1&limit=1").json()
    assert (part["total"], [one["document_id"] for one in part["speeches"]]) == (3, ["speech:d-2"])


def test_stories_are_paged_and_start_at_the_last_day_with_news(http):
    first, second = (http.get(f"/v1/stories?limit=1&offset={offset}") for offset in (0, 1))
    [bridge], [cheese] = first.json(), second.json()
    assert (bridge["outlets"], cheese["title"], second.headers["x-total-count"]) == (2, CHEESE["title"], "2")
    assert http.get(f"/v1/stories/{bridge['id']}").json() == bridge
    assert http.get("/v1/stories?since=today").json() == []
    assert http.get("/v1/stories/999").status_code == 404


def test_a_keyword_is_explained_and_a_public_caller_writes_nothing(http, act_as):
    assert http.get("/v1/keywords?q=zorv").json() == [{"keyword": "Zorvex", "articles": 2}]
    assert http.get("/v1/keywords/Zorvax").status_code == 404
    public, kept = Grant("public", is_public=True), []
    for grant in (public, OWNER, public):
        act_as(grant)
        explanation = http.get("/v1/keywords/zorvex").json()
        assert "Zorvex" in explanation["citations"][0]["text"]
        kept.append(explanation["kept"])
    assert kept == [False, False, True]


def test_a_grant_for_one_kind_reaches_no_other(http, act_as):
    act_as(Grant("motions", frozenset({Kind.MOTION}), writes=True))
    for path in [*OPERATORS, *NEWS, "/v1/debates/d", "/v1/documents/speech:d-1", "/v1/documents/speech:none"]:
        assert http.get(path).status_code == 403, path
    assert sql(http, "SELECT 1").status_code == http.post("/v1/failed/retry", json={}).status_code == 403
    assert http.post("/v1/events", json=[speech(kind="motion"), speech()]).status_code == 403
    assert "speech" not in http.get("/v1/documents/d-1").text
    assert http.get("/health").json() == {"status": "ok"}
    act_as(Grant("reader"))
    assert http.post("/v1/failed/retry", json={}).status_code == 403


def test_one_bad_event_sends_none_and_a_long_list_goes_behind_live_work(http, kafka):
    def sent():
        return {topic.partition(".")[2]: n for topic, n in (broker.unread({}) - before).items()}

    before = (broker := Broker(Settings(**kafka))).unread({})
    refused = http.post("/v1/events", json=[speech(), speech(published_at="soon")])
    assert (refused.status_code, sent()) == (400, {})
    assert "index 1" in refused.text
    assert "published_at" in refused.text
    one = http.post("/v1/events", json=speech())
    assert (one.status_code, one.json()["ids"], sent()) == (202, ["speech:1"], {"speeches": 1})
    many = http.post("/v1/events?wait=true&timeout=0.1", json=[speech(n) for n in range(60)]).json()
    assert (many["accepted"], many["done"], sent()) == (60, False, {"speeches": 1, "backfill": 60})


def test_a_wait_ends_when_events_are_searchable_and_a_file_outside_the_prefixes_fails(stack, tmp_path):
    name = uuid.uuid4().hex
    file = {"uri": str(tmp_path / "private.txt"), "sha256": "0" * 64, "name": "private.txt"}
    events = [speech(name), tender(None, pack=name) | {"file": file}]
    with httpx.Client(base_url=services(stack)["http"]["address"], trust_env=False, timeout=200) as http:
        response = http.post("/v1/events?wait=true&timeout=180", json=events)
        assert (response.status_code, http.get(f"/v1/documents/speech:{name}").status_code) == (200, 200)
    stack.run("erase", *response.json()["ids"])
    [failure] = response.json()["failed"]
    assert "file_prefixes" in failure["reason"]


def test_sql_gives_row_objects_and_says_when_some_are_left_out(http):
    whole, cut = sql(http, "SELECT 1 AS n, 'å' AS n"), sql(http, "SELECT generate_series(1, 1e12) AS n", limit=2)
    assert (whole.json(), whole.headers["x-rows-left-out"]) == ([{"n": 1, "n_2": "å"}], "false")
    assert (cut.json(), cut.headers["x-rows-left-out"]) == ([{"n": 1}, {"n": 2}], "true")
    for query in ("DELETE FROM api.summaries", "SELECT pg_sleep(9)", "SELECT repeat('x', 99999)::int"):
        response = sql(http, query, timeout=0.1)
        assert (response.status_code, len(response.text) < 2000) == (400, True)
    assert http.post("/v1/sql", content=json.dumps({"query": "\ud800"})).is_client_error


def test_slow_queries_wait_for_each_other_and_not_in_the_way_of_search(http, monkeypatch):
    running, released = [], threading.Event()
    monkeypatch.setattr("serving.api.sql.run_as_json", lambda *_: (running.append(1) or "[]", not released.wait(60)))
    with ThreadPoolExecutor(4) as pool:
        slow = [pool.submit(sql, http, "SELECT 1") for _ in range(4)]
        eventually(lambda: len(running) == 4)
        monkeypatch.setattr(lanes, "PATIENCE_SECONDS", 0.05)
        fifth, search = sql(http, "SELECT 1"), http.get("/v1/search?q=skola")
        released.set()
    assert (fifth.status_code, fifth.headers["retry-after"], search.status_code) == (429, "5", 200)
    assert [future.result().status_code for future in slow] == [200] * 4


def test_status_alerts_and_metrics_agree_and_a_failure_can_be_retried(http):
    status, numbers = http.get("/v1/status").json(), metrics(http)
    unread = sum(value for (name, *_), value in numbers.items() if name == "unread_events")
    assert status["accepted"] == numbers["accepted_events_total",] + unread
    assert status["failed"] == numbers["events", "failed"] == 2
    assert status["alerts"]["open"] == numbers["open_alerts",] == len(http.get("/v1/alerts").json()) == 1
    assert (numbers["documents", "article"], numbers["documents", "motion"], numbers["service_up", "kafka"]) == (
        3,
        0,
        1,
    )
    [broken], [rejected] = (http.get(f"/v1/failed?limit=1&offset={offset}").json() for offset in (0, 1))
    retried = http.post("/v1/failed/retry", json={"ids": [broken["id"], rejected["id"]]})
    assert retried.json() == {"queued": 1, "not_queued": [rejected["id"]]}
    assert metrics(http)["work", "waiting", "prepare"] == numbers["work", "waiting", "prepare"] + 1


def test_requests_are_counted_by_route_and_status_and_never_by_their_address(http):
    before = metrics(http)
    for path in ("/v1/documents/speech:secret", "/v1/documents/speech:secret-2", "/v1/search?q=secret", "/secret"):
        http.get(path)
    http.get("/v1/search?q=secret", headers={"Authorization": "Bearer wrong"})
    http.post("/mcp?kind=secret")
    after = metrics(http)
    counted = {key[1:]: after[key] - before.get(key, 0) for key in after if key[0] == "http_request_seconds_count"}
    assert {labels: count for labels, count in counted.items() if count} == {
        ("/metrics", "200"): 1,
        ("/v1/documents/{id}", "404"): 2,
        ("/v1/search", "200"): 1,
        ("/mcp", "400"): 1,
        ("other", "404"): 1,
        ("other", "401"): 1,
    }
    assert after["http_request_seconds_sum", "/v1/search", "200"] > 0
    assert "secret" not in str(after)


@pytest.mark.parametrize(("service", "code", "status"), [("monitor", 200, "degraded"), ("workers", 503, "down")])
def test_health_is_down_only_without_a_service_that_work_needs(http, store, service, code, status):
    store.execute("UPDATE heartbeats SET beat_at = beat_at - interval '1 day' WHERE service = %s", [service])
    health, live = http.get("/health"), http.get("/health/live")
    store.execute("UPDATE heartbeats SET beat_at = now() + interval '1 hour'")
    assert (health.status_code, health.json()["status"], live.status_code) == (code, status, 200)
    assert [name for name, found in health.json()["services"].items() if found["state"] != "up"] == [service]


def test_frozen_servers_get_an_answer_and_no_event_is_called_accepted(embedder):
    frozen = socket.create_server(("127.0.0.1", 0))
    address = f"127.0.0.1:{frozen.getsockname()[1]}"
    settings = {"database_url": f"postgresql://{address}/none", "kafka_bootstrap": address}
    with client_of(embedder, **settings) as http, frozen, ThreadPoolExecutor(4) as pool:
        sent, numbers = pool.submit(http.post, "/v1/events", json=speech()), pool.submit(metrics, http)
        health, live = pool.map(http.get, ["/health", "/health/live"])
    assert (sent.result().status_code, sent.result().headers["retry-after"]) == (503, "5")
    assert (health.status_code, live.status_code, health.json()["services"]["intake"]) == (
        503,
        503,
        {"state": "unknown"},
    )
    of_servers = {key: value for key, value in numbers.result().items() if not key[0].startswith("http_")}
    assert of_servers == {("service_up", "postgres"): 0, ("service_up", "kafka"): 0}


def test_lost_connections_are_replaced(http, store):
    assert http.get("/v1/alerts").status_code == 200
    ended = store.execute(
        "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity"
        " WHERE datname = current_database() AND pid <> pg_backend_pid()"
    )
    assert ended.rowcount
    assert http.get("/v1/alerts").status_code == 200


def test_no_request_gets_a_server_error_and_every_answer_is_as_described(http, subtests, monkeypatch):
    """Last, since its requests change the store."""
    monkeypatch.setattr("serving.uploads.hand_in", lambda *_: None)  # it would wait for an intake
    schema = schemathesis.openapi.from_dict(http.get("/openapi.json").json())
    wanted = [not_a_server_error, checks.status_code_conformance, checks.response_schema_conformance]
    wanted += [checks.content_type_conformance, checks.response_headers_conformance]
    unchecked = list(hypothesis.HealthCheck)
    quick = hypothesis.settings(max_examples=EXAMPLES, phases=["generate"], suppress_health_check=unchecked)
    for operation in (result.ok() for result in schema.get_all_operations()):
        modes = [operation.as_strategy(generation_mode=mode) for mode in schemathesis.GenerationMode]

        @quick
        @hypothesis.given(hypothesis.strategies.one_of(modes), hypothesis.strategies.booleans())
        def holds(case, of_what_exists):
            if of_what_exists:
                case.path_parameters = {name: EXISTING[name] for name in case.path_parameters or ()}
            if isinstance(case.query, dict) and "wait" in case.query:
                case.query |= {"timeout": 0} if case.method == "POST" else {"wait": 0}
            case.call_and_validate(base_url=str(http.base_url), checks=wanted)

        with subtests.test(operation.label):
            holds()
