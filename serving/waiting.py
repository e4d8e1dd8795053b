"""Work that a caller waits for, whole or as a stream of events. Hanging up ends it."""

import asyncio
import json
from collections.abc import AsyncIterator, Callable, Coroutine
from http import HTTPStatus
from typing import Any, Protocol

from fastapi import Request, Response
from fastapi.sse import KEEPALIVE_COMMENT, EventSourceResponse, format_sse_event
from pydantic import BaseModel

from schemas.access import Grant
from schemas.errors import KvarnError
from serving.refusals import told_to

KEEP_ALIVE_SECONDS = 10
EVENTS = "text/event-stream"
UNBUFFERED = {"Cache-Control": "no-cache", "X-Accel-Buffering": "no"}


class Emit(Protocol):
    def __call__(self, event: str, **data: object) -> None: ...


Work = Callable[[Emit], Coroutine[None, None, BaseModel]]


def giving(media_type: str) -> dict[int | str, dict[str, Any]]:
    return {200: {"content": {media_type: {"schema": {"type": "string"}}}}}


def wants_events(request: Request) -> bool:
    return EVENTS in request.headers.get("accept", "").lower()


async def unless_hung_up(request: Request, work: Coroutine[None, None, BaseModel]) -> Response:
    working = asyncio.create_task(work)
    hanging_up = asyncio.ensure_future(request.receive())  # the body is read, so nothing else can come
    try:
        await asyncio.wait((working, hanging_up), return_when=asyncio.FIRST_COMPLETED)
        if not working.done():
            return Response(status_code=HTTPStatus.NO_CONTENT)
        return Response(working.result().model_dump_json(), media_type="application/json")
    finally:
        working.cancel()
        hanging_up.cancel()


def as_events(work: Work, last: str, grant: Grant) -> Response:
    """What the work emits, and then its result as the event `last`, or else an `error`."""
    return EventSourceResponse(_events(work, last, grant), headers=UNBUFFERED)


async def _events(work: Work, last: str, grant: Grant) -> AsyncIterator[bytes]:
    events: asyncio.Queue[bytes | None] = asyncio.Queue()
    working = asyncio.create_task(work(lambda event, **data: events.put_nowait(_event(event, **data))))
    working.add_done_callback(lambda _: events.put_nowait(None))
    try:
        while event := await _next(events):
            yield event
        yield format_sse_event(event=last, data_str=working.result().model_dump_json())
    except KvarnError as error:
        yield _event("error", detail=told_to(grant, error))
    finally:
        working.cancel()


async def _next(events: asyncio.Queue[bytes | None]) -> bytes | None:
    try:
        return await asyncio.wait_for(events.get(), KEEP_ALIVE_SECONDS)
    except TimeoutError:
        return KEEPALIVE_COMMENT


def _event(event: str, **data: object) -> bytes:
    return format_sse_event(event=event, data_str=json.dumps(data))
