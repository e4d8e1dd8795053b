"""The routes under /v1."""

from fastapi import APIRouter

from serving.api import changes, documents, events, news, operations, packs, search, sql

router = APIRouter(prefix="/v1")
for module in (events, search, documents, news, packs, changes, sql, operations):
    router.include_router(module.router)
