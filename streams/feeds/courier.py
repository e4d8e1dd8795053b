"""Takes feeds' events to Kafka, in a thread of its own, so that no request waits for it."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from uuid import uuid4

from schemas.events import Event, Rejection, Sourced
from schemas.ledger import Priority
from schemas.settings import Settings
from store.database import connect
from store.rejections import keep_unsent
from streams.producer import Sender


class Courier:
    """One run. `sent` counts its events, also those that Kafka found too large, which are kept as rejected."""

    def __init__(self, settings: Settings) -> None:
        self.run, self.sent = uuid4(), 0
        self._settings = settings
        self._thread = ThreadPoolExecutor(1, "courier")

    async def deliver(self, origin: str, events: list[Event], priority: Priority) -> None:
        """Returns when Kafka has confirmed them. Feeds that arrive together share one wait, as it is queued apart."""
        if events:
            loop = asyncio.get_running_loop()
            await loop.run_in_executor(self._thread, self._send, origin, events, priority)
            await loop.run_in_executor(self._thread, self._sender.flush)
            self.sent += len(events)

    @cached_property
    def _sender(self) -> Sender:
        return Sender(self._settings, self.run, self._reject)

    def _send(self, origin: str, events: list[Event], priority: Priority) -> None:
        for event in events:
            self._sender.send(Sourced(origin, event), priority)

    def _reject(self, rejection: Rejection) -> None:
        with connect(self._settings.database_url) as connection:
            keep_unsent(connection, [rejection], self.run)
