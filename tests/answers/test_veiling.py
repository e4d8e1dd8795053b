"""What an answer sends to an embeddings endpoint. All people and figures are invented."""

import asyncio
import json
import threading
import zlib
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest

from answers.asking import ask
from benchmarks.conversations import CUSTOMERS, stage
from jobs.embedding.embedder import Embedder
from jobs.privacy.labels import LABEL
from schemas.access import OWNER
from schemas.settings import Settings
from tests.scripted import calling, material

NAME, PHONE = next(iter(CUSTOMERS)), "070-174 06 05"
QUESTION = f"Vad sägs om järnvägen och {NAME}, {PHONE}?"


class Embeddings(BaseHTTPRequestHandler):
    def do_POST(self):
        texts = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["input"]
        self.server.texts += texts
        vectors = [np.random.default_rng(zlib.crc32(text.encode())).normal(size=16).tolist() for text in texts]
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"data": [{"index": n, "embedding": v} for n, v in enumerate(vectors)]}).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def endpoint():
    with ThreadingHTTPServer(("127.0.0.1", 0), Embeddings) as server:
        server.texts = []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_endpoint_gets_labels_from_the_search_the_support_check_and_the_built_answer(endpoint, database_url, tmp_path):
    settings = Settings(embedding_url=f"http://127.0.0.1:{endpoint.server_port}/v1", embedding_model="invented")
    embedder = Embedder(settings.embedding, settings.cache, 1)
    embedder.expect(replace(embedder.recipe, dimensions=16))

    def sent(resources):
        endpoint.texts.clear()
        asyncio.run(ask(resources, OWNER, QUESTION))
        assert not [text for text in endpoint.texts if NAME.split()[-1] in text or PHONE in text]
        return [text for text in endpoint.texts if LABEL.search(text)]

    def search_and_write(request):
        label = LABEL.search(material(request))[0]
        if len(request["messages"]) == 2:
            return calling(("semantic_search", {"query": f"sökord {label}"}))
        return f"The tracks and the trains must be repaired very soon, for the sake of {label} [1]."

    with stage(database_url, tmp_path, embedder) as (resources, server):
        server.script = search_and_write
        assert {"sökord", "tracks"} <= set(" ".join(sent(resources)).split())
        no_model = resources.settings.replacing({"llm_url": None, "llm_model": None})
        assert any("järnvägen" in text for text in sent(replace(resources, settings=no_model)))
        (tmp_path / "broken.toml").write_text("title =")
        assert (sent(resources), endpoint.texts) == ([], [])
