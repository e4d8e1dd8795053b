import json
import uuid

import pytest
from confluent_kafka import Producer, TopicPartition
from confluent_kafka.admin import AdminClient

from ops.quality import run
from schemas.errors import UnavailableError
from schemas.ledger import Priority
from store.failures import discard_rejections
from streams.intake import Intake
from streams.kafka import Broker
from tests.events import speech
from tests.eventually import eventually
from tests.in_process import InProcess, services
from tests.threads import until_stopped


@pytest.fixture
def client(stack):
    return services(stack)["kafka"]["client"]


@pytest.fixture
def own_topics(settings, client):
    name = uuid.uuid4().hex
    own = {
        "kafka": client,
        "kafka_bootstrap": client["bootstrap.servers"],
        "topic_prefix": name,
        "consumer_group": name,
    }
    Broker(settings := settings.replacing(own)).create_topics()
    return settings


def intake(settings):
    return until_stopped(Intake(settings, ["speeches"], Priority.LIVE).run)


def test_markers_are_no_alarm_and_events_that_expire_unread_are(own_topics, client, database, failures):
    topic, producer = f"{own_topics.topic_prefix}.speeches", Producer(client | {"transactional.id": uuid.uuid4().hex})
    producer.init_transactions(30)

    def transact(ids, end):
        producer.begin_transaction()
        for id in ids:
            producer.produce(topic, json.dumps(speech(id)), partition=0)
        producer.flush(30)
        end(30)

    def read_to(offset):
        with intake(own_topics):
            eventually(lambda: database.execute("SELECT FROM positions WHERE next_offset = %s", [offset]).rowcount)

    def found():
        return failures("kafka", "ledger", "tables", settings=own_topics)

    transact("12", producer.abort_transaction)
    transact("345", producer.commit_transaction)
    read_to(7)
    assert database.execute("SELECT sum(records), sum(skipped) FROM positions").fetchone() == (3, 4)
    transact("67", producer.commit_transaction)
    assert found() == {}

    admin = AdminClient(client)
    [deleted] = admin.delete_records([TopicPartition(topic, 0, 9)]).values()
    deleted.result(30)
    while_down = found()
    assert f"“{topic}, partition 0, offsets 7 to 8” (by 2)" in while_down["kafka.expired"]
    read_to(10)
    assert found() == while_down
    discard_rejections(database)
    assert found() == {}

    database.execute("UPDATE positions SET next_offset = 20 WHERE next_offset = 10")
    assert set(found()) == {"kafka.ahead", "ledger.offsets"}
    database.execute("UPDATE positions SET topic = topic || ' of another Kafka'")
    assert failures("kafka", settings=own_topics) == {}


def test_the_command_fails_without_kafka_and_still_checks_the_rest(settings, monkeypatch, tmp_path):
    def no_stack():
        raise UnavailableError("Kafka is unreachable")

    monkeypatch.setattr("ops.cli.check.running_stack", no_stack)
    monkeypatch.setattr("ops.quality.offsets.PATIENCE_SECONDS", 0.1)
    monkeypatch.setattr(run, "SUITES", ["kafka", "views"])
    kvarn = InProcess(tmp_path / "home", {"KVARN_DATABASE_URL": settings.database_url})
    report = kvarn.json("check", expect=1)
    assert (report["success"], [failure["check_name"] for failure in report["failed"]]) == (False, ["kafka"])
    assert "unreachable" in report["failed"][0]["message"]
    assert [result["check_name"] for result in report["results"]] == ["kafka", "views.missing"]
    monkeypatch.setattr(run, "SUITES", ["views"])
    assert "checks passed. Report: " in kvarn.run("check").stdout
    kvarn.run("check", "--accept", "everything", expect=2)
