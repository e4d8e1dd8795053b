"""Runs the HTTP service on its ports."""

import uvicorn

from schemas.errors import SetupError
from schemas.settings import Settings
from serving.app import create_app


def serve(settings: Settings, host: str) -> None:
    if not settings.http_port:
        raise SetupError("http_port is not set. Set it, or start the service with `kvarn up`.")
    # An access log would keep what people search for.
    uvicorn.run(create_app(settings), host=host, port=settings.http_port, access_log=False, timeout_graceful_shutdown=2)
