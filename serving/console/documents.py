"""A document with what belongs to it, and a whole debate."""

import math
from typing import Annotated

from fastapi import APIRouter, Query, Request
from fastapi.responses import HTMLResponse
from pydantic import StringConstraints

from answers import library
from answers.reading import read_part
from schemas.results import Span
from schemas.search import LONGEST_QUERY
from serving.console.addresses import Here, PageNumber
from serving.console.pages import page
from serving.needs import Granted, Shared
from store.database import snapshot
from store.surroundings import languages, surroundings

router = APIRouter()

SPEECHES_ON_PAGE = 50
Offsets = Annotated[str, StringConstraints(pattern=r"^[0-9]{1,9}-[0-9]{1,9}$")]


@router.get("/documents/{id:path}")
def document_page(
    request: Request,
    resources: Shared,
    grant: Granted,
    here: Here,
    id: str,
    at: Annotated[list[Offsets], Query(default_factory=list)],
    q: Annotated[str, Query(max_length=LONGEST_QUERY)] = "",
    number: Annotated[int | None, Query(alias="page", ge=1)] = None,
) -> HTMLResponse:
    """The address names the passages to light, so several can be lit at once, and a link can cite them."""
    with resources.pool.connection() as connection, snapshot(connection):
        document = library.document(connection, grant, id)
        around = surroundings(connection, document)
    passages = [Span(*map(int, offsets.split("-"))) for offsets in at]
    return page(
        request,
        "document.html",
        here=here,
        document=document,
        around=around,
        part=read_part(document, passages, q, number),
        speeches_on_page=SPEECHES_ON_PAGE,
    )


@router.get("/debates/{id:path}")
def debate_page(
    request: Request, resources: Shared, grant: Granted, here: Here, id: str, number: PageNumber = 1
) -> HTMLResponse:
    offset = (number - 1) * SPEECHES_ON_PAGE
    with resources.pool.connection() as connection:
        debate = library.debate(connection, grant, id, offset, SPEECHES_ON_PAGE)
        spoken = languages(connection, [turn.document_id for turn in debate.speeches])
    paging = {"offset": offset, "number": number, "pages": math.ceil(debate.total / SPEECHES_ON_PAGE)}
    return page(request, "debate.html", here=here, debate=debate, languages=spoken, **paging)
