import json
import uuid
from contextlib import contextmanager

import pytest

from ops.backup import taking
from schemas.errors import SetupError
from schemas.ledger import Priority
from schemas.settings import Settings
from store.database import connect
from streams.intake import Intake
from streams.kafka import INCOMING, Broker, topic
from streams.producer import new_producer
from tests.conftest import Kvarn
from tests.events import speech
from tests.eventually import eventually
from tests.in_process import InProcess, services
from tests.threads import until_stopped


class Topics:
    """Topics of a test's own, on the shared stack's Kafka."""

    def __init__(self, stack):
        client, name = services(stack)["kafka"]["client"], uuid.uuid4().hex
        own = {"kafka_bootstrap": client.pop("bootstrap.servers"), "topic_prefix": name, "consumer_group": name}
        self.settings = Settings(**own, kafka=client)
        self.variables = {f"KVARN_{key.upper()}": own[key] for key in own} | {"KVARN_KAFKA": json.dumps(client)}
        Broker(self.settings).create_topics()

    def send(self, event):
        producer = new_producer(self.settings)
        producer.produce(topic(self.settings, "speeches"), json.dumps(event))
        producer.flush()

    @contextmanager
    def read_into(self, url):
        intake = Intake(self.settings.replacing({"database_url": url}), INCOMING, Priority.LIVE)
        with until_stopped(intake.run):
            eventually(lambda: intake.assigned)
            yield


@pytest.fixture
def topics(stack):
    return Topics(stack)


def test_unread_events_are_told_of_and_read_from_the_same_kafka_after_a_restore(
    topics, database_url, new_database, kvarn_on, tmp_path, monkeypatch
):
    source, copy_url = kvarn_on(database_url, **topics.variables), new_database()
    topics.send(speech("before"))
    with monkeypatch.context() as impatient:
        impatient.setattr(taking, "INTAKE_PATIENCE_SECONDS", 0.1)
        assert "not in the backup: 1." in source.run("backup", tmp_path / "early").stderr
    with topics.read_into(database_url):
        assert source.json("backup", tmp_path / "backup")["unread_events"] == 0
        topics.send(speech("after"))
        restored = kvarn_on(copy_url, **topics.variables).json("restore", tmp_path / "backup")
    assert "Another Kvarn reads Kafka" in restored["notes"][0]

    with topics.read_into(copy_url), connect(copy_url) as copy:
        eventually(lambda: copy.execute("SELECT FROM documents WHERE id = 'speech:after'").rowcount)
        assert copy.execute("SELECT sum(accepted) FROM tallies").fetchone() == (2,)


def test_backup_is_restored_in_a_new_home_that_searches_takes_events_and_passes_check(
    topics, database, database_url, publish, kvarn_on, tmp_path
):
    topics.send(speech("1", "Skolan behöver fler lärare."))
    with topics.read_into(database_url):
        eventually(lambda: database.execute("TABLE work").rowcount)
    publish()
    kvarn_on(database_url, **topics.variables).run("backup", file := tmp_path / "backup")
    (tmp_path / "new.jsonl").write_text(json.dumps(speech("2", "Järnvägen måste lagas.")))
    kvarn = Kvarn(tmp_path / "new home", {})
    quick = InProcess(kvarn.home, {})
    try:
        assert kvarn.json("restore", file)["check"]["success"]
        assert quick.json("sql", "SELECT id FROM api.documents") == [{"id": "speech:1"}]
        assert quick.json("search", "undervisning", "--mode", "semantic")[0]["document_id"] == "speech:1"
        assert quick.json("ingest", tmp_path / "new.jsonl", "--wait")["embedded_passages"] == 1
        with pytest.raises(SetupError, match="holds a store already"):
            quick.run("restore", file)
        assert quick.json("backup", tmp_path)["tables"]["kvarn.documents"]["rows"] == 2
    finally:
        kvarn.run("down")
