"""The stories of a day, and a keyword's articles and explanation."""

import math
from datetime import date
from http import HTTPStatus
from typing import Annotated

from fastapi import APIRouter, Query, Request
from fastapi.responses import HTMLResponse

from answers.explain import Composition, explain
from answers.front_page import front_page
from answers.keywords import LONGEST_TYPED, find_subject, list_keywords
from schemas.errors import BadInputError
from schemas.kinds import Kind
from serving.console.addresses import Address, Here, PageNumber
from serving.console.pages import page
from serving.needs import Granted, Shared
from store import explanations
from store.front_page import headlines
from store.surroundings import languages

router = APIRouter()

STORIES_ON_PAGE, ARTICLES_ON_PAGE, SIMILAR_KEYWORDS = 30, 40, 30


@router.get("/news")
def news_page(
    request: Request,
    resources: Shared,
    grant: Granted,
    day: Annotated[date | None, Query(ge=date(2, 1, 1), le=date(9998, 12, 31))] = None,
    number: PageNumber = 1,
) -> HTMLResponse:
    grant.require_reading(Kind.ARTICLE)
    with resources.pool.connection() as connection:
        news = front_page(connection, day, (number - 1) * STORIES_ON_PAGE, STORIES_ON_PAGE)
    here = Address([("day", str(news.day))])
    return page(
        request, "news.html", here=here, news=news, number=number, pages=math.ceil(news.total / STORIES_ON_PAGE)
    )


@router.api_route("/news/keyword", methods=["GET", "POST"])
def keyword_page(
    request: Request,
    resources: Shared,
    grant: Granted,
    here: Here,
    name: Annotated[str, Query(max_length=LONGEST_TYPED)] = "",
    number: PageNumber = 1,
) -> HTMLResponse:
    """Only the page's button asks a model, since crawlers and prefetching browsers follow every link."""
    grant.require_reading(Kind.ARTICLE)
    may_ask = not grant.is_public and resources.settings.casting("writer") is not None
    with resources.pool.connection() as connection:
        try:
            subject = find_subject(connection, name)
        except BadInputError:
            similar = list_keywords(connection, name, SIMILAR_KEYWORDS) if name.strip() else []
            status = HTTPStatus.NOT_FOUND if name.strip() else HTTPStatus.OK
            return page(
                request, "keyword.html", status, here=here, subject=None, similar=[one.keyword for one in similar]
            )
        if may_ask and request.method == "POST":
            explanation = explain(connection, resources.settings, name)
        else:
            kept = explanations.kept(connection, subject)
            explanation = kept.explanation if kept else Composition(connection, subject).write(None)
        articles = headlines(connection, subject.document_ids)
        spoken = languages(connection, [citation.document_id for citation in explanation.citations])
    return page(
        request,
        "keyword.html",
        here=here,
        subject=subject,
        explanation=explanation,
        languages=spoken,
        can_ask_model=may_ask,
        articles=articles[(number - 1) * ARTICLES_ON_PAGE :][:ARTICLES_ON_PAGE],
        number=number,
        pages=math.ceil(len(articles) / ARTICLES_ON_PAGE),
    )
