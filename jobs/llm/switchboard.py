"""One client for each model, so that the roles that share a model also share its slots."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress

import aiohttp

from jobs.llm.client import ModelClient
from jobs.llm.inspection import Inspection
from jobs.llm.sharing import queue_of
from schemas.errors import KvarnError
from schemas.models import Model

Addresses = Mapping[str, Sequence[str]]


class Switchboard:
    """Models and their addresses go by label."""

    def __init__(self, session: aiohttp.ClientSession, models: Mapping[str, Model]) -> None:
        self.clients = {label: ModelClient(session, model) for label, model in models.items()}
        self._session, self._models = session, models

    async def follow(self, label: str, addresses: Callable[[], Addresses], on_news: Callable[[], None]) -> None:
        """Each server is asked for its slots until it answers. Its faults show in the requests themselves."""
        slots: dict[str, int] = {}
        while True:
            urls = addresses()[label]
            unknown = [url for url in urls if url not in slots]
            found = await asyncio.gather(*(self._slots_of(self._models[label], url) for url in unknown))
            slots |= {url: count for url, count in zip(unknown, found, strict=True) if count}
            self.clients[label].fleet.replace({url: slots.get(url, 1) for url in urls})
            if unknown:
                on_news()
            await asyncio.sleep(1 if all(found) else 3)

    def make_room(self, queue: str, people: int) -> None:
        for label, client in self.clients.items():
            for server in client.fleet.servers:
                if queue_of(self._models[label], server.url) == queue:
                    server.share.make_room(people)

    async def _slots_of(self, model: Model, url: str) -> int | None:
        with suppress(KvarnError):
            return await Inspection(self._session, url, model.api_key, "").slots(model)
        return None
