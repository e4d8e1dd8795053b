"""How hard one host may be pressed."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import datetime
from functools import cache
from weakref import WeakValueDictionary

from schemas.feeds import PausedError
from store import feeds
from store.database import Connection
from streams.feeds.addresses import host_of

SLOTS = 8
SLOW_SECONDS = 1.0


class Hosts:
    """Pauses are kept in the store, so that every process heeds them."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._slots = WeakValueDictionary[str, asyncio.Semaphore]()

    @asynccontextmanager
    async def turn(self, url: str) -> AsyncIterator[None]:
        """A slow request goes on without its slot, so that feeds that hang cannot shut out their neighbours."""
        host = host_of(url)
        slots = self._slots.setdefault(host, asyncio.Semaphore(SLOTS))
        await slots.acquire()
        release = cache(slots.release)  # acts once
        timer = asyncio.get_running_loop().call_later(SLOW_SECONDS, release)
        try:
            if not_before := feeds.paused_until(self._connection, host, url):
                raise PausedError(not_before)
            yield
        finally:
            timer.cancel()
            release()

    def pause(self, url: str, not_before: datetime) -> None:
        feeds.pause(self._connection, host_of(url), url, not_before)
