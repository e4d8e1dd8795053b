"""The routes under /v1."""

from fastapi import APIRouter

from serving.api import (
    ask,
    calculations,
    changes,
    chat,
    documents,
    events,
    news,
    operations,
    packs,
    search,
    sql,
    verify,
)

router = APIRouter(prefix="/v1")
for module in (events, search, documents, news, packs, changes, ask, chat, calculations, verify, sql, operations):
    router.include_router(module.router)
