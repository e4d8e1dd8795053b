"""Asks the running HTTP service. The standard library's client starts at once, and heeds no proxy variable."""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from http import HTTPStatus
from http.client import HTTPConnection, HTTPException, HTTPResponse
from typing import TypeVar
from urllib.parse import quote, urlencode

from pydantic import BaseModel, TypeAdapter
from tenacity import retry, retry_if_exception_type, stop_after_delay, wait_fixed

from schemas.answers import Answer, Asked
from schemas.chat import Message, Turn
from schemas.errors import BadInputError, KvarnError, UnavailableError
from schemas.keywords import Explanation
from schemas.loopback import LOOPBACK
from schemas.search import Hit, Search

A = TypeVar("A", bound=Answer)

RESTART_SECONDS = 20
HEADERS = {"Content-Type": "application/json", "Accept": "text/event-stream, application/json"}
SEE_LOGS = "See `kvarn logs http`."


def search(port: int | None, request: Search) -> list[Hit]:
    parameters = urlencode(request.model_dump(mode="json", exclude_defaults=True), doseq=True)
    with _response(port, f"/v1/search?{parameters}") as response:
        return [Hit(**hit) for hit in json.load(response)]


def explain(port: int | None, keyword: str) -> Explanation:
    with _response(port, f"/v1/keywords/{quote(keyword, safe='', errors='backslashreplace')}") as response:
        return TypeAdapter(Explanation).validate_json(response.read())


def ask(port: int | None, asked: Asked, on_note: Callable[[str], None]) -> Answer:
    return _awaited(port, "/v1/ask", asked, Answer, on_note)


def chat(port: int | None, message: Message, on_note: Callable[[str], None]) -> Turn:
    """A place in the queue is a note too."""
    return _awaited(port, "/v1/chat", message, Turn, on_note)


def _awaited(port: int | None, path: str, sent: BaseModel, kind: type[A], on_note: Callable[[str], None]) -> A:
    with _response(port, path, sent.model_dump_json().encode()) as response:
        for event, data in _events(response):
            if event in (b"answer", b"turn"):
                answer = kind.model_validate_json(data)
                return answer.model_copy(update={"tables": [table.restored() for table in answer.tables]})
            if event == b"error":
                raise UnavailableError(json.loads(data)["detail"])
            on_note(json.loads(data)["note"])
    raise UnavailableError(f"The HTTP service stopped before it had an answer. {SEE_LOGS}")


def _events(lines: Iterable[bytes]) -> Iterator[tuple[bytes, bytes]]:
    """The service gives each event a name and one line of data."""
    event = b""
    for line in lines:
        field, _, value = line.partition(b": ")
        if field == b"event":
            event = value.strip()
        elif field == b"data" and value.endswith(b"\n"):
            yield event, value


@contextmanager
def _response(port: int | None, target: str, body: bytes | None = None) -> Iterator[HTTPResponse]:
    try:
        with closing(HTTPConnection(LOOPBACK, port, timeout=60)) as connection:
            if (response := _request(connection, target, body)).status != HTTPStatus.OK:
                raise _refusal(response.status, response.read())
            yield response
    except (OSError, HTTPException) as error:
        raise UnavailableError(f"The HTTP service does not answer ({error}). {SEE_LOGS}") from error


@retry(
    retry=retry_if_exception_type(ConnectionError),
    stop=stop_after_delay(RESTART_SECONDS),
    wait=wait_fixed(0.2),
    reraise=True,
)
def _request(connection: HTTPConnection, target: str, body: bytes | None) -> HTTPResponse:
    connection.close()  # after a failed try it takes no other request
    connection.request("POST" if body else "GET", target, body, HEADERS)
    return connection.getresponse()


def _refusal(status: int, body: bytes) -> KvarnError:
    if not body.startswith(b"{"):
        return UnavailableError(f"The HTTP service answered with status {status}. {SEE_LOGS}")
    may_pass = status in (HTTPStatus.SERVICE_UNAVAILABLE, HTTPStatus.TOO_MANY_REQUESTS)
    if isinstance(detail := json.loads(body)["detail"], list):
        detail = "; ".join(f"{fault['loc'][-1]}: {fault['msg']}" for fault in detail)
    return (UnavailableError if may_pass else BadInputError)(detail)
