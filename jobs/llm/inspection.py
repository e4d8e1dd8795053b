"""Asks a server, before any work, whether it has the model and takes the key."""

import asyncio
import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

import aiohttp
from pydantic import BaseModel, Field, ValidationError

from jobs.llm.protocol import Answer
from jobs.llm.servers import DEFAULT_SLOTS
from jobs.llm.transport import call, new_session
from schemas.errors import SetupError, UnavailableError
from schemas.models import Model
from schemas.settings import hub_url

PATIENCE_SECONDS = 5


class _Listed(BaseModel):
    id: str
    owned_by: str | None = None
    aliases: list[str] = []


class _Listing(BaseModel):
    data: list[_Listed] = []


class _Properties(BaseModel):
    total_slots: int = Field(ge=1)


@dataclass(frozen=True)
class Inspection:
    """`label` names the setting in messages. Each question raises `UnavailableError` if the server is away."""

    session: aiohttp.ClientSession
    url: str
    key: str | None
    label: str

    async def verify(self, model: Model) -> None:
        """Raises `SetupError` for a wrong key or name. A completion is asked for only where the list proves nothing."""
        listing = await self._listing()
        names = [name for listed in listing for name in (listed.id, *listed.aliases)]
        if names and not {model.name, f"{model.name}:latest", f"models/{model.name}"} & set(names):
            raise SetupError(f"{self.label}: {self.url} has no model {model.name}. It has {', '.join(names[:20])}.")
        if await self._llama_cpp_slots(listing):
            return
        if not names or (self.key and await self._lists_without_key()):
            await self._try_one_token(model.name)

    async def slots(self, model: Model) -> int:
        """How many requests to keep in flight."""
        return model.slots or await self._llama_cpp_slots(await self._listing()) or DEFAULT_SLOTS

    async def _llama_cpp_slots(self, listing: list[_Listed]) -> int | None:
        """It has few, and says how many. Unlike its list of models, the answer takes the key."""
        if any(listed.owned_by == "llamacpp" for listed in listing):
            with suppress(ValidationError):
                properties = await self._ask(f"{self.url.removesuffix('/v1')}/props")
                return _Properties.model_validate_json(properties.body).total_slots
        return None

    async def _listing(self) -> list[_Listed]:
        """Empty where the server has no list."""
        try:
            return _Listing.model_validate_json((await self._ask(f"{self.url}/models")).body).data
        except ValidationError:
            return []

    async def _lists_without_key(self) -> bool:
        return (await call(self.session, f"{self.url}/models", None, PATIENCE_SECONDS)).status == 200

    async def _try_one_token(self, name: str) -> None:
        request = {"model": name, "messages": [{"role": "user", "content": "Hello."}], "max_tokens": 1}
        answer = await self._ask(f"{self.url}/chat/completions", request)
        if answer.status in (404, 405) or 300 <= answer.status < 400:
            raise SetupError(f"{self.label}: asked for the model {name}, {self.url} {answer.complaint}")

    async def _ask(self, url: str, request: dict[str, Any] | None = None) -> Answer:
        try:
            answer = await call(self.session, url, self.key, PATIENCE_SECONDS, request)
        except TimeoutError:
            raise UnavailableError(f"is slow: no answer within {PATIENCE_SECONDS} s") from None
        if answer.status in (401, 403):
            setting = "llm_api_key (KVARN_LLM_API_KEY)" if self.label.startswith("llm_") else f"{self.label}.api_key"
            raise SetupError(f"{setting} is {'wrong' if self.key else 'missing'}: {self.url} {answer.complaint}")
        if answer.status == 429 or answer.status >= 502:
            raise UnavailableError(answer.complaint)
        return answer


def inspect_servers(model: Model, label: str) -> list[str]:
    """Raises `SetupError` for a wrong key or name, and returns a line for each server that is away."""

    async def inspect(url: str) -> str | None:
        async with new_session() as session:
            try:
                await Inspection(session, url, model.api_key, label).verify(model)
            except (UnavailableError, TimeoutError) as error:
                return f"{label}: {url} {error}"
        return None

    async def inspect_all() -> list[str | None]:
        return await asyncio.gather(*map(inspect, model.urls))

    return [line for line in asyncio.run(inspect_all()) if line]


def require_weights(model: Model, label: str) -> None:
    """For a model that vLLM is to load on this machine. A hub that cannot be reached proves nothing."""
    hub = hub_url()

    async def hub_lacks_it() -> bool:
        async with new_session() as session:
            with suppress(UnavailableError, TimeoutError):
                url = f"{hub}/api/models/{quote(model.name.partition(':')[0])}"
                return (await call(session, url, os.environ.get("HF_TOKEN"), PATIENCE_SECONDS)).status in (401, 404)
        return False

    folder = Path(model.name)
    missing = not folder.exists() if folder.is_absolute() else asyncio.run(hub_lacks_it())
    if missing:
        raise SetupError(f"{label}: {model.name} is neither a folder nor on {hub}. A private model needs HF_TOKEN.")
