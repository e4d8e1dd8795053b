"""Carries the change feed to Kafka: read a batch, send it, wait until all of it is confirmed, note how far it reached.

After a crash or a failure before the last step, the whole batch goes again with the same numbers.
"""

import logging
import threading

from confluent_kafka import KafkaError

from schemas.errors import SetupError, UnavailableError
from schemas.settings import Settings
from store.changes import AT_ONCE, note_no_topic, note_relayed, number_all, unrelayed
from store.database import Connection, connect
from streams.kafka import CHANGES, PATIENCE_SECONDS, Broker, topic
from streams.notices import send_notices
from streams.producer import new_producer

log = logging.getLogger(__name__)

ROUND_SECONDS, RETRY_SECONDS, NO_TOPIC_SECONDS = 0.2, 1.0, 60.0


def relay(settings: Settings, stop: threading.Event) -> None:
    """Outlasts Kafka or Postgres being away, and a Kafka that has no topic for it."""
    while not stop.is_set():
        try:
            with connect(settings.database_url) as connection:
                if _has_topic(settings):
                    _carry(settings, connection, stop)
                if not stop.is_set():
                    note_no_topic(connection)
                    number_all(connection)
            stop.wait(NO_TOPIC_SECONDS)
        except UnavailableError as error:
            log.warning("Changes wait for the relay. %s", error)
            stop.wait(RETRY_SECONDS)


def _has_topic(settings: Settings) -> bool:
    broker = Broker(settings)
    broker.create_topics((CHANGES,))
    return broker.has_topic(CHANGES)


def _carry(settings: Settings, connection: Connection, stop: threading.Event) -> None:
    """Returns at `stop`, or when Kvarn may not write to the topic."""
    producer, name = new_producer(settings), topic(settings, CHANGES)
    while not stop.is_set():
        if changes := unrelayed(connection):
            records = [(change.document_id, change.model_dump_json()) for change in changes]
            if refusal := send_notices(producer, name, records, PATIENCE_SECONDS):
                if refusal.code() == KafkaError.TOPIC_AUTHORIZATION_FAILED:
                    return
                error = UnavailableError if refusal.code() == KafkaError._TIMED_OUT else SetupError
                raise error(f"{name} did not take the changes: {refusal.str()}. Check the topic.")
            note_relayed(connection, changes[-1].number)
        if len(changes) < AT_ONCE // 2:
            stop.wait(ROUND_SECONDS)
