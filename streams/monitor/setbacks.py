"""Rejections and failures. They are read from the store, which has those that never reached Kafka too."""

from collections import Counter

from schemas.ledger import Priority
from schemas.monitor import Activity
from schemas.settings import Settings
from store import monitor as store
from store.database import Connection
from streams.kafka import BACKFILL, LIVE_TOPICS, topic
from streams.monitor.counting import activity_of, sight

FILES = "files"


def work_by_source(connection: Connection, settings: Settings, *, failed: bool) -> Counter[str]:
    """Work with no source counts under its topic, as its event did."""
    counted = Counter[str]()
    for source, kind, priority, count in store.work_by_source(connection, failed=failed):
        counted[source or topic(settings, LIVE_TOPICS[kind] if priority is Priority.LIVE else BACKFILL)] += count
    return counted


class Setbacks:
    """Counts from the moment that it is made."""

    def __init__(self, connection: Connection, settings: Settings) -> None:
        self._settings, self._last_rejection = settings, store.last_rejection(connection)
        self._failed = work_by_source(connection, self._settings, failed=True)

    def add_new(self, connection: Connection, activities: dict[str, Activity]) -> None:
        for number, came_on, head in store.rejections(connection, self._last_rejection):
            activity_of(activities, sight(head).source or came_on or FILES).rejected += 1
            self._last_rejection = number
        for source, count in self._new_failures(connection).items():
            activity_of(activities, source).failed += count

    def _new_failures(self, connection: Connection) -> Counter[str]:
        before = self._failed
        if store.count_failures(connection) != before.total():
            self._failed = work_by_source(connection, self._settings, failed=True)
        return self._failed - before
