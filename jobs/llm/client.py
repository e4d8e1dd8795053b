"""Sends requests to a model's servers, and tells a server's fault from a request's."""

import asyncio
from contextlib import suppress
from typing import Any

import aiohttp

from jobs.llm.protocol import Answer, length_of, read_reply
from jobs.llm.servers import Fleet, Server
from jobs.llm.transport import call
from schemas.calls import Reply
from schemas.errors import BadInputError, TooLongError, UnavailableError
from schemas.models import Model

OVERLOADED = (408, 429, 529)
REFUSES_TOOLS = (400, 422, 500, 501)
CURES = {
    401: "Check the key.",
    403: "Check the key.",
    404: "Check the model's name and the address.",
    400: "If it cannot take a schema or a field, set the role's format, max_tokens or omit.",
}
# These statuses can be about one request. It takes that many, each followed by a good answer to a trivial request.
OWN_FAULTS_TO_GIVE_UP = {400: 1, 403: 1, 422: 1, 451: 1, 200: 5, 500: 5, 502: 5, 504: 5}
RETRIES_BEFORE_ASKING = 2
# A server that drops the start of a prompt shows it only by counting far fewer tokens than such a text can have.
CUT_PROMPT_TOKENS, MOST_CHARACTERS_PER_TOKEN = 1000, 7


class ToolsRefusedError(BadInputError):
    """The server takes no `tools`, or cannot read its own model's calls."""


class ModelClient:
    def __init__(self, session: aiohttp.ClientSession, model: Model) -> None:
        self.fleet = Fleet()
        self._session, self._model = session, model
        self._has_replied = False

    async def complete(self, request: dict[str, Any], patience: float, prefix: str | None = None) -> Reply:
        """Raises `UnavailableError` when no server has been open for `patience` seconds.

        Requests with one `prefix` go to one server while it has room, since that server has the prefix cached.
        A request that is withdrawn, to make room for someone who waits, is sent again.
        """
        doubts = 0
        while True:
            async with self.fleet.slot(patience, prefix) as server, server.share.flight() as flight:
                answer = await self._post(server, request)
                if answer and (reply := _reply_in(answer)):
                    server.answered()
                    server.share.learn(flight, reply)
                    self._has_replied = True
                    return _unless_prompt_was_cut(reply, request)
                if not (answer and await self._may_be_own_fault(server, request, answer, doubts)):
                    continue  # the server has been set back, so the next slot is waited for
                doubts += 1
            await asyncio.sleep(min(0.1 * 2**doubts, 2))

    async def _post(self, server: Server, request: dict[str, Any]) -> Answer | None:
        try:
            url = f"{server.url}/chat/completions"
            return await call(self._session, url, self._model.api_key, self._model.timeout, request)
        except UnavailableError as error:
            server.set_back(str(error), overloaded=False)
        except TimeoutError:
            server.set_back(f"is slow: no reply within {self._model.timeout:g} s", overloaded=True)
        return None

    async def _may_be_own_fault(self, server: Server, request: dict[str, Any], answer: Answer, doubts: int) -> bool:
        """Raises once that is certain, and sets the server back where the fault is the server's."""
        is_proven = self._has_replied or "tools" in request  # tools would make a trivial request long too
        if answer.says_too_long and (is_proven or await self._takes_trivial_request(server, request, briefly=False)):
            raise TooLongError(f"the server {answer.complaint}")
        if "tools" in request and answer.status in REFUSES_TOOLS:
            raise ToolsRefusedError(f"the server {answer.complaint}")
        needed = None if answer.retry_after or answer.says_too_long else OWN_FAULTS_TO_GIVE_UP.get(answer.status)
        unasked = RETRIES_BEFORE_ASKING if needed and needed > 1 else 0
        if needed and (doubts < unasked or await self._takes_trivial_request(server, request)):
            if doubts + 1 >= unasked + needed:
                raise BadInputError(f"the server takes other requests, but to this one it {answer.complaint}")
            return True
        overloaded = answer.status in OVERLOADED
        complaint = f"is rate-limiting, and {answer.complaint}" if answer.status == 429 else answer.complaint
        server.set_back(f"{complaint} {CURES.get(answer.status, '')}".strip(), overloaded, answer.retry_after)
        return False

    async def _takes_trivial_request(self, server: Server, request: dict[str, Any], briefly: bool = True) -> bool:
        """Not briefly, it shows whether max_tokens alone is too much for the window."""
        if server.paused:
            return False
        short = {name: 16 for name in ("max_tokens", "max_completion_tokens") if briefly and name in request}
        answer = await self._post(server, request | short | {"messages": [{"role": "user", "content": "Hello."}]})
        return bool(answer and _reply_in(answer))


def _reply_in(answer: Answer) -> Reply | None:
    with suppress(ValueError):
        return read_reply(answer) if answer.status == 200 else None
    return None


def _unless_prompt_was_cut(reply: Reply, request: dict[str, Any]) -> Reply:
    characters = length_of(request["messages"])
    if CUT_PROMPT_TOKENS <= (reply.prompt_tokens or 0) < characters / MOST_CHARACTERS_PER_TOKEN:
        raise TooLongError(f"the server read only {reply.prompt_tokens} tokens of {characters} characters")
    return reply
