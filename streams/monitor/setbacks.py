"""Rejections and failures. They are read from the store, which has those that never reached Kafka too."""

from collections import Counter

from schemas.monitor import Activity
from store import monitor as store
from store.database import Connection
from streams.monitor.counting import activity_of, sight

FILES, UNNAMED = "files", "unnamed sources"


class Setbacks:
    """Counts from the moment that it is made."""

    def __init__(self, connection: Connection) -> None:
        self._last_rejection = store.last_rejection(connection)
        self._failed = store.work_by_source(connection, failed=True)

    def add_new(self, connection: Connection, activities: dict[str, Activity]) -> None:
        for number, topic, head in store.rejections(connection, self._last_rejection):
            activity_of(activities, sight(head).source or topic or FILES).rejected += 1
            self._last_rejection = number
        for source, count in self._new_failures(connection).items():
            activity_of(activities, source or UNNAMED).failed += count

    def _new_failures(self, connection: Connection) -> Counter[str | None]:
        before = self._failed
        if store.count_failures(connection) != before.total():
            self._failed = store.work_by_source(connection, failed=True)
        return self._failed - before
