"""How hard one host may be pressed."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import datetime
from functools import cache

from schemas.feeds import PausedError
from store import feeds
from store.database import Connection

SLOTS = 8
SLOW_SECONDS = 1.0


class Hosts:
    """Pauses are kept in the store, so that every process heeds them."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._slots: defaultdict[str, asyncio.Semaphore] = defaultdict(lambda: asyncio.Semaphore(SLOTS))

    @asynccontextmanager
    async def turn(self, host: str) -> AsyncIterator[None]:
        """A slow request goes on without its slot, so that feeds that hang cannot shut out their neighbours."""
        await self._slots[host].acquire()
        release = cache(self._slots[host].release)  # acts once
        timer = asyncio.get_running_loop().call_later(SLOW_SECONDS, release)
        try:
            if not_before := feeds.paused_until(self._connection, host):
                raise PausedError(not_before)
            yield
        finally:
            timer.cancel()
            release()

    def pause(self, host: str, not_before: datetime) -> None:
        feeds.pause_host(self._connection, host, not_before)
