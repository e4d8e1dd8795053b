"""Who else reads Kvarn's topics."""

from confluent_kafka import KafkaException
from confluent_kafka.admin import AdminClient

from schemas.settings import Settings
from streams.kafka import client_config

PATIENCE_SECONDS = 5


def group_is_in_use(settings: Settings) -> bool:
    """False also where Kafka does not say. Whatever starts intake tells why it cannot be reached."""
    try:
        admin = AdminClient(client_config(settings))
        [described] = admin.describe_consumer_groups(
            [settings.consumer_group], request_timeout=PATIENCE_SECONDS
        ).values()
        return bool(described.result().members)
    except KafkaException:
        return False
