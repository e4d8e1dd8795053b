"""How much of a server ingestion keeps while people wait for the same model.

A server does not say how many requests it works on at a time, but its replies show it: if they take 32 times as long
as the quickest with 256 in flight, it works on 8. Ingestion keeps a little more than that, so the server stays busy
and its queue stays short.
"""

import asyncio
import hashlib
import math
import time
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from schemas.calls import Reply
from schemas.models import Model

LINGER_SECONDS = 30
FEWEST = 2
SLOWDOWN = 1.5  # how much longer than on an idle server a call may take
SMOOTHING = 0.25
PROMPT_TOKENS_PER_TOKEN = 50  # a model reads about that many in the time that it writes one

# Whether the present task's document is live, rather than part of a backfill or a reprocessing.
is_live = ContextVar("is_live", default=True)


def queue_of(model: Model, url: str) -> str:
    """Names one model on one server. Any login to the store can listen, so it does not show the address."""
    return hashlib.sha256(f"{model.name} {url}".encode()).hexdigest()[:16]


@dataclass(eq=False)
class Flight:
    """`depth` is how many were in flight when it left, itself included. A cold server may be loading its model."""

    live: bool
    depth: int
    cold: bool
    withdrawal: asyncio.Timeout


class Share:
    """One caller's requests to one server."""

    def __init__(self) -> None:
        self._flights: list[Flight] = []
        self._lanes = Counter[bool]()
        self._people, self._until = 0, 0.0
        self._best_pace, self._tokens_a_second, self._is_gauged = math.inf, 0.0, False

    @property
    def size(self) -> int:
        """Nothing is known until a request has been timed on a warm server, with no queue of this caller's."""
        return math.ceil(SLOWDOWN * self._tokens_a_second * self._best_pace) if self._is_gauged else 0

    def admits(self, live: bool) -> bool:
        return time.monotonic() >= self._until or self._lanes[live] < self._least or len(self._flights) < self.size

    @asynccontextmanager
    async def flight(self) -> AsyncIterator[Flight]:
        """If the request is withdrawn, the block ends there with no error, which closes its connection."""
        flight = Flight(is_live.get(), len(self._flights) + 1, self._best_pace == math.inf, asyncio.timeout(None))
        self._flights.append(flight)
        self._lanes[flight.live] += 1
        try:
            async with flight.withdrawal:
                yield flight
        except TimeoutError:
            if not flight.withdrawal.expired():
                raise
        finally:
            self._drop(flight)

    def learn(self, flight: Flight, reply: Reply) -> None:
        """A quick reply with few in flight does not show that the server has no room for more."""
        tokens = (reply.completion_tokens or 1) + (reply.prompt_tokens or 0) / PROMPT_TOKENS_PER_TOKEN
        pace = max(reply.seconds, 1e-6) / tokens
        self._best_pace = min(self._best_pace, pace)
        self._is_gauged |= flight.depth <= 2 * FEWEST and not flight.cold
        change = flight.depth / pace - self._tokens_a_second
        if change > 0 or pace > SLOWDOWN * self._best_pace:
            self._tokens_a_second += SMOOTHING * change

    def make_room(self, people: int) -> None:
        """Only the first notice that people wait withdraws anything. After that, requests are left to finish."""
        is_news = time.monotonic() >= self._until
        self._people, self._until = people, time.monotonic() + LINGER_SECONDS
        if is_news:
            self._withdraw_excess()

    def _withdraw_excess(self) -> None:
        """The newest go first, since they are last in the server's queue. Live ones go after all the others."""
        newest_first = self._flights[::-1]
        for flight in sorted(newest_first, key=lambda flight: flight.live):
            if len(self._flights) > self.size and self._lanes[flight.live] > self._least:
                self._drop(flight)
                flight.withdrawal.reschedule(0)

    def _drop(self, flight: Flight) -> None:
        if flight in self._flights:
            self._flights.remove(flight)
            self._lanes[flight.live] -= 1

    @property
    def _least(self) -> int:
        """For live work and for the rest, each. It grows with the crowd, which would else take the whole server."""
        return max(FEWEST, self._people // 2)
