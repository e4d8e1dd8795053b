"""Search."""

from typing import Annotated

from fastapi import APIRouter, Query

from answers.search import search
from schemas.search import Hit, Search
from serving.needs import Granted, Shared

router = APIRouter(tags=["search"])


@router.get("/search")
def search_documents(request: Annotated[Search, Query()], shared: Shared, grant: Granted) -> list[Hit]:
    """One hit for each document, the best first."""
    with shared.pool.connection() as connection:
        return search(connection, shared.embedders, request.model_copy(update={"kind": grant.narrowed(request.kind)}))
