"""Asks the running HTTP service. The standard library's client starts at once, and heeds no proxy variable."""

import json
from contextlib import closing
from http import HTTPStatus
from http.client import HTTPConnection, HTTPException
from urllib.parse import urlencode

from tenacity import retry, retry_if_exception_type, stop_after_delay, wait_fixed

from schemas.errors import BadInputError, UnavailableError
from schemas.listening import LOOPBACK
from schemas.search import Hit, Search

RESTART_SECONDS = 20


def search(port: int | None, request: Search) -> list[Hit]:
    parameters = urlencode(request.model_dump(mode="json", exclude_defaults=True), doseq=True)
    try:
        status, body = _get(port, f"/v1/search?{parameters}")
    except (OSError, HTTPException) as error:
        raise UnavailableError(f"The HTTP service does not answer ({error}). See `kvarn logs http`.") from error
    if status == HTTPStatus.OK:
        return [Hit(**hit) for hit in json.loads(body)]
    if status == HTTPStatus.SERVICE_UNAVAILABLE:
        raise UnavailableError(json.loads(body)["detail"])
    if body.startswith(b"{"):
        raise BadInputError(json.loads(body)["detail"])
    raise UnavailableError(f"The HTTP service answered with status {status}. See `kvarn logs http`.")


@retry(
    retry=retry_if_exception_type(ConnectionError),
    stop=stop_after_delay(RESTART_SECONDS),
    wait=wait_fixed(0.2),
    reraise=True,
)
def _get(port: int | None, target: str) -> tuple[int, bytes]:
    with closing(HTTPConnection(LOOPBACK, port, timeout=60)) as connection:
        connection.request("GET", target)
        response = connection.getresponse()
        return response.status, response.read()
