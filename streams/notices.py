"""Sends records to one of the topics that Kvarn writes, and waits for Kafka's word on each."""

from collections.abc import Sequence

from confluent_kafka import KafkaError, KafkaException, Producer


def send_notices(
    producer: Producer, name: str, records: Sequence[tuple[str, str]], patience: float
) -> KafkaError | None:
    """Takes keys and values. Returns why one has failed, or None when Kafka has confirmed them all."""
    reports: list[KafkaError | None] = []
    try:
        for key, value in records:
            producer.produce(name, value, key, on_delivery=lambda error, _: reports.append(error))
        if producer.flush(patience):
            reports.append(KafkaError(KafkaError._TIMED_OUT, "no answer"))
    except KafkaException as error:
        reports.append(error.args[0])
    finally:
        producer.purge()
        producer.flush(0)
    return next(filter(None, reports), None)
