"""Opens a client for a language model, for someone who waits for the reply. Ingestion has its own, in Ray."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from jobs.llm.client import ModelClient
from jobs.llm.servers import DEFAULT_SLOTS
from jobs.llm.transport import new_session
from schemas.errors import UnavailableError
from schemas.models import Casting, Model
from store.database import Connection
from store.model_servers import with_servers


@asynccontextmanager
async def reach(connection: Connection, casting: Casting, seconds: float) -> AsyncIterator[ModelClient]:
    """Also a vLLM that Kvarn has started. Raises `UnavailableError` if the whole block takes longer than this."""
    model, seconds = with_servers(connection, casting), min(seconds, casting.model.timeout)
    async with client_of(model) as client, within(seconds):
        yield client


@asynccontextmanager
async def client_of(model: Model) -> AsyncIterator[ModelClient]:
    async with new_session() as session:
        client = ModelClient(session, model)
        client.fleet.replace(dict.fromkeys(model.urls, model.slots or DEFAULT_SLOTS))
        yield client


@asynccontextmanager
async def within(seconds: float) -> AsyncIterator[None]:
    try:
        async with asyncio.timeout(seconds):
            yield
    except TimeoutError:
        raise UnavailableError(f"it gave no reply within {seconds:g} s") from None
