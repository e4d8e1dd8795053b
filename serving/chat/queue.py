"""Turns are worked on a few at a time. The others wait in the order that they came, and hear their place."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from http import HTTPStatus

from fastapi import HTTPException

from serving.lanes import RETRY_SOON

LONGEST_QUEUE = 500
MOST_WAITING_OF_A_CLIENT = 50
FULL = "{} chats are waiting already, which is the most. Try again."


@dataclass(eq=False)
class Ticket:
    """`client` is the address of a public caller. Place 0 is being served."""

    client: str | None
    place: int = -1
    moved: asyncio.Event = field(default_factory=asyncio.Event)

    async def places(self) -> AsyncIterator[int]:
        """Each new place in the queue, until the turn may begin."""
        while self.place:
            self.moved.clear()
            yield self.place
            await self.moved.wait()


class ChatQueue:
    """One public client is served `share` turns at a time, and others pass its further ones."""

    def __init__(self, width: int, share: int) -> None:
        self._width, self._share = width, share
        self._tickets: list[Ticket] = []

    @contextmanager
    def ticket(self, client: str | None) -> Iterator[Ticket]:
        self._require_room(client)
        self._tickets.append(ticket := Ticket(client))
        self._move_up()
        try:
            yield ticket
        finally:
            self._tickets.remove(ticket)
            self._move_up()

    def _require_room(self, client: str | None) -> None:
        waiting = Counter(ticket.client for ticket in self._tickets if ticket.place)
        if waiting.total() >= LONGEST_QUEUE:
            raise HTTPException(HTTPStatus.TOO_MANY_REQUESTS, FULL.format(LONGEST_QUEUE), RETRY_SOON)
        if client and waiting[client] >= MOST_WAITING_OF_A_CLIENT:
            detail = f"From your address, {FULL.format(MOST_WAITING_OF_A_CLIENT)}"
            raise HTTPException(HTTPStatus.TOO_MANY_REQUESTS, detail, RETRY_SOON)

    def _move_up(self) -> None:
        served, ahead = Counter(ticket.client for ticket in self._tickets if not ticket.place), 0
        for ticket in (ticket for ticket in self._tickets if ticket.place):
            if served.total() < self._width and (not ticket.client or served[ticket.client] < self._share):
                served[ticket.client] += 1
                place = 0
            else:
                place = ahead = ahead + 1
            if place != ticket.place:
                ticket.place = place
                ticket.moved.set()
