"""Slow work runs a few at a time, so that it leaves threads, connections and memory for search."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from http import HTTPStatus
from typing import TypeVar

import anyio
from fastapi import HTTPException
from fastapi.concurrency import run_in_threadpool

from answers.resources import Resources
from store.database import Connection

T = TypeVar("T")

PATIENCE_SECONDS = 10
RETRY_SOON = {"Retry-After": "5"}


class Lane:
    def __init__(self, work: str, width: int) -> None:
        self._turns = anyio.Semaphore(width)
        self._full = f"{width} {work} are under way, which is the most at once. Try again."

    async def run(self, task: Callable[[], T]) -> T:
        async with self.turn():
            return await run_in_threadpool(task)

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        """A caller holds no thread while waiting for a turn."""
        try:
            with anyio.fail_after(PATIENCE_SECONDS):
                await self._turns.acquire()
        except TimeoutError:
            raise HTTPException(HTTPStatus.TOO_MANY_REQUESTS, self._full, RETRY_SOON) from None
        try:
            yield
        finally:
            self._turns.release()


ASKING = Lane("questions", 8)
DRAWING = Lane("workbooks and charts", 2)
CALCULATING = Lane("calculations", 4)
SENDING = Lane("requests with events", 8)
EXPLAINING = Lane("explanations", 4)
SEARCHING = Lane("searches", 4)
QUERYING = Lane("queries", 4)
VERIFYING = Lane("checks of texts", 2)
LAYING_OUT = Lane("layouts of answers", 4)
RESEARCHING = Lane("calls of tools", 4)
UPLOADS = Lane("uploads", 4)
PLACES_IN_LINE = anyio.Semaphore(200)  # for searches


async def in_turn(shared: Resources, question: Callable[[Connection], T]) -> T:
    """Runs a search in its lane. Only so many may wait, so that a rush cannot use up the service's sockets."""

    def ask() -> T:
        with shared.pool.connection() as connection:
            return question(connection)

    if not PLACES_IN_LINE.value:
        raise HTTPException(HTTPStatus.SERVICE_UNAVAILABLE, "Too many searches are waiting. Try again.", RETRY_SOON)
    async with PLACES_IN_LINE:
        return await SEARCHING.run(ask)
