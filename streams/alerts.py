"""Sends alerts to Kafka, and gives up within seconds: whoever raises one has other things to do."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import TypeVar

from confluent_kafka import KafkaError, KafkaException, Message

from schemas.alerts import Alert
from schemas.errors import KvarnError
from schemas.settings import Settings
from streams.kafka import ALERTS, Broker, topic
from streams.producer import new_producer

T = TypeVar("T")

PATIENCE_SECONDS = 2


def send_alerts(settings: Settings, alerts: Mapping[T, Alert], confirm: Callable[[T], None]) -> None:
    """Calls `confirm` with the name of each alert that Kafka has taken."""

    def delivered(name: T, error: KafkaError | None, _: Message) -> None:
        if error is None:
            confirm(name)

    with suppress(KvarnError, KafkaException, BufferError):
        Broker(settings, PATIENCE_SECONDS).create_topics((ALERTS,))
        producer = new_producer(settings)
        for name, alert in alerts.items():
            key, report = f"{alert.check_name}:{alert.subject}", partial(delivered, name)
            producer.produce(topic(settings, ALERTS), alert.model_dump_json(), key, on_delivery=report)
        if producer.flush(PATIENCE_SECONDS + 1):
            producer.purge()
            producer.flush(0)
