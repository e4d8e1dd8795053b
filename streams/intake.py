"""Intake moves records from Kafka into the ledger.

For each batch, in this order:

1. Read records from Kafka. A crash here has changed nothing.
2. In one Postgres transaction, move each partition's position and write documents, work and rejections. A crash
   before the commit undoes it all. The position moves only from where this consumer believes it is, so of two
   consumers that hold the same records, one rolls back.
3. Commit the offsets to Kafka. A crash before this costs nothing, because a consumer starts from the position in
   Postgres. Kafka's copy is for tools that watch lag.

Live topics and the backfill have a consumer each, so a live event never queues behind an archive.
"""

import json
import logging
import math
import threading
import time
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from contextlib import closing, suppress
from functools import partial
from uuid import UUID

from confluent_kafka import Consumer, KafkaError, KafkaException, Message, Producer, TopicPartition

from schemas.errors import KvarnError, UnavailableError
from schemas.events import Rejection
from schemas.ledger import NO_RUN, Place, Priority, Record
from schemas.settings import Settings
from store.arrivals import accept, hold_intake
from store.database import Connection, connect
from store.heartbeats import beat
from store.positions import EXPIRED, Partition, move_position, name_offsets, positions
from store.rejections import keep_unsent
from streams.kafka import BACKFILL, INCOMING, REJECTED, RUN_HEADER, Broker, client_config, client_settings, topic
from streams.producer import new_producer

log = logging.getLogger(__name__)

BATCH_RECORDS = 1000
BATCH_BYTES = 16 * 2**20
JOIN_SECONDS = 30
CONSUMER_DEFAULTS = {
    "session.timeout.ms": 6000,
    "heartbeat.interval.ms": 500,
    "fetch.queue.backoff.ms": 10,
    "fetch.max.bytes": 4 * 2**20,
    "queued.max.messages.kbytes": 16 * 1024,
}
CONSUMER_GUARANTEES = {
    "enable.auto.commit": False,
    "auto.offset.reset": "error",  # never skips silently
    "isolation.level": "read_committed",
    "enable.partition.eof": True,  # its offset carries the position past transaction markers
}


def serve(settings: Settings, stop: threading.Event) -> None:
    live = Intake(settings, [name for name in INCOMING if name != BACKFILL], Priority.LIVE)
    intakes = [live, Intake(settings, [BACKFILL], Priority.BACKFILL)]
    with ThreadPoolExecutor(len(intakes)) as pool:
        running = [pool.submit(intake.run, stop) for intake in intakes]
        try:
            while True:
                problem = next((intake.problem for intake in intakes if intake.problem), None)
                settled = all(intake.assigned for intake in intakes)
                if problem or settled:
                    with suppress(UnavailableError), connect(settings.database_url) as connection:
                        beat(connection, "intake", problem)
                if wait(running, 4 if settled else 0.2, FIRST_COMPLETED).done:
                    break
        finally:
            stop.set()
    for future in running:
        future.result()


class Intake:
    def __init__(self, settings: Settings, topics: Sequence[str], priority: Priority) -> None:
        self.assigned = False
        self.problem: str | None = None
        self._settings, self._priority = settings, priority
        self._topics = [topic(settings, name) for name in topics]
        self._notices: Producer | None = None
        self._partitions: dict[tuple[str, int], Partition] = {}
        self._positions: dict[Partition, int] = {}
        self._batch: list[Message] = []
        self._join_by = math.inf

    def run(self, stop: threading.Event) -> None:
        """After any outage it starts afresh, from the positions that Postgres has."""
        while not stop.is_set():
            try:
                with connect(self._settings.database_url) as connection, closing(self._consumer()) as consumer:
                    self._consume(connection, consumer, stop)
            except (KvarnError, KafkaException) as error:
                if str(error) != self.problem:
                    log.warning("Intake waits: %s", error)
                self.problem, self.assigned = str(error), False
                stop.wait(1)
        if self._notices:
            self._notices.flush(2)

    def _consume(self, connection: Connection, consumer: Consumer, stop: threading.Event) -> None:
        """After a freeze of the broker, a client can stay outside its group for minutes, and report no error."""
        self._await_joining()
        consumer.subscribe(self._topics, on_assign=partial(self._seek, connection), on_revoke=self._await_joining)
        while not stop.is_set():
            self._gather(consumer)
            self._take(connection, consumer, self._batch)
            if time.monotonic() > self._join_by:
                raise UnavailableError(f"Kafka has not let intake into its consumer group in {JOIN_SECONDS} s")

    def _await_joining(self, *_: object) -> None:
        self._join_by = time.monotonic() + JOIN_SECONDS

    def _consumer(self) -> Consumer:
        config = CONSUMER_DEFAULTS | client_config(self._settings) | CONSUMER_GUARANTEES
        with client_settings():
            return Consumer(config | {"group.id": self._settings.consumer_group})

    def _seek(self, connection: Connection, consumer: Consumer, given: list[TopicPartition]) -> None:
        """This can happen in the middle of a batch, whose records are then read again from the stored positions."""
        self._batch.clear()
        broker = Broker(self._settings)
        self._partitions, self._positions = broker.partitions(), positions(connection)
        held = broker.offsets_held(list(self._partitions))
        for partition in given:
            name = partition.topic, partition.partition
            partition.offset = self._resume(connection, name, held[name])
        consumer.assign(given)
        self.problem, self.assigned, self._join_by = None, True, math.inf

    def _resume(self, connection: Connection, name: tuple[str, int], held: range) -> int:
        """Where Kafka no longer has the stored position, reading starts over, and what expired unread is a failure."""
        stored = self._partitions[name]
        position = self._positions.get(stored)
        if position is not None and held.start <= position <= held.stop:
            return position
        with connection.transaction():
            hold_intake(connection)
            move_position(connection, stored, position, held.start)
            if position is not None and position < held.start:
                keep_unsent(connection, [Rejection(name_offsets(*name, range(position, held.start)), EXPIRED)], NO_RUN)
        self._positions[stored] = held.start
        return held.start

    def _gather(self, consumer: Consumer) -> None:
        """Waits for one record, and takes along those that are already here."""
        self._batch, size = [], 0
        while len(self._batch) < BATCH_RECORDS and size < BATCH_BYTES:
            if (message := consumer.poll(0 if self._batch else 0.5)) is None:
                break
            self._batch.append(message)
            size += len(message)

    def _take(self, connection: Connection, consumer: Consumer, messages: Sequence[Message]) -> None:
        records, ends, counts = [], {}, Counter[Partition]()
        for message in messages:
            partition, offset, error = (
                (message.topic() or "", message.partition() or 0),
                message.offset() or 0,
                message.error(),
            )
            if error is None:
                records.append(self._record(message, partition, offset))
                ends[partition] = offset + 1
                counts[self._partitions[partition]] += 1
            elif error.code() != KafkaError._PARTITION_EOF:
                raise UnavailableError(f"Kafka: {error.str()}")
            elif offset != self._positions[self._partitions[partition]]:
                ends[partition] = offset
        if not ends:
            return
        moves = {self._partitions[partition]: end for partition, end in ends.items()}
        with connection.transaction():
            hold_intake(connection)
            for stored, end in moves.items():
                move_position(connection, stored, self._positions[stored], end, counts[stored])
            rejections = accept(connection, records)
        self._positions |= moves
        consumer.commit(offsets=[TopicPartition(*partition, end) for partition, end in ends.items()], asynchronous=True)
        for rejection in rejections:
            self._announce(rejection)

    def _record(self, message: Message, partition: tuple[str, int], offset: int) -> Record:
        key, now, (_, stamped) = message.key(), time.time_ns() // 10**6, message.timestamp()
        return Record(
            origin=f"{partition[0]}, partition {partition[1]}, offset {offset}",
            key=key.decode(errors="replace") if key else None,
            value=message.value() or b"",
            place=Place(stamped if 0 < stamped < now else now, offset),  # a future stamp would outrank later edits
            run=_run_of(message),
            priority=self._priority,
        )

    def _announce(self, rejection: Rejection) -> None:
        """Tells the producer, as a courtesy that may be lost. The store has the rejection either way."""
        self._notices = self._notices or new_producer(self._settings)
        notice = json.dumps({"origin": rejection.origin, "reason": rejection.reason})
        with suppress(BufferError, KafkaException):
            self._notices.produce(topic(self._settings, REJECTED), notice, rejection.document_id)
        self._notices.poll(0)


def _run_of(message: Message) -> UUID:
    try:
        run = dict(message.headers() or ()).get(RUN_HEADER)
    except (UnicodeDecodeError, SystemError):  # a header's name that is not UTF-8
        return NO_RUN
    return UUID(bytes=run) if isinstance(run, bytes) and len(run) == 16 else NO_RUN
