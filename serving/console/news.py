"""The stories of a day, and a keyword's articles and explanation."""

import math
from dataclasses import replace
from datetime import date
from http import HTTPStatus
from typing import Annotated

from fastapi import APIRouter, Query, Request
from fastapi.responses import HTMLResponse, RedirectResponse

from answers.news.explain import explain_to
from answers.news.front_page import front_page
from answers.news.keywords import LONGEST_TYPED, find_subject, list_keywords
from schemas.errors import NotFoundError, UnavailableError
from schemas.kinds import Kind
from serving.console.addresses import Address, Here, PageNumber
from serving.console.pages import page
from serving.lanes import EXPLAINING
from serving.needs import Granted, Shared
from store.front_page import headlines
from store.surroundings import languages

router = APIRouter()

STORIES_ON_PAGE, ARTICLES_ON_PAGE, SIMILAR_KEYWORDS = 30, 40, 30

Day = Annotated[date | None, Query(ge=date(2, 1, 1), le=date(9998, 12, 31))]
Name = Annotated[str, Query(max_length=LONGEST_TYPED)]


@router.get("/news")
def news_page(
    request: Request, resources: Shared, grant: Granted, day: Day = None, number: PageNumber = 1
) -> HTMLResponse:
    grant.require_reading(Kind.ARTICLE)
    with resources.pool.connection() as connection:
        news = front_page(connection, day, (number - 1) * STORIES_ON_PAGE, STORIES_ON_PAGE)
    here, pages = Address([("day", str(news.day))]), math.ceil(news.total / STORIES_ON_PAGE)
    return page(request, "news.html", here=here, news=news, number=number, pages=pages)


@router.get("/news/keyword")
def keyword_page(
    request: Request, resources: Shared, grant: Granted, here: Here, name: Name, number: PageNumber = 1
) -> HTMLResponse:
    """Crawlers and prefetching browsers follow every link, so here everyone is served as the public: by no model."""
    grant.require_reading(Kind.ARTICLE)
    with resources.pool.connection() as connection:
        try:
            subject = find_subject(connection, name)
        except NotFoundError:
            similar = [listed.keyword for listed in list_keywords(connection, name, SIMILAR_KEYWORDS)]
            return page(request, "no_keyword.html", HTTPStatus.NOT_FOUND, name=here.get("name"), similar=similar)
        articles = headlines(connection, subject.document_ids)
        spoken = languages(connection, subject.document_ids)
    return page(
        request,
        "keyword.html",
        here=here,
        subject=subject,
        explanation=explain_to(replace(grant, is_public=True), resources.settings, name),
        can_ask_model=not grant.is_public and resources.settings.casting("writer"),
        languages=spoken,
        articles=articles[(number - 1) * ARTICLES_ON_PAGE : number * ARTICLES_ON_PAGE],
        number=number,
        pages=math.ceil(len(articles) / ARTICLES_ON_PAGE),
    )


@router.post("/news/keyword")
async def ask_model(resources: Shared, grant: Granted, here: Here, name: Name) -> RedirectResponse:
    explanation = await EXPLAINING.run(lambda: explain_to(grant, resources.settings, name))
    if explanation.notice:
        raise UnavailableError(explanation.notice)
    return RedirectResponse(f"/news/keyword{here.but()}", HTTPStatus.SEE_OTHER)
