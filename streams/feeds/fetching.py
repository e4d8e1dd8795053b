"""Fetches one address: redirects, the guard, and limits of size and time."""

import asyncio
import hashlib
import os
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from http.client import responses
from importlib.metadata import version

import aiohttp
from aiohttp.http import HttpProcessingError
from yarl import URL

from schemas.feeds import Access, Fault, FeedError
from schemas.retry_after import seconds_asked
from store.database import Connection
from streams.feeds import guard
from streams.feeds.addresses import origin_of, web_address
from streams.feeds.hosts import Hosts
from streams.feeds.parsing.decoding import MAX_FEED_BYTES

TIMEOUT_SECONDS = 30
LARGE_BODY_BYTES, LARGE_BODIES = 2 * 2**20, 8
MAX_REDIRECTS = 10
LONGEST_PAUSE_SECONDS = 30 * 86_400
PERMANENT, TEMPORARY = (301, 308), (302, 303, 307)
ADVICE = {
    401: ". Add it with its login, as https://USER:PASSWORD@HOST/PATH",
    410: ". It is not polled, unless you add it again",
}
HEADERS = {
    "User-Agent": f"Kvarn/{version('kvarn')} (feed reader)",
    "Accept": "application/rss+xml, application/atom+xml, application/feed+json, application/xml;q=0.9, */*;q=0.8",
}


@dataclass(frozen=True)
class Page:
    """`trail` is the address asked for and those that it has moved to for good. A 304 has no body."""

    url: str
    trail: list[str]
    headers: Mapping[str, str]
    body: bytes | None

    @property
    def digest(self) -> bytes:
        return hashlib.sha256(self.body or b"").digest()

    def validator(self, name: str) -> str | None:
        """None for one that could not be sent back as it came."""
        value = self.headers.get(name, "")
        return value if 0 < len(value) < 1000 and value.isascii() and value.isprintable() else None


class Fetcher:
    def __init__(self, hosts: Hosts, unguarded: aiohttp.ClientSession, guarded: aiohttp.ClientSession) -> None:
        self._hosts, self._unguarded, self._guarded = hosts, unguarded, guarded
        self._proxies = guard.Proxies()
        self._large = asyncio.Semaphore(LARGE_BODIES)

    async def get(self, address: str, access: Access, etag: str | None = None, modified: str | None = None) -> Page:
        conditions = {
            name: value for name, value in (("If-None-Match", etag), ("If-Modified-Since", modified)) if value
        }
        url = web_address(address)
        trail = [str(url)]
        for hops in range(MAX_REDIRECTS + 1):
            async with self._request(url, access, conditions) as response:
                if response.status == 304 and conditions:
                    return Page(str(url), trail, response.headers, None)
                if response.status not in PERMANENT + TEMPORARY or "Location" not in response.headers:
                    self._require_success(response, url)
                    return Page(str(url), trail, response.headers, await self._read(response))
            url = web_address(response.headers["Location"], str(url))
            if response.status in PERMANENT and len(trail) > hops:
                trail.append(str(url))
        raise FeedError(Fault.REDIRECT_LOOP, f"still redirects after {MAX_REDIRECTS} steps")

    @asynccontextmanager
    async def _request(
        self, url: URL, access: Access, headers: dict[str, str]
    ) -> AsyncIterator[aiohttp.ClientResponse]:
        named, proxy = origin_of(url) == access.origin, self._proxies.for_url(url)
        if named and access.login:
            headers = headers | {"Authorization": access.login}
        session = self._unguarded if named or proxy else self._guarded
        with _faults(url, named, proxy):
            async with self._hosts.turn(str(url)), asyncio.timeout(TIMEOUT_SECONDS):
                if proxy and not named:
                    await guard.require_public(url)
                async with session.get(url, headers=headers, proxy=proxy, allow_redirects=False) as response:
                    yield response

    def _require_success(self, response: aiohttp.ClientResponse, url: URL) -> None:
        if response.status in (200, 203):
            return
        fault = {410: Fault.GONE, 429: Fault.RATE_LIMITED}.get(response.status, Fault.HTTP_ERROR)
        pause = min(seconds_asked(response.headers.get("Retry-After", "")), LONGEST_PAUSE_SECONDS)
        not_before = datetime.now(UTC) + timedelta(seconds=pause) if pause else None
        if not_before and fault is Fault.RATE_LIMITED:
            self._hosts.pause(str(url), not_before)
        status = f"{response.status} {responses.get(response.status, '')}".strip()
        raise FeedError(fault, f"the server answers {status}{ADVICE.get(response.status, '')}", not_before)

    async def _read(self, response: aiohttp.ClientResponse) -> bytes:
        """Counts unpacked bytes. Only a few bodies at a time may grow large, so many endless ones fill no memory."""
        body = bytearray()
        async with AsyncExitStack() as held:
            async for chunk in response.content.iter_any():
                if len(body) <= LARGE_BODY_BYTES < len(body) + len(chunk):
                    await held.enter_async_context(self._large)
                body += chunk
                if max(len(body), response.content_length or 0) > MAX_FEED_BYTES:
                    raise FeedError(Fault.TOO_LARGE, f"the body is larger than {MAX_FEED_BYTES // 2**20} MiB")
        return bytes(body)


@asynccontextmanager
async def new_fetcher(connection: Connection) -> AsyncIterator[Fetcher]:
    async with _session(None) as unguarded, _session(guard.public_socket) as guarded:
        yield Fetcher(Hosts(connection), unguarded, guarded)


def _session(socket_factory: aiohttp.SocketFactoryType | None) -> aiohttp.ClientSession:
    """Keeps no connection open: with a thousand hosts, the idle ones would use up the process's files."""
    return aiohttp.ClientSession(
        connector=aiohttp.TCPConnector(limit=0, force_close=True, socket_factory=socket_factory),
        cookie_jar=aiohttp.DummyCookieJar(),
        headers=HEADERS,
        timeout=aiohttp.ClientTimeout(),
        max_field_size=64 * 1024,
    )


@contextmanager
def _faults(url: URL, named: bool, proxy: str | None) -> Iterator[None]:
    """Gives each failure its name. aiohttp's own messages can hold a proxy's login, so none is passed on."""
    server = url.host_port_subcomponent
    try:
        yield
    except TimeoutError:
        raise FeedError(Fault.TIMEOUT, f"{server} gave no whole answer within {TIMEOUT_SECONDS} s") from None
    except aiohttp.ClientConnectorCertificateError as error:
        cause = getattr(error.certificate_error, "verify_message", "not valid")
        raise FeedError(Fault.BAD_CERTIFICATE, f"the certificate of {server} is refused: {cause}") from None
    except aiohttp.ClientPayloadError:
        raise FeedError(Fault.CUT_OFF, "the body ends early, or cannot be unpacked") from None
    except aiohttp.ClientHttpProxyError as error:
        raise FeedError(Fault.UNREACHABLE, f"the proxy answers {error.status} for {server}") from None
    except (aiohttp.ClientResponseError, HttpProcessingError):
        raise FeedError(Fault.BAD_RESPONSE, "the answer is not HTTP, or its Content-Length is too short") from None
    except aiohttp.InvalidURL:
        if not (named or proxy):  # an IPv4 address in an old spelling
            raise guard.refusal(url) from None
        raise FeedError(Fault.BAD_ADDRESS, f"{'the proxy' if proxy else server} has no valid address") from None
    except (aiohttp.ClientError, OSError, ValueError) as error:
        if getattr(error, "errno", None) == guard.REFUSED:
            raise guard.refusal(url) from None
        route = " through the proxy" if proxy else ""
        raise FeedError(Fault.UNREACHABLE, f"{server} cannot be reached{route}: {_cause(error)}") from None


def _cause(error: Exception) -> str:
    match error:
        case aiohttp.ClientSSLError():
            return "TLS failed"
        case OSError(errno=int(number)):
            return os.strerror(number) if number > 0 else "the name is not found"
    return "the connection was closed"
