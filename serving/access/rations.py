"""Limits on callers with no token: the size of each request, and the requests in a minute."""

import math
import time
from collections import OrderedDict
from http import HTTPStatus

from fastapi import Request
from pydantic import BaseModel, Field, ValidationError
from starlette.exceptions import HTTPException

from answers.tools.searching import LONGEST_PUBLIC_QUERY
from schemas.errors import describe

MOST_CLIENTS = 50_000


class PublicList(BaseModel):
    limit: int = Field(0, le=100)


class PublicSearch(PublicList):
    """A search must rank every hit that it skips, so its offset is bounded too."""

    q: str = Field("", max_length=LONGEST_PUBLIC_QUERY)
    offset: int = Field(0, le=500)
    page: int = Field(0, le=50)


def require_public_bounds(request: Request) -> None:
    bounds = PublicSearch if request.scope["path"].startswith(("/search", "/v1/search")) else PublicList
    try:
        bounds.model_validate({name: value for name, value in request.query_params.items() if value})
    except ValidationError as error:
        raise HTTPException(HTTPStatus.BAD_REQUEST, f"Without a token, {describe(error)}") from None


class Rations:
    """A client may spend a minute's requests at once, and earns them back evenly."""

    def __init__(self, per_minute: int) -> None:
        self._per_minute = per_minute
        self._clients: OrderedDict[str, tuple[float, float]] = OrderedDict()

    def spend(self, client: str) -> None:
        now = time.monotonic()
        left, seen_at = self._clients.pop(client, (self._per_minute, now))
        left = min(self._per_minute, left + (now - seen_at) * self._per_minute / 60)
        self._clients[client] = (left - 1 if left >= 1 else left, now)
        if len(self._clients) > MOST_CLIENTS:
            self._clients.popitem(last=False)
        if left < 1:
            seconds = math.ceil((1 - left) * 60 / self._per_minute)
            detail = f"Without a token, the limit is {self._per_minute:,} requests a minute. Try again in {seconds} s."
            raise HTTPException(HTTPStatus.TOO_MANY_REQUESTS, detail, {"Retry-After": str(seconds)})
