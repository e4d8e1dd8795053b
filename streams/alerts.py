"""Sends alerts to Kafka. An opening and its resolution have the same key, and so keep their order."""

from collections.abc import Sequence

from confluent_kafka import KafkaError, KafkaException

from schemas.alerts import Alert
from schemas.errors import UnavailableError
from schemas.settings import Settings
from streams.kafka import ALERTS, Broker, topic
from streams.producer import new_producer


def send_alerts(settings: Settings, news: Sequence[Alert], patience: float) -> None:
    """Returns when Kafka has confirmed them all."""
    Broker(settings, patience).create_topics((ALERTS,))
    producer, name = new_producer(settings), topic(settings, ALERTS)
    reports: list[KafkaError | None] = []
    try:
        for alert in news:
            key, value = f"{alert.check_name}:{alert.subject}", alert.model_dump_json(include=set(Alert.model_fields))
            producer.produce(name, value, key, on_delivery=lambda error, _: reports.append(error))
        producer.flush(patience + 1)
    except KafkaException as error:
        reports.append(error.args[0])
    finally:
        refusal, is_whole = next(filter(None, reports), None), len(reports) == len(news)
        producer.purge()
        producer.flush(0)
    if refusal or not is_whole:
        cause = refusal.str() if refusal else "no answer"
        raise UnavailableError(f"Kafka did not take them: {cause}. Check that {name} exists and Kvarn may write to it.")
