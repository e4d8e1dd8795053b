"""Sends events to Kafka. An event counts as sent when its own delivery report says so, and not before."""

from collections import deque
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from uuid import UUID

from confluent_kafka import KafkaError, KafkaException, Message, Producer

from schemas.errors import BadInputError, UnavailableError
from schemas.events import Rejection, Sourced, check_size
from schemas.ledger import Priority
from schemas.settings import Settings
from streams.kafka import BACKFILL, LIVE_TOPICS, MAX_RECORD_BYTES, RUN_HEADER, client_config, client_settings, topic

PRODUCER_DEFAULTS = {
    "compression.type": "lz4",
    "linger.ms": 20,
    "message.max.bytes": MAX_RECORD_BYTES,
    "message.timeout.ms": 30_000,
    "queue.buffering.max.kbytes": 64 * 1024,
}
PRODUCER_GUARANTEES = {"enable.idempotence": True, "acks": "all", "partitioner": "murmur2_random"}
CALLER_WAITS = {"linger.ms": 0, "message.timeout.ms": 4000}
LIVE_EVENTS, LIVE_CHARACTERS = 50, 1_000_000


def new_producer(settings: Settings, **defaults: int) -> Producer:
    with client_settings():
        return Producer(PRODUCER_DEFAULTS | defaults | client_config(settings) | PRODUCER_GUARANTEES)


def by_size(events: Iterator[Sourced]) -> tuple[Priority, Iterator[Sourced]]:
    """A bulk load goes behind live work. Reads ahead no further than it must, and gives all the events back."""
    first, characters = [], 0
    for sourced in events:
        first.append(sourced)
        characters += len(sourced.event.text or sourced.event.html or "")
        if len(first) > LIVE_EVENTS or characters > LIVE_CHARACTERS:
            return Priority.BACKFILL, chain(first, events)
    return Priority.LIVE, iter(first)


class Sender:
    """Sends one run's events. One that is too large for Kafka goes to `reject`; any other failure ends the run."""

    def __init__(
        self, settings: Settings, run: UUID, reject: Callable[[Rejection], None], producer: Producer | None = None
    ) -> None:
        self.confirmed = 0
        self._settings, self._reject = settings, reject
        self._headers: list[tuple[str, str | bytes | None]] = [(RUN_HEADER, run.bytes)]
        self._producer = new_producer(settings) if producer is None else producer
        self._failure: KafkaError | None = None

    def send(self, sourced: Sourced, priority: Priority) -> None:
        event = sourced.event
        value = event.to_bytes()
        try:
            check_size(value)
        except BadInputError as error:
            self._reject(Rejection(sourced.origin, str(error), value, event.document_id))
            return
        name = topic(self._settings, LIVE_TOPICS[event.kind] if priority is Priority.LIVE else BACKFILL)
        report = partial(self._delivered, sourced.origin, event.document_id)
        while True:
            self._raise_failure()
            try:
                self._producer.produce(name, value, event.document_id, on_delivery=report, headers=self._headers)
            except BufferError:
                self._producer.poll(0.1)
                continue
            except KafkaException as error:
                self._refused(error.args[0], sourced.origin, event.document_id, value)
            self._producer.poll(0)
            return

    def flush(self) -> None:
        while self._producer.flush(0.5):
            pass
        self._raise_failure()

    def _delivered(self, origin: str, document_id: str, error: KafkaError | None, message: Message) -> None:
        if error is None:
            self.confirmed += 1
        else:
            self._refused(error, origin, document_id, message.value())

    def _refused(self, error: KafkaError, origin: str, document_id: str, value: bytes | None) -> None:
        if error.code() == KafkaError.MSG_SIZE_TOO_LARGE:
            reason = "the event is larger than this Kafka takes: raise the topic's max.message.bytes"
            self._reject(Rejection(origin, reason, value, document_id))
        else:
            self._failure = self._failure or error

    def _raise_failure(self) -> None:
        if self._failure:
            self._producer.purge()
            self._producer.flush(0)
            raise UnavailableError(
                f"Kafka confirmed {self.confirmed} events and then failed: {self._failure.str()}. "
                "Send the same again once it is back; nothing is stored twice."
            )


class Producers:
    """Connected producers for a service whose callers wait. Each serves one at a time, who alone bears a failure."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._idle: deque[Producer] = deque()

    def deliver(self, events: list[Sourced], run: UUID) -> None:
        """Returns when Kafka has confirmed them all. A producer that has failed is not used again."""
        try:
            producer = self._idle.pop()
        except IndexError:
            producer = new_producer(self._settings, **CALLER_WAITS)
        too_large: list[Rejection] = []
        sender = Sender(self._settings, run, too_large.append, producer)
        priority, queue = by_size(iter(events))
        for sourced in queue:
            sender.send(sourced, priority)
        sender.flush()
        self._idle.append(producer)
        if too_large:
            raise BadInputError(
                f"{too_large[0].origin}: {too_large[0].reason}. Other events sent: {sender.confirmed:,}."
            )
