import threading
from contextlib import contextmanager
from dataclasses import dataclass

import httpx
import pytest
import uvicorn

from schemas.settings import Settings
from serving.app import create_app
from serving.sockets import listeners
from store.database import connect
from store.tokens import create_token
from tests.cluster import free_ports
from tests.eventually import eventually


@dataclass
class Site:
    app: object
    settings: Settings
    http: httpx.Client
    public: httpx.Client

    def token(self, name, *scopes, kinds=()):
        with connect(self.settings.database_url) as connection:
            return create_token(connection, name, scopes, kinds)[1]


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


@contextmanager
def two_ports(embedder, public, **values):
    """The real server in a thread, with a client of its own port and one of the public's."""
    ports = free_ports(2)
    settings = Settings(http_port=ports[0], public={"port": ports[1]} | public, **values)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("serving.app.load_embedders", lambda *_: embedder)
        app = create_app(settings)
    server = uvicorn.Server(uvicorn.Config(app, log_level="warning", proxy_headers=False, timeout_graceful_shutdown=1))
    own, other = (httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, verify=False) for port in ports)
    with listeners(settings) as sockets, own, other:
        thread = threading.Thread(target=server.run, args=(sockets,))
        thread.start()
        try:
            eventually(lambda: server.started)
            yield Site(app, settings, own, other)
        finally:
            server.should_exit = True
            thread.join()
