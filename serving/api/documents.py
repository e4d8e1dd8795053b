"""Documents and debates."""

from typing import Annotated

from fastapi import APIRouter, Path

from answers import library
from schemas.debates import Debate
from schemas.search import Shown
from serving.api.paging import Limit, Offset
from serving.needs import Granted, Shared

router = APIRouter(tags=["documents"])


@router.get("/documents/{id:path}")
def get_document(
    id: Annotated[str, Path(description="kind:source_id. It may hold slashes.", examples=["speech:H90985-112"])],
    shared: Shared,
    grant: Granted,
) -> Shown:
    """The whole text, with summary, arguments and tags. One that is deleted or not yet visible is not found."""
    with shared.pool.connection() as connection:
        return library.document(connection, grant, id)


@router.get("/debates/{id:path}")
def get_debate(
    id: Annotated[str, Path(description="A speech's debate_id, or its own id.", examples=["speech:H90985-112"])],
    shared: Shared,
    grant: Granted,
    offset: Offset = 0,
    limit: Limit = 1000,
) -> Debate:
    """The speeches in the order in which they were given."""
    with shared.pool.connection() as connection:
        return library.debate(connection, grant, id, offset, limit)
