"""The real faust app on real Kafka."""

import json
import subprocess
import sys
import uuid
from contextlib import contextmanager

import psutil
import pytest
from confluent_kafka import Producer

from schemas.settings import Settings
from store import monitor as store
from store.alerts import open_subjects
from store.heartbeats import heartbeats
from streams.kafka import INCOMING, Broker
from tests.conftest import Kvarn
from tests.events import speech
from tests.eventually import eventually

QUICK_SERVICE = """
from ops.service import run_service
from streams.monitor import service
service.LOOK_SECONDS = 0.1
run_service("monitor")
"""


@pytest.fixture(scope="module")
def client(stack):
    return stack.json("status")["services"]["kafka"]["client"]


@contextmanager
def monitor(folder, database_url, client, prefix):
    settings = {
        "KVARN_DATABASE_URL": database_url,
        "KVARN_KAFKA_BOOTSTRAP": client["bootstrap.servers"],
        "KVARN_KAFKA": json.dumps(client),
        "KVARN_TOPIC_PREFIX": prefix,
    }
    environment = Kvarn(folder / "home", settings).env()
    with subprocess.Popen([sys.executable, "-c", QUICK_SERVICE], env=environment, cwd=folder) as process:
        try:
            yield psutil.Process(process.pid)
        finally:
            process.terminate()
    assert process.returncode == 0


def test_monitor_outlasts_garbage_and_sees_a_loop_in_any_compression(client, database, database_url, tmp_path):
    prefix = uuid.uuid4().hex
    settings = Settings(kafka_bootstrap=client["bootstrap.servers"], kafka=client, topic_prefix=prefix)
    Broker(settings).create_topics(INCOMING)
    codecs = {"gzip", "lz4", "snappy", "zstd"}

    def produce(values, name="speeches", headers=None, codec="none"):
        producer = Producer(client | {"compression.type": codec, "message.max.bytes": 2**24})
        for value in values:
            producer.produce(f"{prefix}.{name}", value, partition=2, headers=headers)
        assert producer.flush(30) == 0

    def names():
        return {source.name for source in store.sources(database)}

    with monitor(tmp_path, database_url, client, prefix) as process:
        assert eventually(lambda: heartbeats(database).get("monitor")).problem is None
        huge = json.dumps(speech(text="ord " * 2**21, source="huge")).encode()
        produce([None, b"\xff\x00", b"[" * 10_000, huge], "backfill", codec="zstd")
        for codec in codecs:
            produce([json.dumps(speech(source=codec)).encode()] * 150, codec=codec)
        eventually(lambda: open_subjects(database, "duplicates") == codecs)
        eventually(lambda: names() == codecs | {"huge", f"{prefix}.backfill"})

        produce([b"{}"], headers=[(b"\xff", b"")])
        eventually(lambda: produce([json.dumps(speech(source="after")).encode()]) or "after" in names())
        assert not [link for link in process.net_connections() if link.status == psutil.CONN_LISTEN]
    assert {path.name for path in tmp_path.iterdir()} <= {"home"}


def test_monitor_that_cannot_log_in_says_so_and_keeps_running(client, database, database_url, tmp_path):
    with monitor(tmp_path, database_url, client | {"sasl.password": "wrong"}, "kvarn"):
        assert "cannot read the topics" in eventually(lambda: heartbeats(database).get("monitor")).problem
