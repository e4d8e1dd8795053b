"""Polite requests: one at a time, paced, bounded in size and time, and to `riksdag_url` alone."""

import io
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from importlib.metadata import version
from typing import Any, TypeVar
from urllib.parse import urlencode

import httpx
import tenacity

from schemas.errors import BadInputError, UnavailableError
from schemas.retry_after import seconds_asked
from schemas.settings import Settings
from streams.sources.records import MAX_FILE_BYTES
from streams.sources.riksdag import parse

T = TypeVar("T")

ATTEMPTS, REDIRECTS = 3, 5
TIMEOUT = httpx.Timeout(90, connect=15)  # the list of a whole riksmöte is reported to take 23 s
REPLY_SECONDS = 300
LONGEST_WAIT_SECONDS, LONGEST_HOLD_SECONDS = 120, 86_400


class NotFoundError(BadInputError):
    pass


class StoppedError(Exception):
    """The collector is to stop. Whatever is unfinished stays owed."""


class Client:
    def __init__(self, settings: Settings, stop: threading.Event | None = None) -> None:
        self._base, self._pause = httpx.URL(settings.riksdag_url), 1 / settings.riksdag_rate
        self._stop = stop or threading.Event()
        self._not_before = 0.0
        agent = f"Kvarn/{version('kvarn')} (open-data collector)"
        self._http = httpx.Client(headers={"User-Agent": agent}, timeout=TIMEOUT)

    def close(self) -> None:
        self._http.close()

    @property
    def held_seconds(self) -> float:
        """How long it is until the server may be asked again."""
        return max(0, self._not_before - time.monotonic())

    def records(self, path: str, **query: str | int) -> list[Any]:
        """The reply as JSON or XML, whichever it turns out to be."""
        body = self.persist(lambda: self._body(f"{path}?{urlencode(query)}" if query else path))
        if not body.strip():
            raise BadInputError("the reply is empty")
        return parse(io.BytesIO(body))

    def persist(self, attempt: Callable[[], T]) -> T:
        """Tries again after a growing pause, unless the server has asked for a long one."""
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(UnavailableError),
            stop=lambda state: state.attempt_number == ATTEMPTS or self.held_seconds > LONGEST_WAIT_SECONDS,
            wait=tenacity.wait_exponential(4 * self._pause, exp_base=4, max=LONGEST_WAIT_SECONDS),
            sleep=self._sleep,
            reraise=True,
        )
        return retrying(attempt)

    @contextmanager
    def get(self, address: str, headers: dict[str, str] | None = None) -> Iterator[httpx.Response]:
        """A reply of 2xx, or of 416 to a range, whose body has not been read."""
        try:
            with closing(self._follow(self._at_base(address), headers)) as response:
                self._check(response)
                yield response
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            cause = str(error) or type(error).__name__
            raise UnavailableError(f"{self._base} failed: {cause}. Check riksdag_url and the network.") from error

    def chunks(self, response: httpx.Response, most_bytes: int, seconds: float) -> Iterator[bytes]:
        deadline, size = time.monotonic() + seconds, 0
        for chunk in response.iter_bytes():
            self._sleep(0)
            if (size := size + len(chunk)) > most_bytes:
                raise BadInputError(f"the reply is over {most_bytes // 2**20} MiB")
            if time.monotonic() > deadline:
                raise UnavailableError(f"{response.url} takes more than {seconds:g} s to read")
            yield chunk

    def _body(self, address: str) -> bytes:
        with self.get(address) as response:
            return b"".join(self.chunks(response, MAX_FILE_BYTES, REPLY_SECONDS))

    def _follow(self, url: httpx.URL, headers: dict[str, str] | None) -> httpx.Response:
        for _ in range(REDIRECTS):
            self._take_turn()
            response = self._http.send(self._http.build_request("GET", url, headers=headers), stream=True)
            if not response.next_request:
                return response
            response.close()
            url = self._at_base(str(response.next_request.url))
        raise UnavailableError(f"{url} keeps redirecting. If the service has moved, set riksdag_url.")

    def _at_base(self, address: str) -> httpx.URL:
        """Only the path and the query of an address are taken from the server."""
        prefix = self._base.raw_path.rstrip(b"/") + b"/"
        return self._base.copy_with(raw_path=prefix + httpx.URL(address).raw_path.removeprefix(prefix).lstrip(b"/"))

    def _take_turn(self) -> None:
        if self.held_seconds > LONGEST_WAIT_SECONDS:
            raise UnavailableError(f"{self._base} asks to be left alone for {self.held_seconds / 60:.0f} min")
        self._sleep(self.held_seconds)
        self._not_before = time.monotonic() + self._pause

    def _check(self, response: httpx.Response) -> None:
        if response.is_success or response.status_code == httpx.codes.REQUESTED_RANGE_NOT_SATISFIABLE:
            return
        asked = min(seconds_asked(response.headers.get("Retry-After", "")), LONGEST_HOLD_SECONDS)
        self._not_before = max(self._not_before, time.monotonic() + asked)
        is_missing = response.status_code in (httpx.codes.NOT_FOUND, httpx.codes.GONE)
        raise (NotFoundError if is_missing else UnavailableError)(f"{response.url} gives HTTP {response.status_code}")

    def _sleep(self, seconds: float) -> None:
        if self._stop.wait(seconds):
            raise StoppedError
