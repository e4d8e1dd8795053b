"""The `monitor` service. Every instance reads all records, and the one that holds the post judges."""

import asyncio
import logging
import threading
import time
from datetime import UTC, datetime

from schemas.errors import KvarnError, UnavailableError
from schemas.monitor import Backlog
from schemas.settings import Settings
from store import monitor as store
from store.database import Connection, connect, snapshot
from store.heartbeats import beat, take_post
from store.positions import positions
from streams.kafka import BACKFILL, Broker, topic
from streams.monitor.app import PATIENCE_SECONDS, Reading
from streams.monitor.counting import Counts
from streams.monitor.judge import Judge

log = logging.getLogger(__name__)

LOOK_SECONDS, BROKER_SECONDS = 3.0, 2


def serve(settings: Settings, stop: threading.Event) -> None:
    """Waits for neither server at `stop`: what is lost is a few seconds' counts."""
    monitor = Monitor(settings)
    threads = [
        threading.Thread(target=monitor.read, daemon=True),
        threading.Thread(target=monitor.judge, args=(stop,), daemon=True),
    ]
    for thread in threads:
        thread.start()
    while not stop.wait(1):
        if (monitor.reading.is_stuck or not all(thread.is_alive() for thread in threads)) and not stop.is_set():
            raise UnavailableError("The monitor has broken down. Start it again.")


class Monitor:
    def __init__(self, settings: Settings) -> None:
        self._settings, self._counts = settings, Counts(datetime.now(UTC))
        self.reading = Reading(settings, self._counts)
        self._broker: Broker | None = None

    def read(self) -> None:
        """Runs the faust app for as long as the process lives."""
        asyncio.run(self.reading.run())

    def judge(self, stop: threading.Event) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not (self.reading.works or self.reading.fault or time.monotonic() > deadline or stop.wait(0.05)):
            pass
        while not stop.is_set():
            try:
                with connect(self._settings.database_url) as connection:
                    self._judge_on(connection, stop)
            except UnavailableError as error:
                log.warning("The monitor waits: %s", error)
                stop.wait(LOOK_SECONDS)

    def _judge_on(self, connection: Connection, stop: threading.Event) -> None:
        """Only a finished look is a sign of life, so neither a standby nor a loop of crashes hides a dead judge."""
        judge = None
        while not stop.is_set():
            now, problem = datetime.now(UTC), self._problem()
            if not judge and take_post(connection, "monitor"):
                judge = Judge(connection, self._settings, self._backlog, now)
            activities = self._counts.take(now)
            if judge:
                judge.look(now, activities, problem)
                beat(connection, "monitor", problem)
            stop.wait(LOOK_SECONDS)

    def _problem(self) -> str | None:
        if self.reading.works:
            return None
        cause = self.reading.fault or "Kafka does not answer"
        return f"it cannot read the topics, so it misses silences and duplicates: {cause}"

    def _backlog(self, connection: Connection) -> Backlog | None:
        """None while Kafka cannot say what is unread."""
        with snapshot(connection):
            owed, read = store.backlog(connection), positions(connection)
        try:
            self._broker = self._broker or Broker(self._settings, BROKER_SECONDS)
            unread = self._broker.unread(read)
        except KvarnError:
            self._broker = None  # it remembers its errors
            return None
        live = unread.total() - unread[topic(self._settings, BACKFILL)]
        return owed._replace(size=owed.size + unread.total(), live=owed.live + live, unread=unread.total())
