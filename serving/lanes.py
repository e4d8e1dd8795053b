"""Slow work runs a few at a time, so that it leaves threads, connections and memory for search."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from http import HTTPStatus
from typing import TypeVar

import anyio
from fastapi import HTTPException
from fastapi.concurrency import run_in_threadpool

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
