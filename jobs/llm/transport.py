"""One HTTP exchange with a model's server. It stands apart because aiohttp is slow to import."""

import time
from typing import Any

import aiohttp

from jobs.llm.protocol import Answer
from schemas.errors import UnavailableError
from schemas.retry_after import seconds_asked

MAX_ANSWER_BYTES = 8 * 2**20


async def call(
    session: aiohttp.ClientSession, url: str, key: str | None, timeout: float, request: dict[str, Any] | None = None
) -> Answer:
    """Follows no redirect, so a document and its key go only where the user said."""
    started, body = time.monotonic(), bytearray()
    try:
        async with session.request(
            "GET" if request is None else "POST",
            url,
            json=request,
            headers={"Authorization": f"Bearer {key}"} if key else {},
            timeout=aiohttp.ClientTimeout(total=timeout, sock_connect=10),
            allow_redirects=False,
        ) as response:
            while len(body) <= MAX_ANSWER_BYTES and (chunk := await response.content.readany()):
                body += chunk
    except aiohttp.ClientResponseError as error:  # its text would show the request's headers
        raise UnavailableError("does not speak HTTP") from error
    except aiohttp.ClientError as error:
        raise UnavailableError(f"is unreachable: {error}") from error
    text = body.decode(errors="replace")
    # A short key such as EMPTY is a placeholder, and may well be a word of a reply.
    if key and (response.status != 200 or len(key) >= 12):
        text = text.replace(key, "[key]")
    retry_after = seconds_asked(response.headers.get("Retry-After", ""))
    return Answer(response.status, text, retry_after, time.monotonic() - started)


def new_session() -> aiohttp.ClientSession:
    """uvicorn closes a connection after five idle seconds, so Kvarn lets go of it sooner."""
    return aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0, keepalive_timeout=4))
