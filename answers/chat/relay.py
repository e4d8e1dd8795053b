"""A model that the caller calls itself. Requests go out as events and replies come back, so no key comes here."""

import asyncio
import json
import secrets
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from answers.chat.memory import Reader
from jobs.llm.client import REFUSES_TOOLS, ToolsRefusedError
from jobs.llm.protocol import Answer, read_reply
from schemas.calls import Reply
from schemas.errors import BadInputError, KvarnError, NotFoundError, TooLongError, UnavailableError

CALL_SECONDS, TURN_SECONDS = 120, 600
LONGEST_REPLY = 32_000  # characters, without the reasoning. The guards read all of it
ESSENTIAL = ("model", "messages", "tools")
REFUSED = (400, 413, 422)
TROUBLES = {0: "unreachable", 401: "key", 403: "key", 402: "quota", 429: "quota", 404: "model", 408: "slow"}


class Relayed(BaseModel):
    """What the provider answered."""

    model_config = ConfigDict(extra="forbid")

    status: int = Field(ge=0, le=599, description="Its HTTP status, or 0 if it could not be reached.")
    body: Any = Field(None, description="Its JSON, for status 200. Send no error's text, which can quote the key.")


class Relay:
    """The calls that await a reply. An id is good once, and only from the reader that it was sent to."""

    def __init__(self) -> None:
        self._awaited: dict[str, tuple[Reader, asyncio.Future[Relayed]]] = {}

    async def call(self, reader: Reader, send: Callable[[str], None]) -> Relayed:
        id, reply = secrets.token_urlsafe(), asyncio.Future[Relayed]()
        self._awaited[id] = (reader, reply)
        try:
            send(id)
            return await reply
        finally:
            self._awaited.pop(id, None)

    def awaits(self, id: str) -> bool:
        return id in self._awaited

    def hand_back(self, id: str, reader: Reader, relayed: Relayed) -> None:
        caller, reply = self._awaited.get(id, (None, None))
        if not reply or reply.done() or caller != reader:
            raise NotFoundError("No call of yours awaits this reply. It has had one, or its turn has gone on.")
        reply.set_result(relayed)


class RelayedModel:
    """The `Completer` of one turn. `trouble` names what the reader should be told."""

    def __init__(self, relay: Relay, reader: Reader, send: Callable[[str, dict[str, Any]], None]) -> None:
        self.trouble: str | None = None
        self._relay, self._reader, self._send = relay, reader, send
        self._deadline = time.monotonic() + TURN_SECONDS
        self._is_away = self._takes_only_essentials = False

    async def complete(self, request: dict[str, Any], patience: float, prefix: str | None = None) -> Reply:
        """A provider that is away, or refuses the key, is not called again in this turn."""
        if self._is_away:
            raise UnavailableError("the caller's own model has failed earlier in the turn")
        started, self.trouble = time.monotonic(), "slow"  # which stands if the role gives up waiting
        relayed = await self._call(request)
        if relayed.status in REFUSED and not self._takes_only_essentials:
            self._takes_only_essentials = True  # providers differ on seed, max_tokens and response_format
            relayed = await self._call(request)
        if relayed.status != 200:
            raise self._fault(relayed.status, request)
        reply = _reply_in(relayed, seconds := time.monotonic() - started)
        self.trouble = None if reply else "unreadable"
        return reply or Reply("", None, "stop", None, None, seconds)

    async def _call(self, request: dict[str, Any]) -> Relayed:
        if self._takes_only_essentials:
            request = {name: request[name] for name in ESSENTIAL if name in request}
        with suppress(TimeoutError):
            async with asyncio.timeout(min(CALL_SECONDS, self._deadline - time.monotonic())):
                return await self._relay.call(self._reader, lambda id: self._send(id, request))
        return Relayed(status=408)

    def _fault(self, status: int, request: dict[str, Any]) -> KvarnError:
        cause = f"the caller's own provider answers {status}" if status else "the caller's own provider is unreachable"
        if "tools" in request and status in REFUSES_TOOLS:
            self.trouble = None
            return ToolsRefusedError(cause)
        if status in REFUSED:
            self.trouble = "refused"
            return (TooLongError if status == 413 else BadInputError)(cause)
        self.trouble, self._is_away = TROUBLES.get(status, "failing"), True
        return UnavailableError(cause)


def _reply_in(relayed: Relayed, seconds: float) -> Reply | None:
    """The counts of tokens are the caller's word, and stay out of the log."""
    with suppress(ValueError, RecursionError):
        reply = read_reply(Answer(200, json.dumps(relayed.body), 0, seconds))
        reply = replace(reply, reasoning=None, prompt_tokens=None, completion_tokens=None)
        return reply if len(repr(reply)) <= LONGEST_REPLY else None
    return None
