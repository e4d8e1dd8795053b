"""The `monitor` service. Every instance reads all records, and the one that holds the post judges."""

import asyncio
import logging
import threading
import time
from datetime import UTC, datetime
from functools import cached_property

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
        if not (all(thread.is_alive() for thread in threads) or stop.is_set()):
            raise UnavailableError("The monitor has broken down. Start it again.")


class Monitor:
    def __init__(self, settings: Settings) -> None:
        self._settings, self._counts = settings, Counts(datetime.now(UTC))
        self._reading = Reading(settings, self._counts)

    def read(self) -> None:
        """Runs the faust app for as long as the process lives."""
        asyncio.run(self._reading.run())

    def judge(self, stop: threading.Event) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not (self._reading.works or self._reading.fault or time.monotonic() > deadline or stop.wait(0.05)):
            pass
        while not stop.is_set():
            try:
                with connect(self._settings.database_url) as connection:
                    self._judge_on(connection, stop)
            except UnavailableError as error:
                log.warning("The monitor waits: %s", error)
                stop.wait(LOOK_SECONDS)

    def _judge_on(self, connection: Connection, stop: threading.Event) -> None:
        judge = None
        while not stop.is_set():
            now, works = datetime.now(UTC), self._reading.works
            if not judge and take_post(connection, "monitor"):
                judge = Judge(connection, self._settings.monitor, self._backlog, now)
            beat(connection, "monitor", None if works else self._problem())
            activities = self._counts.take(now)
            if judge:
                judge.look(now, activities, works)
            stop.wait(LOOK_SECONDS)

    def _problem(self) -> str:
        cause = self._reading.fault or "Kafka does not answer"
        return f"it cannot read the topics, so it misses silences and duplicates: {cause}"

    def _backlog(self, connection: Connection) -> Backlog | None:
        """None while Kafka cannot say what is unread."""
        with snapshot(connection):
            owed, read = store.backlog(connection), positions(connection)
        try:
            unread = self._broker.unread(read)
        except KvarnError:
            vars(self).pop("_broker", None)  # which remembers its errors
            return None
        live = unread.total() - unread[topic(self._settings, BACKFILL)]
        return owed._replace(size=owed.size + unread.total(), live=owed.live + live)

    @cached_property
    def _broker(self) -> Broker:
        return Broker(self._settings, BROKER_SECONDS)
