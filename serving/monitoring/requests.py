"""Counts and times the requests that this process answers."""

import time

from fastapi import FastAPI
from prometheus_client import Histogram
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from serving import api
from serving.mcp import endpoint as mcp

ABOUT = "From a request's arrival to the end of its answer."
BUCKETS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 30, 120)
NO_ROUTE, NO_ANSWER = "other", 499  # as nginx calls it when the client has hung up
CRASHED = 500  # Starlette sends it from outside every middleware


def time_all(app: FastAPI) -> None:
    """To be added last, so that it goes around the gate and counts refusals too."""
    seconds = Histogram("kvarn_http_request_seconds", ABOUT, ["route", "status"], buckets=BUCKETS, registry=None)
    app.state.request_seconds = seconds
    app.add_middleware(_timed, seconds)


def _timed(app: ASGIApp, seconds: Histogram) -> ASGIApp:
    async def timed(scope: Scope, receive: Receive, send: Send) -> None:
        status, started = NO_ANSWER, time.perf_counter()

        async def noting(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            await app(scope, receive, noting)
        except Exception as error:
            if status == NO_ANSWER and not isinstance(error, ClientDisconnect):
                status = CRASHED
            raise
        finally:
            if scope["type"] == "http":
                seconds.labels(_route(scope), status).observe(time.perf_counter() - started)

    return timed


def _route(scope: Scope) -> str:
    """Its pattern and never its address, which can hold what someone looked for, and has no end of values."""
    if not (route := scope.get("route")):
        return mcp.PATH if scope["path"] == mcp.PATH else NO_ROUTE  # only FastAPI's own routes are noted
    prefix = api.router.prefix if scope["path"].startswith(api.router.prefix) else ""  # a route does not know its own
    return f"{prefix}{route.path_format}"
