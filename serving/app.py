"""The HTTP service. It keeps the query embedder loaded, so that a search does not wait for a model."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version

from fastapi import FastAPI
from fastapi.staticfiles import StaticFiles

from answers.resources import Resources
from answers.search import load_embedders
from schemas.settings import Settings
from serving import access, api, openapi
from serving.chat.service import Chats
from serving.console import routes as console
from serving.console.pages import STATIC
from serving.mcp import endpoint as mcp
from serving.monitoring import health, metrics, requests
from serving.refusals import explain_refusals
from store.pool import Pool


def create_app(settings: Settings) -> FastAPI:
    resources = Resources(settings, Pool(settings.database_url), load_embedders(settings))
    chats = Chats(resources)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        with resources.pool, chats.resources.pool:
            yield

    # FastAPI's own pages for the description load from a CDN.
    app = FastAPI(title="Kvarn", version=version("kvarn"), lifespan=lifespan, docs_url=None, redoc_url=None)
    app.state.resources, app.state.chats = resources, chats
    for module in (api, health, metrics, console):
        app.include_router(module.router)
    app.mount("/static", StaticFiles(directory=STATIC))
    mcp.attach(app, resources)
    openapi.describe(app)
    explain_refusals(app)
    access.guard(app, resources)
    requests.time_all(app)
    return app
