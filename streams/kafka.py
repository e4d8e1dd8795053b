"""Kvarn's topics, and reaching the Kafka that holds them."""

import logging
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from typing import Any, TypeVar

from confluent_kafka import IsolationLevel, KafkaError, KafkaException, TopicCollection, TopicPartition
from confluent_kafka.admin import AdminClient, OffsetSpec
from confluent_kafka.cimpl import NewTopic

from schemas.errors import SetupError, UnavailableError
from schemas.events import MAX_EVENT_BYTES
from schemas.kinds import Kind
from schemas.settings import Settings
from store.positions import Partition

T = TypeVar("T")

LIVE_TOPICS = {Kind.SPEECH: "speeches", Kind.MOTION: "speeches", Kind.ARTICLE: "articles", Kind.TENDER: "tenders"}
BACKFILL, REJECTED, ALERTS, CHANGES = "backfill", "rejected", "alerts", "changes"
INCOMING = (*dict.fromkeys(LIVE_TOPICS.values()), BACKFILL)
OPTIONAL = (REJECTED, ALERTS, CHANGES)  # the store and the receipts have all that these say
RUN_HEADER = "kvarn-run"
MAX_RECORD_BYTES = MAX_EVENT_BYTES + 2**20
PARTITIONS = 3
RETENTION_DAYS = 7
PATIENCE_SECONDS = 15
LEADERLESS = (KafkaError.NOT_LEADER_FOR_PARTITION, KafkaError.LEADER_NOT_AVAILABLE)  # as a new topic is for a moment

# librdkafka's own log repeats what the error callback says, many times a second.
client_log = logging.getLogger("librdkafka")
client_log.setLevel(logging.CRITICAL)


def topic(settings: Settings, name: str) -> str:
    return f"{settings.topic_prefix}.{name}"


def client_config(settings: Settings) -> dict[str, Any]:
    return {
        "bootstrap.servers": settings.kafka_bootstrap,
        "client.id": "kvarn",
        "enable.metrics.push": False,
        "reconnect.backoff.max.ms": 1000,
        "socket.nagle.disable": True,
        "logger": client_log,
    } | settings.kafka


@contextmanager
def client_settings() -> Iterator[None]:
    """Around the creation of a client, where librdkafka checks its settings."""
    try:
        yield
    except KafkaException as error:
        raise SetupError(f"[kafka] in kvarn.toml: {error.args[0].str()}") from error


class Broker:
    """Questions about topics. A call fails only as a time-out, so the cause is taken from the error callback."""

    def __init__(self, settings: Settings, patience: float = PATIENCE_SECONDS) -> None:
        self._settings, self._patience = settings, patience
        self._errors: list[KafkaError] = []
        config = client_config(settings)
        config["error_cb"] = self._errors.append
        with client_settings():
            self._admin = AdminClient(config)

    def create_topics(self, names: tuple[str, ...] = (*INCOMING, *OPTIONAL)) -> None:
        """Creates those that are missing. Where they all exist, Kvarn needs no right to create any."""
        config = {"retention.ms": str(RETENTION_DAYS * 86_400_000), "max.message.bytes": str(MAX_RECORD_BYTES)}
        missing = [name for name, found in self._describe(names).items() if not found]
        if not missing:
            return
        optional, refused = {topic(self._settings, name) for name in OPTIONAL}, set()
        for name, created in self._admin.create_topics(
            [NewTopic(n, PARTITIONS, config=config) for n in missing]
        ).items():
            try:
                self._await(created)
            except KafkaException as error:
                if name in optional:
                    refused.add(name)
                elif error.args[0].code() != KafkaError.TOPIC_ALREADY_EXISTS:
                    raise self._missing(missing, f"Kvarn may not create them ({error.args[0].str()})") from error
        deadline = time.monotonic() + self._patience
        needed = tuple(name for name in names if topic(self._settings, name) not in refused)
        while needed and not all(self._describe(needed).values()) and time.monotonic() < deadline:
            time.sleep(0.05)

    def has_topic(self, name: str) -> bool:
        return all(self._describe((name,)).values())

    def partitions(self) -> dict[tuple[str, int], Partition]:
        """Each incoming partition, by topic name and number, with the name that the store knows it by."""
        topics = self._describe(INCOMING)
        if missing := [name for name, found in topics.items() if not found]:
            raise self._missing(missing, "`kvarn up` creates them where it may")
        return {(name, p.id): (f"{name}/{t.topic_id}", p.id) for name, t in topics.items() for p in t.partitions}

    def backlog(self, positions: dict[Partition, int]) -> int:
        return self.unread(positions).total()

    def unread(self, positions: dict[Partition, int]) -> Counter[str]:
        """Records that Kafka holds beyond `positions`, by topic."""
        partitions, unread = self.partitions(), Counter[str]()
        for partition, held in self.offsets_held(list(partitions)).items():
            unread[partition[0]] += len(range(max(held.start, positions.get(partitions[partition], 0)), held.stop))
        return unread

    def offsets_held(self, partitions: list[tuple[str, int]]) -> dict[tuple[str, int], range]:
        first, end = (self._offsets(partitions, spec) for spec in (OffsetSpec.earliest(), OffsetSpec.latest()))
        return {partition: range(first[partition], end[partition]) for partition in partitions}

    def _describe(self, names: tuple[str, ...]) -> dict[str, Any]:
        """None for a topic that does not exist or may not be seen."""
        wanted = TopicCollection([topic(self._settings, name) for name in names])
        described = {}
        for name, future in self._admin.describe_topics(wanted, request_timeout=2 * self._patience).items():
            try:
                described[name] = self._await(future)
            except KafkaException as error:
                if error.args[0].code() not in (
                    KafkaError.UNKNOWN_TOPIC_OR_PART,
                    KafkaError.TOPIC_AUTHORIZATION_FAILED,
                ):
                    raise self._unreachable(error.args[0].str()) from error
                described[name] = None
        return described

    def _offsets(self, partitions: list[tuple[str, int]], spec: Any) -> dict[tuple[str, int], int]:
        wanted = {TopicPartition(*partition): spec for partition in partitions}
        deadline = time.monotonic() + self._patience
        while True:
            futures = self._admin.list_offsets(wanted, isolation_level=IsolationLevel.READ_COMMITTED)
            try:
                return {(p.topic, p.partition): self._await(future).offset for p, future in futures.items()}
            except KafkaException as error:
                if error.args[0].code() not in LEADERLESS or time.monotonic() > deadline:
                    raise self._unreachable(error.args[0].str()) from error
            time.sleep(0.05)

    def _await(self, future: Future[T]) -> T:
        deadline = time.monotonic() + self._patience
        while time.monotonic() < deadline:
            try:
                return future.result(0.1)
            except TimeoutError:
                self._admin.poll(0)
            for error in self._errors:
                if error.code() in (KafkaError._AUTHENTICATION, KafkaError._SSL):
                    raise SetupError(
                        f"Kafka at {self._settings.kafka_bootstrap} refused the connection: {error.str()}. "
                        "Check the password and the TLS settings under [kafka] in kvarn.toml."
                    )
        causes = [error.str() for error in self._errors if error.code() != KafkaError._ALL_BROKERS_DOWN]
        raise self._unreachable(causes[-1] if causes else "no answer")

    def _unreachable(self, cause: str) -> UnavailableError:
        address = self._settings.kafka_bootstrap
        return UnavailableError(f"Kafka at {address} is unreachable: {cause}. Check the address, and that it runs.")

    def _missing(self, names: list[str], why: str) -> SetupError:
        return SetupError(
            f"Kafka lacks the topics {', '.join(names)}, or hides them from this user; {why}. "
            "Have them created with read and write access for Kvarn, or set topic_prefix."
        )


def check_kafka(settings: Settings) -> None:
    Broker(settings).partitions()
