"""The web console: pages that the server renders."""

from fastapi import APIRouter

from serving.console import chat, documents, news, overview, search, tenders

router = APIRouter(include_in_schema=False)
for module in (overview, search, chat, documents, news, tenders):
    router.include_router(module.router)
