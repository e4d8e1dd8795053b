"""Who is asking, and how much they may ask."""

from fastapi import FastAPI
from starlette.middleware.cors import CORSMiddleware
from starlette.middleware.errors import ServerErrorMiddleware

from answers.resources import Resources
from serving.access import login
from serving.access.gate import Gate
from serving.access.headers import with_security_headers
from serving.access.keyring import Keyring


def guard(app: FastAPI, resources: Resources) -> None:
    """Each layer goes around those before it, so that refusals and crashes get the headers too."""
    app.state.keyring = Keyring(resources.pool)
    app.include_router(login.router)
    app.add_middleware(Gate, resources.settings, app.state.keyring)
    app.add_middleware(ServerErrorMiddleware)
    if origins := resources.settings.http_origins:
        app.add_middleware(CORSMiddleware, origins, allow_methods=["*"], allow_headers=["*"], expose_headers=["*"])
    app.add_middleware(with_security_headers)
