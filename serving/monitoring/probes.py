"""Asks Postgres or Kafka with a time limit, since either may be frozen. Callers at once share one thread."""

import asyncio
from collections.abc import Callable
from typing import Generic, TypeVar

from schemas.errors import KvarnError, UnavailableError
from schemas.settings import Settings
from streams.status import STATUS_PATIENCE_SECONDS

T = TypeVar("T")

PATIENCE_SECONDS = STATUS_PATIENCE_SECONDS + 0.5  # Kafka's client has given up by then, and can tell why


class Probe(Generic[T]):
    def __init__(self, server: str, ask: Callable[[Settings], T]) -> None:
        self._server, self._ask = server, ask
        self._asking: dict[int, asyncio.Future[T | KvarnError]] = {}

    async def __call__(self, settings: Settings) -> T | KvarnError:
        """The answer, or why there is none. Whoever comes while the question is open shares it."""
        key = id(settings)
        if key not in self._asking:
            self._asking[key] = asyncio.get_running_loop().run_in_executor(None, self._answer, settings)
            self._asking[key].add_done_callback(lambda _: self._asking.pop(key))
        try:
            return await asyncio.wait_for(asyncio.shield(self._asking[key]), PATIENCE_SECONDS)
        except TimeoutError:
            return UnavailableError(f"{self._server} has not answered in {PATIENCE_SECONDS:g} s.")

    def _answer(self, settings: Settings) -> T | KvarnError:
        try:
            return self._ask(settings)
        except KvarnError as error:
            return error
