import uuid
from contextlib import closing

import pytest
from confluent_kafka import OFFSET_BEGINNING, Consumer, TopicPartition

from ops import riksdag
from schemas.kinds import Kind
from schemas.ledger import Place, Record
from schemas.settings import Settings
from store.arrivals import accept
from streams.kafka import Broker, client_config
from streams.producer import new_producer
from streams.riksdag.years import parse_year
from tests.in_process import services
from tests.riksdag_replay import serving


class Topics:
    """Topics of their own on the stack's Kafka, which its intake does not read."""

    def __init__(self, client):
        self.values = {"kafka_bootstrap": client.pop("bootstrap.servers"), "kafka": client}
        self.values["topic_prefix"] = f"riksdag-{uuid.uuid4().hex}"
        settings = Settings(**self.values)
        self._broker, self._read = Broker(settings), 0
        self._broker.create_topics()
        self._partitions = list(self._broker.partitions())
        self.producer = new_producer(settings)
        self._consumer = Consumer(client_config(settings) | {"group.id": "riksdag", "fetch.wait.max.ms": 10})
        self._consumer.assign([TopicPartition(*partition, OFFSET_BEGINNING) for partition in self._partitions])

    def unread(self):
        count = sum(map(len, self._broker.offsets_held(self._partitions).values())) - self._read
        self._read += count
        return self._consumer.consume(count, 60) if count else []

    def close(self):
        self._consumer.close()


@pytest.fixture(scope="session")
def topics(stack):
    with closing(Topics(services(stack)["kafka"]["client"])) as topics:
        yield topics


@pytest.fixture
def server():
    with serving() as server:
        yield server


class Collection:
    """The commands' functions. What they send is then taken into the store, as intake does it."""

    def __init__(self, settings, topics, database):
        self.settings, self._topics, self.database = settings, topics, database
        self.told, self.topics_used = [], set()

    def backfill(self, *years, kinds=(Kind.SPEECH,), **settings):
        years = set(map(parse_year, years)) or None
        return self._run(riksdag.backfill, settings, kinds, years, False)

    def follow(self, since=None, go_on=False, **settings):
        return self._run(riksdag.follow, settings, since, go_on)

    def take_in(self):
        messages = self._topics.unread()
        self.topics_used |= {message.topic().rpartition(".")[2] for message in messages}
        records = [Record("test", None, m.value(), Place(m.timestamp()[1], m.offset())) for m in messages]
        assert accept(self.database, records) == []

    def revisions(self):
        return dict(self.database.execute("SELECT split_part(id, ':', 2), revision FROM documents").fetchall())

    def newest(self, name):
        query = "SELECT original FROM revisions WHERE split_part(document_id, ':', 2) = %s ORDER BY revision DESC"
        return self.database.execute(query, [name]).fetchone()[0].decode()

    def _run(self, command, settings, *arguments):
        report = command(self.settings.replacing(settings), *arguments, self.told.append, lambda line: None)
        self.take_in()
        return report


@pytest.fixture
def kvarn(server, topics, database, database_url, tmp_path, monkeypatch):
    """The runs share one producer, since each new one takes half a second to get its id."""

    def producer(settings):
        return topics.producer if settings.kafka == topics.values["kafka"] else new_producer(settings)

    monkeypatch.setattr("streams.producer.new_producer", producer)
    own = {"home": tmp_path, "database_url": database_url, "riksdag_url": server.url, "riksdag_rate": 5000}
    topics.unread()
    return Collection(Settings(**topics.values, **own), topics, database)


@pytest.fixture
def unconfirmed(topics, monkeypatch):
    """The settings of topics that go away after they have been checked."""
    monkeypatch.setattr("streams.delivery.check_kafka", lambda settings: None)
    return {"topic_prefix": "missing", "kafka": topics.values["kafka"] | {"topic.metadata.propagation.max.ms": 0}}
