"""Two consumers of the change feed. Each keeps a copy of the documents, as docs/changes.md says to."""

import json
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from threading import Event, Thread
from typing import Any
from urllib.parse import quote

import httpx
from confluent_kafka import OFFSET_BEGINNING, Consumer, TopicPartition

from schemas.loopback import LOOPBACK
from schemas.settings import Settings
from streams.kafka import CHANGES, PARTITIONS, client_config, topic


class Follower:
    """`numbers` are those of the changes that it has dealt with."""

    def __init__(self, settings: Settings) -> None:
        self.documents: dict[str, Any] = {}
        self.numbers: set[int] = set()
        self._settings, self._over = settings, Event()
        self._http = httpx.Client(base_url=f"http://{LOOPBACK}:{settings.http_port}/v1", timeout=30, trust_env=False)

    def by_cursor(self) -> None:
        cursor = ""
        while page := self._get("/changes", cursor=cursor, wait=1):
            self._take(page["changes"])
            cursor = page["cursor"]

    def by_kafka(self) -> None:
        """Its copy is in memory, so it reads every partition from the start, and joins no group."""
        config = client_config(self._settings) | {"group.id": "follower", "enable.auto.commit": False}
        name = topic(self._settings, CHANGES)
        with closing(Consumer(config)) as consumer:
            consumer.assign([TopicPartition(name, number, OFFSET_BEGINNING) for number in range(PARTITIONS)])
            while not self._over.is_set():
                self._take([json.loads(record.value()) for record in consumer.consume(500, 0.3) if not record.error()])

    def stop(self) -> None:
        self._over.set()

    def _take(self, changes: list[dict[str, Any]]) -> None:
        for id in {change["document_id"] for change in changes}:
            if document := self._get(f"/documents/{quote(id, safe='')}"):
                self.documents[id] = document | {"notice": None}
            else:
                self.documents.pop(id, None)
        self.numbers |= {change["number"] for change in changes}

    def _get(self, path: str, **query: Any) -> Any:
        """Waits out an outage. Any other error ends the follower, which then lacks what comes after."""
        while not self._over.is_set():
            with suppress(httpx.TransportError):
                if (answer := self._http.get(path, params=query)).status_code == 404:
                    return None
                if answer.status_code != 503:
                    return answer.raise_for_status().json()
            self._over.wait(0.5)
        return None


@contextmanager
def followers(settings: Settings) -> Iterator[dict[str, Follower]]:
    http, kafka = Follower(settings), Follower(settings)
    for follow in (http.by_cursor, kafka.by_kafka):
        Thread(target=follow, daemon=True).start()
    try:
        yield {"HTTP": http, "Kafka": kafka}
    finally:
        http.stop()
        kafka.stop()
