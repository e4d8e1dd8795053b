"""Runs the HTTP service on its ports."""

import threading

import uvicorn

from answers.chat.rules.wording import compile_patterns
from schemas.errors import SetupError
from schemas.settings import Settings
from serving.app import create_app
from serving.sockets import listeners

SETTLING_SECONDS = 1  # so that preparing for chats does not hold up the start


def serve(settings: Settings) -> None:
    if not settings.http_port:
        raise SetupError("http_port is not set. Set it, or start the service with `kvarn up`.")
    # An access log would keep what people search for. The gate must see the connection's real other end.
    config = uvicorn.Config(create_app(settings), access_log=False, proxy_headers=False, timeout_graceful_shutdown=2)
    preparing = threading.Timer(SETTLING_SECONDS, compile_patterns)
    preparing.daemon = True
    preparing.start()
    with listeners(settings) as sockets:
        uvicorn.Server(config).run(sockets)
