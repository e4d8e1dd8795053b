"""Sends alerts to Kafka. An opening and its resolution have the same key, and so keep their order."""

from collections.abc import Sequence

from schemas.alerts import Alert
from schemas.errors import UnavailableError
from schemas.settings import Settings
from streams.kafka import ALERTS, Broker, topic
from streams.notices import send_notices
from streams.producer import new_producer


def send_alerts(settings: Settings, news: Sequence[Alert], patience: float) -> None:
    """Returns when Kafka has confirmed them all."""
    Broker(settings, patience).create_topics((ALERTS,))
    name, fields = topic(settings, ALERTS), set(Alert.model_fields)
    records = [(f"{alert.check_name}:{alert.subject}", alert.model_dump_json(include=fields)) for alert in news]
    if refusal := send_notices(new_producer(settings), name, records, patience + 1):
        cause = refusal.str()
        raise UnavailableError(f"Kafka did not take them: {cause}. Check that {name} exists and Kvarn may write to it.")
