"""The whole way: the command or another producer, Kafka, intake, Ray and Postgres."""

import json
import re
import socket
import subprocess
import sys
import time
import uuid
from pathlib import Path

import psutil
import pytest
from confluent_kafka import OFFSET_END, Consumer, Producer, TopicPartition
from confluent_kafka.admin import AdminClient

from ops import doctor
from ops.ingest import Ingestion
from ops.stack.lifecycle import layout_of
from ops.stack.processes import members
from ops.waiting import wait_until_idle
from schemas.errors import KvarnError
from schemas.events import Event, Sourced
from schemas.settings import Settings
from store.database import connect
from tests.events import deletion, distinct_speeches, speech, write_lines
from tests.eventually import eventually


@pytest.fixture(scope="module")
def client(stack):
    return stack.json("status")["services"]["kafka"]["client"]


@pytest.fixture
def store(stack):
    with connect(stack.json("status")["services"]["postgres"]["address"]) as connection:
        yield connection


def one(store, query, *parameters):
    return store.execute(query, parameters or None).fetchone()[0]


def produce(client, topic, *values, headers=None, **config):
    reports = []
    producer = Producer(client | config)
    for value in values:
        raw = value if isinstance(value, bytes) else json.dumps(value).encode()
        producer.produce(topic, raw, partition=0, headers=headers, on_delivery=lambda error, _: reports.append(error))
    producer.flush(30)
    assert reports == [None] * len(values)


def intake_process(stack):
    """While it restarts it has no pid, and psutil would take that for the tests' own process."""
    return psutil.Process(eventually(lambda: stack.json("status")["services"]["intake"]["pid"]))


def settle(stack):
    status = stack.json("wait", "--timeout", 200)
    assert status["accepted"] == status["done"] + status["failed"]
    return status


def assert_stored_once(store, tag, count):
    for table in ("api.summaries", "outbox", "revisions"):
        query = f"SELECT array[count(*), count(DISTINCT document_id)] FROM {table} WHERE document_id LIKE %s"
        assert one(store, query, f"speech:{tag}-%") == [count, count], table


def blocked_by(store):
    query = "SELECT count(*) FROM pg_locks WHERE NOT granted AND pg_backend_pid() = ANY(pg_blocking_pids(pid))"
    return one(store, query)


def worker_process(stack):
    ray = members(layout_of(Settings(home=stack.home)), "ray")
    [worker] = [process for process in ray if process.cmdline()[0].startswith("ray::Worker")]
    return worker


def test_ingest_counts_its_own_work_and_a_repeat_calls_no_model(stack, tmp_path):
    _, events = distinct_speeches(60)
    path = write_lines(tmp_path / "speeches.jsonl", events)
    report = {"accepted": 60, "rejected": 0, "failed": 0, "embedded_passages": 60, "llm_calls": 0}
    assert stack.json("ingest", path, "--wait") == report
    assert stack.json("ingest", path, "--wait") == report | {"embedded_passages": 0}


def test_text_of_every_kind_is_searchable_until_deleted_or_erased(stack, tmp_path):
    word = "ord" + uuid.uuid4().hex
    events = [speech(word, f"Här står {word}.", kind=kind) for kind in ("speech", "motion", "article", "tender")]
    stack.run("ingest", write_lines(tmp_path / "new.jsonl", events), "--wait")
    assert len(stack.json("search", word, "--mode", "text")) == 4
    stack.run("ingest", write_lines(tmp_path / "gone.jsonl", [deletion(word)]), "--wait")
    stack.run("erase", f"motion:{word}", f"article:{word}")
    assert [hit["document_id"] for hit in stack.json("search", word, "--mode", "text")] == [f"tender:{word}"]
    assert stack.json("erase", f"motion:{word}", expect=1) == [{"id": f"motion:{word}", "reason": "not found"}]


def test_bad_lines_are_named_and_kept_and_the_rest_goes_on(stack, tmp_path):
    tag, events = distinct_speeches(2)
    path = write_lines(
        tmp_path / f"{tag}.jsonl", [events[0], {"kind": tag}, speech(tag, None, html="<p></p>"), events[1]]
    )
    done = stack.run("ingest", path, "--wait", "--json", expect=1)
    report = json.loads(done.stdout)
    assert (report["accepted"], report["rejected"], report["failed"]) == (3, 1, 1)
    assert path.name in done.stderr
    assert f"speech:{tag}:" in done.stderr
    document, line = [failure["id"] for failure in stack.json("failed") if tag in str(failure)]
    assert json.loads(stack.run("failed", "original", line).stdout) == {"kind": tag}
    assert [failure["id"] for failure in stack.json("failed", "retry", document)] == [document]
    stack.run("erase", document, line)
    assert tag not in str(stack.json("failed"))


def test_hostile_records_stop_no_partition(stack, client, store):
    tag, events = distinct_speeches(1)
    huge = speech(f"{tag}huge", "ord " * 12_500_000)
    before = settle(stack)
    bad = [b"\xff\xfe\x00", b"", b"[]", speech(f"{tag}empty", ""), huge]
    produce(client, "kvarn.speeches", *bad, **{"compression.type": "zstd", "message.max.bytes": 10**8})
    produce(client, "kvarn.speeches", *events, headers=[(b"\xff", b"\xff")])
    assert settle(stack)["failed"] == before["failed"] + len(bad)
    assert_stored_once(store, tag, 1)
    notices = Consumer(client | {"group.id": tag, "auto.offset.reset": "earliest"})
    notices.subscribe(["kvarn.rejected"])
    eventually(lambda: (notice := notices.poll(1)) and b"the limit is 16 MiB" in notice.value())
    notices.close()


def test_aborted_transaction_is_neither_stored_nor_waited_for(stack, client, store):
    tag, events = distinct_speeches(2)
    before = settle(stack)
    producer = Producer(client | {"transactional.id": tag})
    producer.init_transactions(60)
    for event, end in zip(events, (producer.commit_transaction, producer.abort_transaction), strict=True):
        producer.begin_transaction()
        producer.produce("kvarn.speeches", json.dumps(event), partition=0)
        producer.flush()
        end()
    eventually(lambda: settle(stack)["accepted"] == before["accepted"] + 1)
    assert_stored_once(store, tag, 1)


def test_intake_killed_in_mid_batch_loses_and_doubles_nothing(stack, client, store):
    tag, events = distinct_speeches(80)
    before = settle(stack)
    produce(client, "kvarn.backfill", *events[:20])
    settle(stack)
    intake = intake_process(stack)
    with store.transaction():
        store.execute("LOCK tallies")  # the batch is written, and stops just short of its commit
        produce(client, "kvarn.backfill", *events[20:])
        eventually(lambda: blocked_by(store))
        intake.kill()
    after = settle(stack)
    assert (after["accepted"], after["failed"]) == (before["accepted"] + 80, before["failed"])
    assert_stored_once(store, tag, 80)


def test_worker_killed_in_mid_batch_loses_and_doubles_nothing(stack, client, store):
    tag, events = distinct_speeches(40)
    before, worker = settle(stack), worker_process(stack)
    with store.transaction():
        store.execute("LOCK summaries")  # texts and passages are written, and the rest is not
        produce(client, "kvarn.backfill", *events)
        eventually(lambda: blocked_by(store))
        worker.kill()
    after = settle(stack)
    assert (after["done"], after["failed"]) == (before["done"] + 40, before["failed"])
    assert_stored_once(store, tag, 40)


def test_document_that_keeps_killing_its_process_fails_alone(stack, client, store):
    tag, events = distinct_speeches(6)
    fatal, before = f"speech:{tag}-2", settle(stack)
    store.execute(f"""
        CREATE FUNCTION stall() RETURNS trigger LANGUAGE plpgsql
        AS 'BEGIN PERFORM pg_advisory_xact_lock_shared(1); RETURN NEW; END';
        CREATE TRIGGER stall BEFORE INSERT ON texts FOR EACH ROW
        WHEN (NEW.document_id = '{fatal}') EXECUTE FUNCTION stall();
        SELECT pg_advisory_lock(1)""")
    try:
        produce(client, "kvarn.backfill", *events)
        state = "SELECT state = 'failed' FROM work WHERE document_id = %s"
        while eventually(lambda: blocked_by(store) or one(store, f"SELECT ({state})", fatal)) is not True:
            worker = worker_process(stack)
            worker.kill()
            eventually(lambda: not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE)  # noqa: B023
            store.execute("SELECT pg_advisory_unlock(1); SELECT pg_advisory_lock(1)")
    finally:
        store.execute("SELECT pg_advisory_unlock_all()")
        store.execute("DROP FUNCTION stall CASCADE")
    assert settle(stack)["failed"] == before["failed"] + 1
    assert "crashed" in stack.json("failed", "retry", fatal)[0]["reason"]
    settle(stack)
    assert_stored_once(store, tag, 6)


def test_replay_of_the_topics_changes_nothing(stack, client, store):
    tag, _ = distinct_speeches(0)
    edited, deleted = f"{tag}-edited", f"{tag}-deleted"
    produce(client, "kvarn.backfill", speech(edited, "Ett."), speech(deleted))
    time.sleep(0.01)
    produce(client, "kvarn.speeches", speech(edited, "Två."), deletion(deleted))
    before = settle(stack)
    changes = one(store, "SELECT count(*) FROM outbox")
    store.execute("DELETE FROM positions WHERE topic LIKE 'kvarn.backfill/%'")
    (intake := intake_process(stack)).terminate()
    intake.wait()
    assert settle(stack)["accepted"] > before["accepted"]
    assert one(store, "SELECT array_agg(text) FROM api.documents WHERE id LIKE %s", f"speech:{tag}%") == ["Två."]
    assert one(store, "SELECT count(*) FROM outbox") == changes


def test_events_that_expire_unread_are_a_failure(stack, client):
    _, events = distinct_speeches(3)
    settle(stack)
    intake = intake_process(stack)
    intake.suspend()
    produce(client, "kvarn.tenders", *events)
    admin = AdminClient(client)
    [deleted] = admin.delete_records([TopicPartition("kvarn.tenders", 0, OFFSET_END)]).values()
    end = deleted.result().low_watermark
    intake.kill()
    lost = f"kvarn.tenders, partition 0, offsets {end - 3} to {end - 1}"
    eventually(lambda: lost in [failure["origin"] for failure in stack.json("failed")])


def test_ingest_claims_no_delivery_when_kafka_is_unreachable(monkeypatch):
    monkeypatch.setattr("streams.kafka.Broker.__init__.__defaults__", (1,))
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        report = Ingestion(Settings(kafka_bootstrap=address), print, print).run([Sourced("a", Event(**speech()))], True)
    assert (report.accepted, report.succeeded) == (0, False)
    assert f"{address} is unreachable" in report.error


def test_wait_keeps_its_timeout_when_kafka_is_unreachable(database_url, monkeypatch):
    monkeypatch.setattr("streams.status.STATUS_PATIENCE_SECONDS", 0.5)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        settings = Settings(kafka_bootstrap=f"127.0.0.1:{closed.getsockname()[1]}", database_url=database_url)
        with pytest.raises(KvarnError, match="unreachable"):
            wait_until_idle(settings, 0.1, print, print)


def test_doctor_names_the_log_of_a_kafka_that_listens_but_does_not_answer(monkeypatch):
    monkeypatch.setattr("streams.kafka.Broker.__init__.__defaults__", (0.5,))
    with socket.create_server(("127.0.0.1", 0)) as silent:
        settings = Settings(kafka_bootstrap=f"127.0.0.1:{silent.getsockname()[1]}")
        with pytest.raises(KvarnError, match="kvarn logs kafka") as raised:
            doctor._service("kafka", "running", settings)
    assert "kvarn doctor" not in str(raised.value)


def test_producer_example_in_the_docs_works(stack):
    page = (Path(__file__).parents[2] / "docs" / "events.md").read_text("utf-8")
    [example] = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    path = {"PATH": str(Path(sys.executable).parent)}
    subprocess.run([sys.executable, "-c", example], env=stack.env() | path, cwd=stack.home.parent, check=True)
    settle(stack)
    assert stack.json("search", "ferry timetable", "--mode", "text")[0]["document_id"] == "article:harbour-news/1"
