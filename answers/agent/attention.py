"""While someone waits for a model, asks ingestion to leave room on its servers, and limits the calls at once."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, asynccontextmanager, suppress
from weakref import WeakValueDictionary

from jobs.llm.sharing import queue_of
from schemas.errors import UnavailableError
from schemas.models import Model
from store.attention import ask_for_room
from store.database import Connection

REMINDER_SECONDS = 1

Lender = Callable[[], AbstractContextManager[Connection]]

_waiting = Counter[str]()
_messenger = ThreadPoolExecutor(1)  # a Postgres that hangs takes no thread from a turn
_gates = WeakValueDictionary[tuple[object, ...], asyncio.Semaphore]()


@asynccontextmanager
async def attention(lend: Lender, model: Model) -> AsyncIterator[None]:
    """`model` has its addresses. Nothing is stored: the request lapses unless it is repeated, and nobody awaits it."""
    queues = [queue_of(model, url) for url in model.urls]
    _waiting.update(queues)
    reminding = asyncio.create_task(_keep_asking(lend, queues))
    try:
        yield
    finally:
        reminding.cancel()
        _waiting.subtract(queues)


def gate_of(model: Model) -> asyncio.Semaphore | None:
    """One for all who use the model on this event loop, if its `slots` is set."""
    if not (model.slots and model.urls):
        return None
    key = (asyncio.get_running_loop(), model.name, model.slots, *model.urls)
    return _gates.setdefault(key, asyncio.Semaphore(model.slots * len(model.urls)))


async def _keep_asking(lend: Lender, queues: list[str]) -> None:
    def ask() -> None:
        with suppress(UnavailableError), lend() as connection:
            for queue in queues:
                ask_for_room(connection, queue, _waiting[queue] // len(queues))

    while True:
        await asyncio.get_running_loop().run_in_executor(_messenger, ask)
        await asyncio.sleep(REMINDER_SECONDS)
