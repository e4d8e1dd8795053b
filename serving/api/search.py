"""Search, and counts of what matches."""

from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request, Response

from answers.search import search
from answers.search.facets import facets
from schemas.search import MOST_HITS, Facets, Hit, OwnSearch, Search
from serving.chat.searchers import note_search
from serving.lanes import in_turn
from serving.needs import Granted, Shared

router = APIRouter(tags=["search"])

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
    return await in_turn(shared, lambda connection: facets(connection, asked, grant.kinds))
