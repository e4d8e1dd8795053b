"""The HTTP service. It keeps the query embedder loaded, so that a search does not wait for a model."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Annotated

import uvicorn
from fastapi import FastAPI, Query, Request
from fastapi.middleware.trustedhost import TrustedHostMiddleware
from fastapi.responses import JSONResponse

from answers.search import load_embedders, search
from schemas.errors import BadInputError, KvarnError, SetupError
from schemas.search import Hit, Search
from schemas.settings import Settings
from serving.client import LOOPBACK
from store.pool import Pool


def create_app(settings: Settings) -> FastAPI:
    embedders = load_embedders(settings)
    pool = Pool(settings.database_url)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        with pool:
            yield

    app = FastAPI(title="Kvarn", lifespan=lifespan, docs_url=None, redoc_url=None)  # both pages load from a CDN
    # A web page can point its own name at loopback, but it cannot change the Host header.
    app.add_middleware(TrustedHostMiddleware, allowed_hosts=[LOOPBACK, "localhost"])

    @app.exception_handler(KvarnError)
    def refuse(_: Request, error: KvarnError) -> JSONResponse:
        return JSONResponse({"detail": str(error)}, 400 if isinstance(error, BadInputError) else 503)

    @app.get("/health")
    def health() -> dict[str, str]:
        """Answers once the query embedder is loaded and Postgres does."""
        with pool.connection():
            return {"status": "ok"}

    @app.get("/v1/search")
    def search_documents(request: Annotated[Search, Query()]) -> list[Hit]:
        """One hit for each document, the best first."""
        with pool.connection() as connection:
            return search(connection, embedders, request)

    return app


def serve(settings: Settings, host: str) -> None:
    if not settings.http_port:
        raise SetupError("http_port is not set. Set it, or start the service with `kvarn up`.")
    # An access log would keep what people search for.
    uvicorn.run(create_app(settings), host=host, port=settings.http_port, access_log=False, timeout_graceful_shutdown=2)
