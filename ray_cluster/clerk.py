"""The store, for tasks on an event loop. Hundreds of them ask the same thing, so it is asked for all at once."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import Any, Generic, TypeVar

from schemas.errors import UnavailableError
from store.database import Connection
from store.pool import Pool

T = TypeVar("T")
Item = TypeVar("Item")

CONNECTIONS = 5
GATHERING_SECONDS = 0.02


class Clerk:
    def __init__(self, database_url: str | None) -> None:
        self._pool, self._threads = Pool(database_url), ThreadPoolExecutor(CONNECTIONS)

    def __enter__(self) -> "Clerk":
        self._pool.__enter__()
        return self

    def __exit__(self, *_: object) -> None:
        self._threads.shutdown()
        self._pool.__exit__()

    async def ask(self, action: Callable[..., T], *arguments: Any) -> T:
        def act() -> T:
            with self._pool.connection() as connection:
                return action(connection, *arguments)

        return await asyncio.get_running_loop().run_in_executor(self._threads, act)

    async def insist(self, action: Callable[..., T], *arguments: Any) -> T:
        """A reply that has been paid for outlasts an outage of Postgres."""
        while True:
            with suppress(UnavailableError):
                return await self.ask(action, *arguments)
            await asyncio.sleep(1)

    def gathering(self, action: Callable[[Connection, list[Item]], Sequence[T]]) -> Callable[[Item], Awaitable[T]]:
        """`action` takes many items and gives a result for each. What is returned takes one."""
        return _Gathering[Item, T](partial(self.insist, action))


class _Gathering(Generic[Item, T]):
    def __init__(self, act: Callable[[list[Item]], Awaitable[Sequence[T]]]) -> None:
        self._act = act
        self._waiting: list[tuple[Item, asyncio.Future[T]]] = []
        self._serving: asyncio.Task[None] | None = None

    def __call__(self, item: Item) -> asyncio.Future[T]:
        result: asyncio.Future[T] = asyncio.get_running_loop().create_future()
        self._waiting.append((item, result))
        if not self._serving or self._serving.done():
            self._serving = asyncio.create_task(self._serve())
        return result

    async def _serve(self) -> None:
        while self._waiting:
            await asyncio.sleep(GATHERING_SECONDS)
            taken, self._waiting = self._waiting, []
            await self._settle(taken)

    async def _settle(self, taken: list[tuple[Item, asyncio.Future[T]]]) -> None:
        """If the whole fails, each is tried alone, and the error goes to the task that caused it.

        An item is seen to even if its task has been cancelled, and then nobody is told.
        """
        try:
            outcomes = await self._act([item for item, _ in taken])
        except Exception as error:  # noqa: BLE001
            if len(taken) > 1:
                for alone in taken:
                    await self._settle([alone])
            elif not (result := taken[0][1]).cancelled():
                result.set_exception(error)
        else:
            for (_, result), outcome in zip(taken, outcomes, strict=True):
                if not result.cancelled():
                    result.set_result(outcome)
