"""Search, and counts of what matches."""

from collections.abc import Callable
from http import HTTPStatus
from typing import Annotated, TypeVar

import anyio
from fastapi import APIRouter, Depends, HTTPException, Query, Request, Response

from answers.resources import Resources
from answers.search import search
from answers.search.facets import facets
from schemas.search import MOST_HITS, Facets, Hit, OwnSearch, Search
from serving.chat.searchers import note_search
from serving.lanes import RETRY_SOON, Lane
from serving.needs import Granted, Shared
from store.database import Connection

router = APIRouter(tags=["search"])

T = TypeVar("T")

SEARCHING = Lane("searches", 4)
PLACES_IN_LINE = anyio.Semaphore(200)
NEXT_PAGE = {"description": 'After a full page: the next one, as `<URL>; rel="next"`.', "schema": {"type": "string"}}


async def _permitted(asked: Annotated[Search, Query()], grant: Granted) -> Search:
    return asked.model_copy(update={"kind": grant.narrowed(asked.kind)})


Asked = Annotated[Search, Depends(_permitted)]


@router.get("/search", responses={200: {"headers": {"Link": NEXT_PAGE}}})
async def search_documents(
    own: Annotated[OwnSearch, Query()], shared: Shared, grant: Granted, request: Request, response: Response
) -> list[Hit]:
    """One hit for each document, the best first. While the store is unchanged, pages neither repeat nor skip a hit."""
    asked = await _permitted(own, grant)
    hits = await in_turn(shared, lambda connection: search(connection, shared.embedders, asked, grant.kinds))
    if not asked.offset:
        await note_search(request, shared, grant, own.person, asked.q)
    if len(hits) == asked.limit and (offset := asked.offset + asked.limit) < MOST_HITS:
        following = request.url.include_query_params(offset=offset)
        response.headers["Link"] = f'<{following.path}?{following.query}>; rel="next"'
    return hits


@router.get("/search/facets")
async def count_documents(asked: Asked, shared: Shared, grant: Granted) -> Facets:
    """Counts over all documents that hold every word and pass the filters, whatever the mode and the page."""
    return await in_turn(shared, lambda connection: facets(connection, shared.embedders, asked, grant.kinds))


async def in_turn(shared: Resources, question: Callable[[Connection], T]) -> T:
    """The line has an end, so that a rush uses up neither the service's sockets nor its callers' patience."""

    def ask() -> T:
        with shared.pool.connection() as connection:
            return question(connection)

    if not PLACES_IN_LINE.value:
        raise HTTPException(HTTPStatus.SERVICE_UNAVAILABLE, "Too many searches are waiting. Try again.", RETRY_SOON)
    async with PLACES_IN_LINE:
        return await SEARCHING.run(ask)
