"""How chats and ingestion share a model's server: `python -m benchmarks.sharing`, beside a running stack.

The server is the tests' scripted one, which queues in order. Ingestion is a caller's client with an endless backlog
and no ledger, and it hears of the chats through the stack's Postgres. Nothing is stored.
"""

import asyncio
import random
import time
from collections.abc import AsyncIterator, Coroutine, Iterable
from contextlib import asynccontextmanager
from statistics import mean
from typing import Any

import psycopg
from aiohttp import web

from answers.agent.attention import attention
from answers.agent.models import client_of
from answers.resources import Resources
from jobs.embedding.embedders import Embedders
from jobs.llm.servers import DEFAULT_SLOTS
from jobs.llm.sharing import is_live
from jobs.llm.switchboard import Switchboard
from jobs.llm.transport import new_session
from ops.cli.reaching import running_stack
from schemas.models import Model
from schemas.settings import load_settings
from store.attention import room_asked
from store.pool import Pool
from tests.scripted import MODEL, ScriptedServer, completion

TOKENS, SECONDS_PER_TOKEN = 100, 0.01
SETTLING_SECONDS, MEASURED_SECONDS = 5, 10
CHATS = 20


async def writing(request: dict[str, Any]) -> web.Response:
    await asyncio.sleep(request["max_tokens"] * SECONDS_PER_TOKEN * random.uniform(0.9, 1.1))
    return completion("Bron öppnar.", completion_tokens=request["max_tokens"])


def request_for(tokens: int) -> dict[str, Any]:
    return {"messages": [{"role": "user", "content": "Bron."}], "max_tokens": tokens}


@asynccontextmanager
async def meanwhile(loops: Iterable[Coroutine[Any, Any, None]]) -> AsyncIterator[None]:
    async with asyncio.TaskGroup() as group:
        tasks = [group.create_task(loop) for loop in loops]
        yield
        for task in tasks:
            task.cancel()


class Trial:
    def __init__(self, resources: Resources, url: str) -> None:
        self._resources, self._model, self._ingested = resources, Model(name=MODEL, urls=[url]), 0

    async def call(self) -> float:
        started = time.monotonic()
        async with client_of(self._model) as client:
            await client.complete(request_for(TOKENS), 0)
        return time.monotonic() - started

    async def chat(self, waits: list[float]) -> None:
        async with attention(self._resources.pool.connection, self._model):
            while True:
                waits.append(await self.call())

    async def rate(self) -> float:
        await asyncio.sleep(SETTLING_SECONDS)
        before = self._ingested
        await asyncio.sleep(MEASURED_SECONDS)
        return (self._ingested - before) / MEASURED_SECONDS

    @asynccontextmanager
    async def backlog(self) -> AsyncIterator[None]:
        async with new_session() as session:
            board = Switchboard(session, {MODEL: self._model})
            board.clients[MODEL].fleet.replace(dict.fromkeys(self._model.urls, DEFAULT_SLOTS))
            async with meanwhile([self._listen(board), *(self._ingest(board) for _ in range(2 * DEFAULT_SLOTS))]):
                yield

    async def _ingest(self, board: Switchboard) -> None:
        is_live.set(False)
        while True:
            await board.clients[MODEL].complete(request_for(random.randint(TOKENS // 2, TOKENS * 3 // 2)), 0)
            self._ingested += 1

    async def _listen(self, board: Switchboard) -> None:
        url = self._resources.settings.database_url or ""
        async with await psycopg.AsyncConnection.connect(url, autocommit=True) as connection:
            await connection.execute("LISTEN kvarn_work")
            async for notice in connection.notifies():
                if asked := room_asked(notice.payload):
                    board.make_room(*asked)


async def measure(trial: Trial) -> None:
    alone = mean([await trial.call() for _ in range(3)])
    async with trial.backlog():
        full = await trial.rate()
        print(f"  a call that asks for no room: {await trial.call() / alone:.1f} times its {alone:.2f} s alone")
        for chats in (1, CHATS):
            waits: list[float] = []
            async with meanwhile(trial.chat(waits) for _ in range(chats)):
                rate = await trial.rate()
            calls = f"a call {mean(waits) / alone:.1f} times, the longest {max(waits) / alone:.1f} times"
            print(f"  {chats} chatting: {calls}; ingestion {rate / full:.2f} of its {full:.1f} a second", flush=True)


def main() -> None:
    settings = load_settings()
    settings = settings if settings.database_url else running_stack()
    with Pool(settings.database_url) as pool:
        for slots in (8, 256):
            print(f"a server that works on {slots} at a time")
            with ScriptedServer(writing, slots=slots) as server:
                asyncio.run(measure(Trial(Resources(settings, pool, Embedders(settings, cpus=1)), server.url)))


if __name__ == "__main__":
    main()
