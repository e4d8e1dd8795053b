"""Intake's positions beside the offsets that Kafka holds."""

from schemas.settings import Settings
from store.database import Connection
from store.positions import EXPIRED, name_offsets, positions
from streams.kafka import Broker

PATIENCE_SECONDS = 10


def read_offsets(settings: Settings, connection: Connection) -> dict[str, object]:
    """Intake moves on meanwhile, so Kafka's end is held against an earlier position, and its start against a later.

    A partition with no position is new to this store, as are all after a move to another Kafka.
    """
    broker, before = Broker(settings, PATIENCE_SECONDS), positions(connection)
    partitions = broker.partitions()
    offsets, after = broker.offsets_held(list(partitions)), positions(connection)
    subjects, expired, ahead = [], [], []
    for (topic, number), held in offsets.items():
        stored = partitions[topic, number]
        unread, unwritten = range(after.get(stored, held.start), held.start), range(held.stop, before.get(stored, 0))
        subjects.append(name_offsets(topic, number, unread or unwritten or held))
        expired.append(len(unread))
        ahead.append(len(unwritten))
    return {"subjects": subjects, "expired": expired, "ahead": ahead, "reason": EXPIRED}
