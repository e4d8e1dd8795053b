"""Every page's route. They stand apart from the package, which the gate imports for its own pages."""

from fastapi import APIRouter

from serving.console import chat, documents, news, overview, search, tenders

router = APIRouter(include_in_schema=False)
for module in (overview, search, chat, documents, news, tenders):
    router.include_router(module.router)
