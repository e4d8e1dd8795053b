"""The faust app, whose agent counts every incoming record.

It reads as a client with no group, from the end of each topic: it needs no right that intake lacks, commits nothing,
and waits for no rebalance. For the same reason its windows are not faust's tables, which need topics of their own.
"""

import asyncio
import logging
import math
import time
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import faust
from aiokafka import AIOKafkaConsumer
from faust.app.base import BootStrategy
from faust.transport.drivers import aiokafka as driver
from mode.threads import WorkerThread

from schemas.settings import Settings
from streams.kafka import BACKFILL, INCOMING, RUN_HEADER, topic
from streams.monitor.connection import connection_options
from streams.monitor.counting import Counts, sight

log = logging.getLogger(__name__)

PROBE_SECONDS, PATIENCE_SECONDS = 4, 10
STUCK_SECONDS = 240  # long enough for the judge's alert to open before a restart resets its clock
CONSUMER_OPTIONS = {
    "enable_auto_commit": False,
    "auto_offset_reset": "latest",
    "isolation_level": "read_committed",
    "value_deserializer": sight,  # so that no queue holds a text
    "check_crcs": False,
    "fetch_max_bytes": 2**21,
    "fetch_min_bytes": 2**16,
    "fetch_max_wait_ms": 1000,
    "max_poll_records": 500,
    "metadata_max_age_ms": 60_000,
    "request_timeout_ms": PATIENCE_SECONDS * 1000,
    "retry_backoff_ms": 500,
}

# They repeat an outage many times a second. The monitor's heartbeat says it once.
for library in ("aiokafka", "faust", "mode"):
    logging.getLogger(library).setLevel(logging.CRITICAL)


class Reading:
    """The app, and whether it gets answers from Kafka."""

    def __init__(self, settings: Settings, counts: Counts) -> None:
        self.settings, self._counts = settings, counts
        self.fault: str | None = None
        self.tried_at = -math.inf
        self._made_at = time.monotonic()

    def note(self, fault: str | None) -> None:
        self.fault, self.tried_at = fault, time.monotonic()

    @property
    def works(self) -> bool:
        return not self.fault and time.monotonic() - self.tried_at < PROBE_SECONDS + PATIENCE_SECONDS

    @property
    def is_stuck(self) -> bool:
        """A part of faust can crash while the rest runs on."""
        return time.monotonic() - max(self.tried_at, self._made_at) > STUCK_SECONDS

    async def run(self) -> None:
        app = _App(self)
        names = (topic(self.settings, name) for name in INCOMING)
        app.agent(app.topic(*names, acks=False), name="count")(self._count)
        await app.start_client()
        await app.wait_until_stopped()

    async def _count(self, stream: Any) -> None:
        backfill = topic(self.settings, BACKFILL)
        async for event in stream.events():
            name = event.message.topic
            self._counts.add(event.value, name, dict(event.message.headers).get(RUN_HEADER), live=name != backfill)


class _Daemon(WorkerThread):
    """faust takes seconds to stop, and has nothing here to save."""

    def start(self) -> None:
        self.daemon = True
        super().start()


class _ConsumerThread(driver.AIOKafkaConsumerThread):
    """faust's own crashes the app at the first outage or unreadable batch."""

    Worker = _Daemon
    app: Any

    async def on_start(self) -> None:
        while not self._consumer:
            try:
                self._consumer = await self._connect()
            except Exception as error:  # noqa: BLE001 - settings, TLS and SASL each have errors of their own
                self.app.reading.note(str(error) or type(error).__name__)
                await asyncio.sleep(2)

    async def _connect(self) -> AIOKafkaConsumer:
        consumer = AIOKafkaConsumer(**connection_options(self.app.reading.settings), **CONSUMER_OPTIONS)
        try:
            await consumer.start()
        except Exception:
            await consumer.stop()
            raise
        return consumer

    async def _fetch_records(self, consumer: AIOKafkaConsumer, *_: Any, **__: Any) -> Any:
        if time.monotonic() - self.app.reading.tried_at > PROBE_SECONDS:
            await self._probe(consumer)
        try:
            return await consumer.getmany(timeout_ms=1000 * PROBE_SECONDS)
        except Exception as error:  # noqa: BLE001 - such as a header's name that is not UTF-8
            log.warning("Skipping records that cannot be read: %r", error)
            with suppress(Exception):
                await asyncio.wait_for(consumer.seek_to_end(), PATIENCE_SECONDS)
            await asyncio.sleep(0.5)
            return {}

    async def _probe(self, consumer: AIOKafkaConsumer) -> None:
        """An empty fetch looks the same whether the topics are quiet or Kafka is gone."""
        try:
            async with asyncio.timeout(PATIENCE_SECONDS):
                while not (partitions := list(consumer.assignment())):
                    await asyncio.sleep(0.05)
                await asyncio.gather(consumer.end_offsets(partitions), *map(consumer.position, partitions))
        except Exception as error:  # noqa: BLE001
            self.app.reading.note(str(error) or "Kafka does not answer")
        else:
            self.app.reading.note(None)
        self.app.consumer._read_offset.clear()  # or faust drops the records of a topic that was made anew

    def verify_event_path(self, now: float, tp: Any) -> None:
        """faust would wait for commits."""


class _Consumer(driver.Consumer):
    def _new_consumer_thread(self) -> _ConsumerThread:
        return _ConsumerThread(self, loop=self.loop, beacon=self.beacon)

    async def wait_first(self, *steps: Any, timeout: Any = None) -> Any:
        """faust races each record's delivery against a rebalance, which cannot come and costs most of the time."""
        if len(steps) == 1:
            return await super().wait_first(*steps, timeout=timeout)
        delivery, rebalance = steps
        rebalance.close()
        return await delivery


class _Transport(driver.Transport):
    Consumer = _Consumer


class _Boot(BootStrategy):
    app: Any

    def client_only(self) -> Iterable[Any]:
        """With the agents, and with no producer or web server."""
        return [self.app.consumer, self.app.agents, self.app.topics, self.app._fetcher]


class _App(faust.App):
    BootStrategy = _Boot

    def __init__(self, reading: Reading) -> None:
        super().__init__("kvarn-monitor", key_serializer="raw", value_serializer="raw", web_enabled=False)
        self.reading, self.client_only = reading, True  # before the first topic, which fixes how records are routed

    def _new_transport(self) -> _Transport:
        return _Transport(self.conf.broker_consumer, self, loop=self.loop)

    async def on_first_start(self) -> None:
        """faust would make folders for tables."""
