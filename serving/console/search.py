"""The search page."""

from http import HTTPStatus

from fastapi import APIRouter, Request
from fastapi.responses import HTMLResponse
from pydantic import ValidationError

from answers.facets import facets
from answers.resources import Resources
from answers.search import search
from schemas.access import Grant
from schemas.errors import BadInputError, ForbiddenError
from schemas.kinds import Kind
from schemas.search import MOST_HITS, Search
from serving.console.addresses import Address, Here, PageNumber
from serving.console.pages import page
from serving.needs import Granted, Shared
from store.lookup import is_empty
from store.surroundings import languages

router = APIRouter()

HITS_ON_PAGE = 10
YEARS_IN_CHART = 40
LAST_PAGE = MOST_HITS // HITS_ON_PAGE


@router.get("/search")
def search_page(
    request: Request, resources: Shared, grant: Granted, here: Here, number: PageNumber = 1
) -> HTMLResponse:
    """A wrong field is explained beside the form, which keeps what was typed."""
    grant.require_reading()
    found, faults = None, {}
    try:
        asked = _asked(here, grant)
        found = _found(resources, grant, asked, min(number, LAST_PAGE)) if asked.q else None
    except ValidationError as error:
        faults = {str(fault["loc"][0]): _explained(fault["type"], fault["msg"]) for fault in error.errors()}
    except BadInputError as error:
        faults = {"kind" if isinstance(error, ForbiddenError) else "q": str(error).removeprefix("kind: ")}
    return page(
        request,
        "search.html",
        HTTPStatus.BAD_REQUEST if faults else HTTPStatus.OK,
        here=here,
        kinds=list(filter(grant.sees, Kind)),
        found=found,
        faults=faults,
        store_is_empty=grant.sees_everything and not (found and found["hits"]) and _is_empty(resources),
    )


def _asked(here: Address, grant: Grant) -> Search:
    single = {name: value for name in ("mode", "since", "until") if (value := here.get(name))}
    repeated = {name: here.all(name) for name in ("kind", "party", "speaker")}
    asked = Search.model_validate({"q": here.get("q")} | single | repeated)
    return asked.model_copy(update={"kind": grant.narrowed(asked.kind)})


def _found(resources: Resources, grant: Grant, asked: Search, number: int) -> dict[str, object]:
    """One hit more than the page shows tells whether another page follows."""
    paged = asked.model_copy(update={"offset": (number - 1) * HITS_ON_PAGE, "limit": HITS_ON_PAGE + 1})
    with resources.pool.connection() as connection:
        hits = search(connection, resources.embedders, paged, grant.kinds)
        counts = facets(connection, resources.embedders, asked, grant.kinds)
        spoken = languages(connection, [hit.document_id for hit in hits])
    return {
        "hits": hits[:HITS_ON_PAGE],
        "languages": spoken,
        "page": number,
        "has_more": len(hits) > HITS_ON_PAGE,
        "facets": counts,
        "years": _every_year({int(year): count for year, count in counts.year.items()}),
    }


def _every_year(counts: dict[int, int]) -> dict[str, int]:
    """A year with no hits keeps its place on the axis, as far back as a chart has room for."""
    last = max(counts, default=0)
    unbroken = range(min((year for year in counts if year > last - YEARS_IN_CHART), default=1), last + 1)
    return {f"{year:04}": counts.get(year, 0) for year in sorted({*counts, *unbroken})}


def _explained(kind: str, message: str) -> str:
    return (
        "write at least one letter or digit"
        if kind == "string_pattern_mismatch"
        else message.removeprefix("Value error, ")
    )


def _is_empty(resources: Resources) -> bool:
    with resources.pool.connection() as connection:
        return is_empty(connection)
