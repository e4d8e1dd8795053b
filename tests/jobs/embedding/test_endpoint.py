import json
import threading
import uuid
from contextlib import suppress
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from answers.search import search
from jobs.embedding.batching import unit
from jobs.embedding.download import fetch_model
from jobs.embedding.embedder import Embedder
from jobs.embedding.embedders import Embedders
from jobs.embedding.served import inspect_served
from jobs.passages import split
from jobs.preparation import Prepare
from jobs.sentences import find_sentences
from ray_cluster.preparing import prepare_batch
from ray_cluster.runner import Runner
from schemas.errors import BadInputError, SetupError, UnavailableError
from schemas.ledger import PREPARE, Counts
from schemas.search import Search
from schemas.settings import Settings
from store.heartbeats import heartbeats
from store.tallies import counts
from store.vectors import use_embedding
from tests.events import speech
from tests.eventually import eventually
from tests.threads import in_thread

KEY, CACHE = "invented-key-0123456789", Settings().cache


class Embeddings(BaseHTTPRequestHandler):
    """Serves `server.embed` last text first. `server.mishap` may change the rows, or give a status in their place."""

    def do_POST(self):
        server, request = self.server, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.headers["Authorization"] != f"Bearer {KEY}":
            return self.answer(401, {"error": {"message": f"Wrong key: {self.headers['Authorization']}"}})
        if request["model"] not in server.names:
            return self.answer(404, {"error": {"message": "No such model."}})
        server.texts += (texts := request["input"])
        rows = [{"index": n, "embedding": (3 * server.embed(text)).tolist()} for n, text in enumerate(texts)]
        rows = server.mishap(rows[::-1], texts)
        return (
            self.answer(rows, {"error": {"message": "No."}})
            if isinstance(rows, int)
            else self.answer(200, {"data": rows})
        )

    def do_GET(self):
        self.answer(200, {"data": [{"id": "served", "owned_by": self.server.owner}]})

    def answer(self, status, body):
        with suppress(ConnectionError):
            self.send_response(status)
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server(embedder, monkeypatch):
    monkeypatch.setattr("jobs.embedding.endpoint.PATIENCE_SECONDS", 0)
    with ThreadingHTTPServer(("127.0.0.1", 0), Embeddings) as server:
        server.embed, server.mishap = embedder.embed_query, lambda rows, _: rows
        server.names, server.owner, server.texts = ["served"], "vllm", []
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture
def settings(server):
    url = f"http://127.0.0.1:{server.server_port}/v1/embeddings"
    return Settings(embedding_model="served", embedding_url=url, embedding_api_key=KEY, embedding_passage_tokens=128)


@pytest.fixture
def choice(settings):
    return settings.embedding


def embed(served, texts):
    return served.embed([served.tokenizer.encode(text) for text in texts])


def test_requests_are_in_flight_together_and_each_text_gets_its_own_vector(server, choice, embedder):
    both = threading.Barrier(2, timeout=20)
    server.mishap = lambda rows, _: (both.wait(), rows)[1]
    texts = [f"Tåg {n}" for n in range(40)]
    vectors = embed(Embedder(replace(choice, dimensions=64), CACHE, 1), texts)
    assert vectors == pytest.approx(unit(embed(embedder, texts)[:, :64]), abs=1e-3)


@pytest.mark.parametrize("named", [False, True], ids=["by bytes", "by its tokenizer"])
def test_passages_fit_the_window_with_their_prefix_and_arrive_whole(server, choice, embedder, named):
    tokenizer = str(fetch_model(Settings().embedding, CACHE)) if named else None
    served = Embedder(replace(choice, tokenizer=tokenizer, passage_prefix="passage: "), CACHE, 1)
    text = "Tågen står stilla när det snöar – 12 m² 🙂. " * 20 + "円安が進み、物価も上がった。" * 20
    passages = split(text, find_sentences(text), served.tokenizer)
    served.embed([passage.token_ids for passage in passages])
    assert sorted(server.texts) == sorted(f"passage: {passage.span.of(text)}" for passage in passages)
    longest = max(len(embedder.tokenizer.encode(sent)) for sent in server.texts)
    assert (80 if named else 0) < longest <= embedder.tokenizer.window


@pytest.mark.parametrize(
    ("mishap", "cause"),
    [
        (lambda rows: rows[1:], "one vector for each"),
        (lambda rows: [row | {"index": 1} for row in rows], "one vector for each"),
        (lambda rows: [row | {"embedding": row["embedding"][:9]} for row in rows], "9 numbers"),
        (lambda rows: [row | {"embedding": [float("nan")] * 384} for row in rows], "not finite"),
        (lambda rows: [row | {"embedding": [0] * 384} for row in rows], "zeros"),
        (lambda rows: "hello", "something else"),
        (lambda rows: 429, "429"),
        (lambda rows: 500, "500"),
    ],
)
def test_a_wrong_answer_makes_work_wait(server, choice, mishap, cause):
    served = Embedder(choice, CACHE, 1)
    served.expect(replace(served.recipe, dimensions=384))
    server.mishap = lambda rows, _: mishap(rows)
    with pytest.raises(UnavailableError, match=f"embedding_url.*{cause}"):
        embed(served, ["ja", "nej"])
    assert cause in served.problem


def test_a_text_that_a_healthy_server_refuses_is_at_fault(server, choice):
    server.mishap = lambda rows, texts: 400 if "nej" in texts else rows
    with pytest.raises(BadInputError, match="takes other texts"):
        embed(Embedder(choice, CACHE, 1), ["ja", "nej"])


@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        ({"api_key": "another-key-0123456789"}, "embedding_api_key is wrong"),
        ({"api_key": None}, "embedding_api_key is missing"),
        ({"model": "other"}, "embedding_model: asked for other"),
        ({"dimensions": 500}, "embedding_dimensions"),
    ],
)
def test_a_wrong_setting_is_named_at_the_start_and_no_key_is(choice, wrong, message):
    with pytest.raises(SetupError, match=message) as caught:
        inspect_served(replace(choice, **wrong), CACHE, None)
    assert "0123456789" not in f"{caught.value}{choice}"


def test_a_wrong_name_is_found_where_the_server_answers_to_any(server, choice):
    server.names, server.owner = ["other"], "llamacpp"
    with pytest.raises(SetupError, match="no model other"):
        inspect_served(replace(choice, model="other"), CACHE, None)


def test_a_server_that_cuts_or_refuses_a_full_passage_is_found_at_the_start(server, choice, embedder):
    server.embed = lambda text: embedder.embed_query(text[:100])
    with pytest.raises(SetupError, match=r"embedding_passage_tokens.*does not read its end"):
        inspect_served(choice, CACHE, None)
    server.mishap = lambda rows, texts: 413 if len(texts[0]) > 100 else rows
    with pytest.raises(SetupError, match=r"embedding_passage_tokens.*413"):
        inspect_served(choice, CACHE, None)


def test_a_start_needs_the_endpoint_only_until_the_store_knows_its_dimensions(server, choice):
    stored, outage = inspect_served(choice, CACHE, None)
    assert (stored.dimensions, outage) == (384, None)
    with pytest.raises(SetupError, match="now gives 384"):
        inspect_served(choice, CACHE, replace(stored, dimensions=768))
    server.mishap = lambda *_: 503
    recipe, outage = inspect_served(choice, CACHE, stored)
    assert (recipe, "503" in outage) == (stored, True)
    with pytest.raises(UnavailableError, match="Start it first"):
        inspect_served(choice, CACHE, None)


def test_through_an_outage_work_waits_with_a_reason_and_text_search_works(
    server, settings, database, database_url, send
):
    def found(mode):
        return [hit.document_id for hit in search(database, Embedders(settings, 1), Search(q="skolan", mode=mode))]

    use_embedding(database, inspect_served(settings.embedding, CACHE, None)[0])
    served = Embedder(settings.embedding, CACHE, 1)
    step = Prepare(served)
    runner = Runner(
        database_url,
        uuid.uuid4(),
        {PREPARE: lambda store, work: prepare_batch(store, step, work)},
        lambda: served.problem,
    )
    send({"kind": "speech", "source_id": "1", "text": "Skolan behöver pengar."})
    with in_thread(runner.run, runner.stop):
        eventually(lambda: counts(database) == Counts(1, 1, 0, 0, 0))
        healthy, server.mishap = server.mishap, lambda *_: 503
        send(speech("2"))
        eventually(lambda: PREPARE in heartbeats(database))
        assert "embedding_url" in heartbeats(database)[PREPARE].problem
        assert heartbeats(database)["workers"].problem is None
        assert database.execute("SELECT count(*) FROM work WHERE attempts > 0 OR suspect").fetchone() == (0,)
        assert found("text") == found("hybrid") == ["speech:1"]
        with pytest.raises(UnavailableError, match="text mode"):
            found("semantic")
        server.mishap = healthy
        eventually(lambda: counts(database) == Counts(2, 2, 0, 0, 0))
        assert found("semantic")[0] == "speech:1"
    assert served.problem is None
