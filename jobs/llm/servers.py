"""Which server takes the next request, and how hard each may be pressed."""

import asyncio
import random
import time
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager, suppress

from jobs.llm.sharing import Share, is_live
from schemas.errors import UnavailableError

DEFAULT_SLOTS = 256
FIRST_PAUSE, LONGEST_PAUSE, LONGEST_RETRY_AFTER = 0.5, 10.0, 3600.0
SLOW_SECONDS = 15
COMPLAINT_SECONDS = 30


class Server:
    """`limit` follows the server: it halves when the server is overloaded, and grows back with each reply."""

    def __init__(self, url: str, slots: int) -> None:
        self.url, self.slots, self.busy = url, slots, 0
        self.limit = self._safe_limit = float(slots)
        self.paused_until, self.share = 0.0, Share()
        self._setbacks, self._complaint, self._complaint_until = 0, "", 0.0
        self._heard_at = time.monotonic()

    @property
    def paused(self) -> bool:
        return time.monotonic() < self.paused_until

    @property
    def problem(self) -> str | None:
        now = time.monotonic()
        if now < self._complaint_until:
            return f"{self.url} {self._complaint}"
        if self.busy and now - self._heard_at > SLOW_SECONDS:
            return f"{self.url} is slow: {self.busy} requests have had no reply for {now - self._heard_at:.0f} s"
        return None

    def resize(self, slots: int) -> None:
        if slots != self.slots:
            self.slots = slots
            self.limit = self._safe_limit = slots

    def has_room(self, live: bool) -> bool:
        return self.busy < int(self.limit) and self.share.admits(live)

    def take(self) -> None:
        self._heard_at = self._heard_at if self.busy else time.monotonic()
        self.busy += 1

    def answered(self) -> None:
        self._heard_at = time.monotonic()
        if not self.paused:
            self._setbacks, self._complaint_until = 0, 0
            self.limit = min(self.slots, self.limit + (1 if self.limit < self._safe_limit else 1 / self.limit))

    def set_back(self, complaint: str, overloaded: bool, retry_after: float = 0) -> None:
        """Requests that fail together are one setback. A server that is down gets one request at a time."""
        if not self.paused:
            self._setbacks += 1
            self.limit = max(1, min(self.limit, self.busy) / 2) if overloaded else 1
            self._safe_limit = self.limit if overloaded else self.slots
        backoff = min(FIRST_PAUSE * 2 ** min(self._setbacks - 1, 10), LONGEST_PAUSE) * random.uniform(0.8, 1)
        pause = max(min(retry_after, LONGEST_RETRY_AFTER), backoff)
        self.paused_until = max(self.paused_until, time.monotonic() + pause)
        self._complaint, self._complaint_until = complaint, self.paused_until + COMPLAINT_SECONDS


class Fleet:
    """The servers of one model."""

    def __init__(self) -> None:
        self._servers: dict[str, Server] = {}
        self._freed = {live: asyncio.Condition() for live in (True, False)}  # live work is woken first

    def replace(self, slots: dict[str, int]) -> None:
        self._servers = {url: self._servers.get(url) or Server(url, count) for url, count in slots.items()}
        for url, server in self._servers.items():
            server.resize(slots[url])

    @property
    def servers(self) -> Iterable[Server]:
        return self._servers.values()

    @property
    def pause_left(self) -> float:
        return max(0, min((server.paused_until for server in self._servers.values()), default=0) - time.monotonic())

    @property
    def capacity(self) -> int:
        return sum(int(server.limit) for server in self._open())

    @property
    def problem(self) -> str | None:
        if not self._servers:
            return "no server is running yet"
        return "; ".join(problem for server in self._servers.values() if (problem := server.problem)) or None

    @asynccontextmanager
    async def slot(self, patience: float, prefix: str | None = None) -> AsyncIterator[Server]:
        """A slot on the least loaded server. While none is open, it waits for `patience` seconds at most."""
        server = await self._free_server(time.monotonic() + patience, prefix)
        try:
            yield server
        finally:
            server.busy -= 1
            for freed in self._freed.values():
                async with freed:
                    freed.notify(2)  # its limit may have grown by one

    async def _free_server(self, deadline: float, prefix: str | None) -> Server:
        live = is_live.get()
        async with self._freed[live]:
            while not (free := [server for server in self._open() if server.has_room(live)]):
                if not self.capacity and time.monotonic() >= deadline:
                    raise UnavailableError(self.problem or "every server is pausing")
                with suppress(TimeoutError):
                    async with asyncio.timeout(0.5):
                        await self._freed[live].wait()
            if prefix:
                server = min(free, key=lambda server: hash((prefix, server.url)))
            else:
                server = min(free, key=lambda server: (server.busy / server.limit, random.random()))
            server.take()
            return server

    def _open(self) -> Iterable[Server]:
        return (server for server in self._servers.values() if not server.paused)
