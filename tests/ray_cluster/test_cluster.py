"""The driver on a real cluster of several nodes, with a scripted model server."""

import asyncio
import json
import os
import shlex
import sys
import threading
import uuid
from contextlib import contextmanager, suppress
from pathlib import Path
from zipfile import ZipFile

import psutil
import pytest

from answers.news.explain import explain
from ray_cluster.vllm_launch import VERSION
from schemas.ledger import PREPARE
from schemas.settings import Settings
from store import ledger
from store.database import connect
from store.heartbeats import heartbeats, service_problems
from store.tallies import counts
from tests.cluster import own_cluster
from tests.conftest import Kvarn
from tests.events import distinct_speeches, write_lines
from tests.eventually import eventually
from tests.ops.stack.observe import living
from tests.scripted import MODEL, ScriptedServer, truthful

DRIVER = """
from ops.service import run_service
from ray_cluster import crews
crews.IDLE_SECONDS = 3
run_service("workers")
"""
TENANT = """
import os, ray, time
ray.init(os.environ["KVARN_RAY_ADDRESS"])
ray.get((group := ray.util.placement_group([{"CPU": 1}])).ready())
print("holding", flush=True)
time.sleep(600)
"""
KEY = "a-key-that-no-log-may-have"


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """Someone else holds one of the head's two processors throughout."""
    log = tmp_path_factory.mktemp("tenant") / "log"
    with own_cluster(cpus=2) as cluster, cluster.driving(TENANT, log):
        eventually(lambda: "holding" in log.read_text())
        yield cluster


def says(database, words):
    return any(words in problem for problem in service_problems(database))


def holders(database):
    return dict(database.execute("SELECT step, count(DISTINCT worker) FROM work WHERE state = 'running' GROUP BY 1"))


def written(database):
    return database.execute("SELECT count(*) FROM api.summaries WHERE method = %s", [MODEL]).fetchone()[0]


def files_with(secret, *folders):
    files = [file for folder in folders for file in folder.rglob("*") if file.is_file()]
    assert files
    return [file for file in files if secret.encode() in file.read_bytes()]


def test_nodes_follow_the_backlog_and_killing_one_loses_nothing(
    cluster, database, database_url, send, publish, tmp_path
):
    replying = threading.Event()

    async def held(request):
        while not replying.is_set():
            await asyncio.sleep(0.05)
        return truthful(request)

    @contextmanager
    def backlog():
        """Of both steps. Nothing is finished until it ends."""
        replying.clear()
        publish(distinct_speeches(20)[1], model_follows=True)
        eventually(lambda: not ledger.backlog(database, PREPARE, 1))  # a worker may have taken some
        with connect(database_url) as blocker, blocker.transaction():
            blocker.execute("SET LOCAL idle_in_transaction_session_timeout = 0; LOCK summaries IN SHARE MODE")
            send(*(event | {"note": "x" * 9000} for event in distinct_speeches(20)[1]))  # a batch each
            yield
        replying.set()

    own_model = tmp_path / "cache" / "models" / Settings().embedding_model.replace("/", "--")
    own_model.mkdir(parents=True)
    with ScriptedServer(held) as server:
        models = json.dumps({"only": {"name": MODEL, "urls": [server.url], "slots": 4}})
        settings = {"KVARN_DATABASE_URL": database_url, "KVARN_MODELS": models, "KVARN_EMBEDDING_PRECISION": "float"}
        try:
            with cluster.driving(DRIVER, tmp_path / "log", **settings):
                with backlog():
                    cluster.add("second", cpus=1, KVARN_CACHE=str(tmp_path / "cache"))
                    eventually(lambda: says(database, "could not start on 127.0.0.1: SetupError: embedding_model"))
                    own_model.rmdir()
                    own_model.symlink_to(Settings().cache / "models" / own_model.name)
                    eventually(lambda: holders(database) == {"prepare": 2, "summarise": 2})
                    eventually(lambda: not says(database, "could not start"))
                eventually(lambda: written(database) == 40)
                eventually(lambda: len(cluster.titled("ray::Worker")) == len(cluster.titled("ray::Caller")) == 1)

                with backlog():
                    eventually(lambda: holders(database) == {"prepare": 2, "summarise": 2})
                    cluster.kill("second")
                eventually(lambda: written(database) == 80)
        finally:
            cluster.kill("second")
    assert (counts(database).accepted, counts(database).done) == (80, 80)
    assert database.execute("SELECT count(*) FROM api.passages").fetchone() == (80,)


def offer_stand_in(folder):
    """As a wheel named vllm. Returns the variables with which pip finds it, and nothing else."""
    command = shlex.join([sys.executable, "-m", "tests.ray_cluster.stand_in"])
    script = f'#!/bin/sh\nPYTHONPATH={shlex.quote(str(Path(__file__).parents[2]))} exec {command} "$@"\n'
    (folder / "vllm").write_text(script)
    (folder / "vllm").chmod(0o755)
    with ZipFile(folder / f"vllm-{VERSION}-py3-none-any.whl", "w") as wheel:
        wheel.write(folder / "vllm", f"vllm-{VERSION}.data/scripts/vllm")
        wheel.writestr(f"vllm-{VERSION}.dist-info/METADATA", f"Metadata-Version: 2.1\nName: vllm\nVersion: {VERSION}")
        wheel.writestr(f"vllm-{VERSION}.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true")
        wheel.writestr(f"vllm-{VERSION}.dist-info/RECORD", "")
    return {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(folder), "STAND_IN": str(folder)}


def test_vllm_is_installed_started_restarted_and_never_orphaned(cluster, database, database_url, publish, tmp_path):
    (folder := tmp_path / "stand-in").mkdir()
    (logs := tmp_path / "logs").mkdir()
    for name in ("broken", "loading"):
        (folder / name).touch()

    def starts():
        return [json.loads(line) for line in (folder / "starts").read_text().splitlines()]

    def survivors(starts):
        found = []
        for pid in (pid for start in starts for pid in start["pids"]):
            with suppress(psutil.NoSuchProcess):
                found.append(psutil.Process(pid))
        return living(found)

    def summarise_one_more():
        before = written(database)
        publish(distinct_speeches(1)[1], model_follows=True)
        eventually(lambda: written(database) == before + 1)

    publish()
    models = json.dumps({"only": {"name": MODEL, "vllm": {"gpus": 2, "quantization": "fp8"}}})
    try:
        with cluster.driving(DRIVER, logs / "driver", KVARN_DATABASE_URL=database_url, KVARN_MODELS=models):
            eventually(lambda: says(database, "no node of the Ray cluster has 2 GPUs"))
            cluster.add("cards", cpus=0, gpus=3, KVARN_CACHE=str(tmp_path / "cache"), **offer_stand_in(folder))
            eventually(lambda: says(database, "OutOfMemoryError: CUDA out of memory"))
            (folder / "broken").unlink()
            eventually(lambda: says(database, "is still loading (Loading weights)"))
            assert eventually(lambda: heartbeats(database).get("workers")).problem is None
            (folder / "loading").unlink()
            summarise_one_more()
            eventually(lambda: not says(database, "vllm:"))
            publish([{"kind": "article", "source_id": "1", "language": "sv", "text": "Det snöar i Kiruna."}])
            # If a worker has taken the article, it gets a summary too, which must not count as the next speech's.
            eventually(lambda: counts(database).done == counts(database).accepted)
            outside_ray = Settings(models=json.loads(models))
            eventually(lambda: explain(database, outside_ray, "Kiruna").method == MODEL)

            before = starts()
            cluster.titled("ray::Replica")[0].kill()
            eventually(lambda: not survivors(before))
            summarise_one_more()

            cluster.titled("raylet", "cards")[0].kill()
            eventually(lambda: not survivors(starts()))
    finally:
        cluster.kill("cards")
    arguments, environment = starts()[-1]["arguments"], starts()[-1]["environment"]
    assert {"--enable-prefix-caching", "--tensor-parallel-size=2", "--quantization=fp8", "--host=127.0.0.1"} < {
        *arguments
    }
    assert (len(environment["CUDA_VISIBLE_DEVICES"].split(",")), environment["VLLM_NO_USAGE_STATS"]) == (2, "1")
    assert "RAY_AUTH_TOKEN_PATH" not in environment
    assert "The key is [key]" in (logs / "driver").read_text()
    assert environment["VLLM_API_KEY"] not in str(arguments)
    assert not files_with(environment["VLLM_API_KEY"], logs, cluster.folder)


def test_ingest_waits_for_the_models_summaries(cluster, stack, database_url, tmp_path):
    kafka, name = stack.json("status")["services"]["kafka"], uuid.uuid4().hex
    server = ScriptedServer(key=KEY)
    settings = {
        "KVARN_CONFIG": os.devnull,
        "KVARN_DATABASE_URL": database_url,
        "KVARN_KAFKA_BOOTSTRAP": kafka["address"],
        "KVARN_KAFKA": json.dumps(kafka["client"]),
        "KVARN_TOPIC_PREFIX": name,
        "KVARN_CONSUMER_GROUP": name,
        "KVARN_LLM_URL": server.url,
        "KVARN_LLM_MODEL": MODEL,
        "KVARN_LLM_API_KEY": KEY,
    }
    kvarn = Kvarn(tmp_path / "home", cluster.variables | settings)
    path = write_lines(tmp_path / "first.jsonl", distinct_speeches(5)[1])
    tag, later = distinct_speeches(1)
    try:
        with server:
            for wrong, words in ({"KVARN_LLM_API_KEY": "x"}, "llm_api_key"), ({"KVARN_LLM_MODEL": "x"}, "no model x"):
                assert words in Kvarn(kvarn.home, kvarn.environment | wrong).json("up", expect=1)["error"]
            assert kvarn.json("ingest", path, "--wait")["llm_calls"] == 5
            asked = len(server.requests)
            assert (kvarn.json("ingest", path, "--wait")["llm_calls"], len(server.requests)) == (0, asked)
        kvarn.run("ingest", write_lines(tmp_path / "later.jsonl", later))
        with connect(database_url) as connection:
            eventually(lambda: says(connection, "summariser:"))
        status = kvarn.run("status", expect=None)
        assert f"{server.url} is unreachable" in status.stdout + status.stderr
        assert kvarn.json("search", tag)[0]["document_id"] == f"speech:{tag}-0"
    finally:
        kvarn.run("down")
    assert not files_with(KEY, kvarn.home / "logs", cluster.folder)
