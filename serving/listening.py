"""Runs the HTTP service on its ports."""

import threading
import time

import psutil
import uvicorn

from answers.resources import Resources
from answers.warming import warming_steps
from schemas.errors import SetupError
from schemas.settings import Settings
from serving.app import create_app
from serving.sockets import listeners

GIVING_WAY_SECONDS = 60
BUSY_PERCENT, SAMPLE_SECONDS = 60, 0.25


def serve(settings: Settings) -> None:
    if not settings.http_port:
        raise SetupError("http_port is not set. Set it, or start the service with `kvarn up`.")
    app = create_app(settings)
    # An access log would keep what people search for. The gate must see the connection's real other end.
    config = uvicorn.Config(app, access_log=False, proxy_headers=False, timeout_graceful_shutdown=2)
    threading.Thread(target=_warm_up, args=[app.state.resources], daemon=True).start()
    with listeners(settings) as sockets:
        uvicorn.Server(config).run(sockets)


def _warm_up(resources: Resources) -> None:
    """For a minute it takes only idle processor time, so that it holds up neither the start nor a first ingest."""
    deadline = time.monotonic() + GIVING_WAY_SECONDS
    for step in warming_steps(resources):
        while psutil.cpu_percent(SAMPLE_SECONDS) > BUSY_PERCENT and time.monotonic() < deadline:
            pass
        step()
