"""Who is asking."""

from fastapi import FastAPI
from fastapi.middleware.trustedhost import TrustedHostMiddleware
from starlette.types import ASGIApp, Receive, Scope, Send

from answers.resources import Resources
from schemas.access import OWNER


def guard(app: FastAPI, resources: Resources) -> None:
    def gate(inner: ASGIApp) -> ASGIApp:
        async def through(scope: Scope, receive: Receive, send: Send) -> None:
            scope.setdefault("state", {})["grant"] = OWNER
            await inner(scope, receive, send)

        return through

    app.add_middleware(gate)
    app.add_middleware(TrustedHostMiddleware, allowed_hosts=["127.0.0.1", "localhost"])
