"""How large a request's body may be."""

import asyncio
import re
from contextlib import suppress
from http import HTTPStatus

from fastapi import Request, Response
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Send

from schemas.access import Grant
from schemas.events import MAX_EVENT_BYTES
from schemas.kinds import Kind
from schemas.papers import MAX_FILE_BYTES

MAX_BODY_BYTES = 2**20
MAX_EVENTS_BYTES = 2 * MAX_EVENT_BYTES
MAX_UPLOAD_BYTES = 8 * MAX_FILE_BYTES
LINGER_SECONDS = 5
UPLOAD = re.compile(r"/tenders|/v1/packs/.+/(files|workbook)")  # these go to disk, and all others into memory


def body_limit(request: Request, grant: Grant) -> int:
    """A route checks the grant only once its body is read, so the right to send a large one is checked here."""
    path, sends = request.scope["path"], request.method == "POST"
    limit = MAX_BODY_BYTES
    if sends and path == "/v1/events":
        grant.require_writing()
        limit = MAX_EVENTS_BYTES
    elif sends and UPLOAD.fullmatch(path):
        grant.require_writing(Kind.TENDER)
        limit = MAX_UPLOAD_BYTES
    if int(request.headers.get("content-length", 0)) > limit:
        raise _too_large(limit)
    return limit


async def call_within(limit: int, app: ASGIApp, request: Request, send: Send) -> None:
    """Counts a body that comes in chunks. Past the limit, whatever the route makes of that is replaced by the 413."""
    received = 0

    async def counted() -> Message:
        nonlocal received
        message = await request.receive()
        received += len(message.get("body", b""))
        if received > limit:
            raise _too_large(limit)
        return message

    async def unless_exceeded(message: Message) -> None:
        if received <= limit:
            await send(message)

    try:
        await app(request.scope, counted, unless_exceeded)
    finally:
        if received > limit:
            raise _too_large(limit)


async def answer_unread(request: Request, response: Response, send: Send) -> None:
    """Closing on a client that is still sending resets the connection, and loses the answer. So the rest is dropped."""
    await send({"type": "http.response.start", "status": response.status_code, "headers": response.raw_headers})
    await send({"type": "http.response.body", "body": response.body, "more_body": True})
    if request.headers.get("connection", "").lower() == "close":
        with suppress(TimeoutError):
            async with asyncio.timeout(LINGER_SECONDS):
                while (await request.receive()).get("more_body"):
                    pass
    await send({"type": "http.response.body"})


def _too_large(limit: int) -> HTTPException:
    return HTTPException(HTTPStatus(413), f"The body is over the limit of {limit >> 20:,} MiB. Send less at a time.")
