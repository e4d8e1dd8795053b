"""Stories and keywords."""

from dataclasses import replace
from datetime import UTC, datetime
from typing import Annotated

from fastapi import APIRouter, Path, Query, Response

from answers.news.digest import digest, story
from answers.news.explain import explain_to
from answers.news.keywords import LONGEST_TYPED, list_keywords
from answers.news.periods import FORMS, read_period
from schemas.keywords import Explanation, Listed
from schemas.kinds import Kind
from schemas.stories import Story
from serving.api.paging import Limit, Offset
from serving.lanes import EXPLAINING
from serving.needs import Granted, Shared

router = APIRouter(tags=["news"])

TOTAL = "X-Total-Count"

Zone = Annotated[
    str | None,
    Query(max_length=100, description="Whose days count. Unset, the server's.", examples=["Europe/Stockholm"]),
]


@router.get(
    "/stories",
    responses={200: {"headers": {TOTAL: {"description": "Stories in the period.", "schema": {"type": "integer"}}}}},
)
def list_stories(
    response: Response,
    shared: Shared,
    grant: Granted,
    since: Annotated[str | None, Query(max_length=100, description=f"Such as {FORMS}.", examples=["7d"])] = None,
    until: Annotated[str | None, Query(max_length=100, description="The last day, included. Unset, today.")] = None,
    timezone: Zone = None,
    offset: Offset = 0,
    limit: Limit = 100,
) -> list[Story]:
    """Pages go from the most widely reported stories to the least, and within a page the latest day is first.

    Without `since`, the period starts yesterday, or else on the last day that has any news.
    """
    grant.require_reading(Kind.ARTICLE)
    now = datetime.now(UTC)
    period = read_period(since or "yesterday", until, timezone, now)
    with shared.pool.connection() as connection:
        found = digest(connection, period, limit, offset)
        if found.last_day and not since:
            found = digest(connection, read_period(str(found.last_day), until, timezone, now), limit, offset)
    response.headers[TOTAL] = str(len(found.stories) + found.left_out)
    return found.stories


@router.get("/stories/{id}")
def get_story(id: Annotated[int, Path(ge=1, le=2**53)], shared: Shared, grant: Granted, timezone: Zone = None) -> Story:
    """One event, with every article that reports it."""
    grant.require_reading(Kind.ARTICLE)
    with shared.pool.connection() as connection:
        return story(connection, id, timezone)


@router.get("/keywords")
def find_keywords(
    shared: Shared,
    grant: Granted,
    q: Annotated[str, Query(max_length=LONGEST_TYPED, description="A part of a keyword, or a whole one with *.")] = "",
    offset: Annotated[int, Query(ge=0, le=10_000, description="How many to skip.")] = 0,
    limit: Limit = 50,
) -> list[Listed]:
    """Those of the most articles first."""
    grant.require_reading(Kind.ARTICLE)
    with shared.pool.connection() as connection:
        return list_keywords(connection, q, offset + limit)[offset:]


@router.get("/keywords/{keyword:path}")
async def explain_keyword(
    keyword: Annotated[str, Path(max_length=LONGEST_TYPED, examples=["Riksbanken"])], shared: Shared, grant: Granted
) -> Explanation:
    """From the articles that have it, with citations. It is written on first use, which a model can take long over."""
    explanation = await EXPLAINING.run(lambda: explain_to(grant, shared.settings, keyword))
    return explanation if grant.sees_everything else replace(explanation, notice=None)  # it can name a server
