"""The search page."""

from dataclasses import dataclass
from functools import partial
from http import HTTPStatus
from typing import NamedTuple
from urllib.parse import unquote

from fastapi import APIRouter, Request
from fastapi.responses import HTMLResponse
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from answers.resources import Resources
from answers.search import search
from answers.search.facets import facets
from schemas.access import Grant
from schemas.errors import BadInputError, ForbiddenError
from schemas.kinds import Kind
from schemas.search import MOST_HITS, Facets, Hit, Search
from serving.chat.searchers import note_search
from serving.console.addresses import Address, Here, PageNumber
from serving.console.pages import page
from serving.lanes import in_turn
from serving.needs import Granted, Shared
from store.database import Connection
from store.lookup import is_empty
from store.surroundings import languages

router = APIRouter()

NAME_COOKIE = "kvarn_person"  # the chat page sets it
HITS_ON_PAGE = 10
LAST_PAGE = MOST_HITS // HITS_ON_PAGE
PARTIES_IN_CHART, YEARS_IN_CHART = 10, 40


class Bar(NamedTuple):
    label: str
    hits: int
    link: str


@dataclass(frozen=True)
class Found:
    page: int
    has_more: bool
    hits: list[Hit]
    languages: dict[str, str]
    facets: Facets
    parties: list[Bar]
    years: list[Bar]


@router.get("/search")
async def search_page(
    request: Request, resources: Shared, grant: Granted, here: Here, number: PageNumber = 1
) -> HTMLResponse:
    """A wrong field is explained beside the form, which keeps what was typed."""
    grant.require_reading()
    found, faults = None, {}
    try:
        asked = _asked(here, grant)
        if asked.q:
            found = await in_turn(resources, partial(_found, resources, grant, here, asked, min(number, LAST_PAGE)))
        if asked.q and number == 1:
            await note_search(request, resources, grant, unquote(request.cookies.get(NAME_COOKIE, "")), asked.q)
    except ValidationError as error:
        faults = {str(fault["loc"][0]): _explained(fault) for fault in error.errors()}
    except ForbiddenError as error:
        faults = {"kind": str(error).removeprefix("kind: ")}
    except BadInputError as error:
        faults = {"q": str(error)}
    return page(
        request,
        "search.html",
        HTTPStatus.BAD_REQUEST if faults else HTTPStatus.OK,
        here=here,
        kinds=list(filter(grant.sees, Kind)),
        found=found,
        faults=faults,
        store_is_empty=grant.sees_everything and not (found and found.hits) and await in_turn(resources, is_empty),
    )


def _asked(here: Address, grant: Grant) -> Search:
    single = {name: value for name in ("mode", "since", "until") if (value := here.get(name))}
    repeated = {name: here.all(name) for name in ("kind", "party", "speaker")}
    asked = Search.model_validate({"q": here.get("q")} | single | repeated)
    return asked.model_copy(update={"kind": grant.narrowed(asked.kind)})


def _found(
    resources: Resources, grant: Grant, here: Address, asked: Search, number: int, connection: Connection
) -> Found:
    """One hit more than the page shows tells whether another page follows."""
    paged = asked.model_copy(update={"offset": (number - 1) * HITS_ON_PAGE, "limit": HITS_ON_PAGE + 1})
    hits = search(connection, resources.embedders, paged, grant.kinds)
    counts = facets(connection, asked, grant.kinds)
    spoken = languages(connection, [hit.document_id for hit in hits])
    parties = [Bar(party, count, here.but(party=party)) for party, count in counts.party.items()][:PARTIES_IN_CHART]
    return Found(number, len(hits) > HITS_ON_PAGE, hits[:HITS_ON_PAGE], spoken, counts, parties, _years(here, counts))


def _years(here: Address, counts: Facets) -> list[Bar]:
    """A year with no hits keeps its place on the axis, and a date within a year holds when that year is chosen."""
    hits = {int(year): count for year, count in counts.year.items()}
    last = max(hits, default=0)
    unbroken = range(min((year for year in hits if year > last - YEARS_IN_CHART), default=1), last + 1)

    def bar(year: str) -> Bar:
        ends = {end: here.get(end) if here.get(end).startswith(year) else year for end in ("since", "until")}
        return Bar(year, hits.get(int(year), 0), here.but(**ends))

    return [bar(f"{year:04}") for year in sorted({*hits, *unbroken})]


def _explained(fault: ErrorDetails) -> str:
    if fault["type"] == "string_pattern_mismatch":
        return "write at least one letter or digit"
    return fault["msg"].removeprefix("Value error, ")
