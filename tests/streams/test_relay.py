"""The relay between a real Postgres and a real Kafka."""

import uuid

import pytest
from confluent_kafka import OFFSET_BEGINNING, Consumer, Producer, TopicPartition

from schemas.settings import Settings
from store.changes import read_changes, unrelayed
from streams import relay
from streams.kafka import PARTITIONS, Broker
from streams.notices import send_notices
from streams.producer import new_producer
from tests.eventually import eventually
from tests.in_process import services
from tests.store.test_changes import add
from tests.threads import until_stopped


@pytest.fixture
def settings(stack, database_url):
    client = services(stack)["kafka"]["client"]
    own = {"database_url": database_url, "topic_prefix": uuid.uuid4().hex}
    return Settings(kafka_bootstrap=client["bootstrap.servers"], kafka=client, **own)


def relaying(settings):
    return until_stopped(relay.relay, settings)


def test_changes_wait_for_a_topic_and_an_unconfirmed_batch_goes_again_as_http_gives_it(database, settings, monkeypatch):
    nowhere = Producer({"log_level": 0})  # it knows no broker
    producers = [nowhere, new_producer(settings)]
    monkeypatch.setattr(relay, "new_producer", lambda _: producers.pop(0))
    monkeypatch.setattr(relay, "send_notices", lambda p, *sent: send_notices(p, *sent[:2], 0 if p is nowhere else 30))
    for pause in ("ROUND_SECONDS", "RETRY_SECONDS", "NO_TOPIC_SECONDS"):
        monkeypatch.setattr(relay, pause, 0.02)
    add(database, *(f"speech:{n % 5}" for n in range(20)))
    database.execute("UPDATE change_feed SET no_topic_since = NULL")
    create_topics = Broker.create_topics
    monkeypatch.setattr(Broker, "create_topics", lambda *_: None)
    with relaying(settings):
        eventually(lambda: database.execute("SELECT no_topic_since FROM change_feed").fetchone()[0])
        monkeypatch.setattr(Broker, "create_topics", create_topics)
        eventually(lambda: not unrelayed(database))
        add(database, "speech:0")
        eventually(lambda: not unrelayed(database))

    consumer, heard = Consumer(settings.kafka | {"group.id": settings.topic_prefix}), []
    name = f"{settings.topic_prefix}.changes"
    consumer.assign([TopicPartition(name, number, OFFSET_BEGINNING) for number in range(PARTITIONS)])
    eventually(lambda: heard.extend(consumer.consume(21, 0.05)) or len(heard) >= 21)
    consumer.close()
    over_http = sorted(read_changes(database, "", (), 99).changes, key=lambda change: change.document_id)
    assert [(record.key().decode(), record.value().decode()) for record in sorted(heard, key=lambda r: r.key())] == [
        (change.document_id, change.model_dump_json()) for change in over_http
    ]
    assert not producers
