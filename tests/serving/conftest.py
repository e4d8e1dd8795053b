import socket
import threading
from contextlib import ExitStack, contextmanager

import httpx
import pytest
import uvicorn

from schemas.settings import Settings
from serving.app import create_app
from tests.eventually import eventually


@contextmanager
def serving(embedder, **settings):
    """The real server in a thread. Yields its address."""
    with socket.create_server(("127.0.0.1", 0)) as listener, pytest.MonkeyPatch.context() as patch:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)  # or each answer waits 40 ms
        port = listener.getsockname()[1]
        patch.setattr("serving.app.load_embedders", lambda _: embedder)
        app = create_app(Settings(http_port=port, **settings))
        server = uvicorn.Server(uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=1))
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            eventually(lambda: server.started)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture
def serve(database_url, send, embedder):
    """Starts a server on the test's database, with these settings, and returns a client of it."""
    with ExitStack() as stack:

        def serve(**settings):
            address = stack.enter_context(serving(embedder, database_url=database_url, **settings))
            return stack.enter_context(httpx.Client(base_url=address, trust_env=False, timeout=60))

        yield serve
