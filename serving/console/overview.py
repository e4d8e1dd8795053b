"""The operator's overview, a page for each of its lists, and its buttons."""

import time
from collections.abc import Callable, Sequence
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import Annotated, Literal, NamedTuple
from urllib.parse import urlencode

from fastapi import APIRouter, Depends, Form, Query, Request, Response
from fastapi.responses import RedirectResponse

from schemas.errors import NotFoundError
from schemas.overview import SourceHealth
from serving.console import verdict
from serving.console.addresses import PageNumber
from serving.console.pages import page
from serving.needs import Granted, Shared
from store import alerts, failures, nights, overview, riksdag, samples
from store.checks import latest_results
from store.database import Connection
from store.receipts import recent_receipts
from store.tallies import counts
from streams.monitor.collecting import feed_titles

router = APIRouter()

FEW, MANY = 5, 50

Rows = Callable[[Connection, int, int], Sequence[object]]


class Span(NamedTuple):
    step: timedelta
    steps: int
    unit: str
    label: str

    def starts(self, now: datetime) -> list[datetime]:
        """At round times of the local day. The last is the period that is going on."""
        last = now - (now - now.astimezone().replace(hour=0, minute=0, second=0, microsecond=0)) % self.step
        return [last - n * self.step for n in reversed(range(self.steps))]


SPANS = {
    "hour": Span(timedelta(minutes=1), 60, "minute", "%H:%M"),
    "day": Span(timedelta(hours=1), 24, "hour", "%H:%M"),
    "week": Span(timedelta(hours=6), 28, "six hours", "%a %H:%M"),
}


def _from_the_top(first: Callable[[Connection, int], Sequence[object]]) -> Rows:
    """For the lists that never grow long."""
    return lambda connection, limit, offset: first(connection, offset + limit)[offset:]


def _sources(connection: Connection, limit: int, offset: int) -> list[SourceHealth]:
    titles = feed_titles(connection)
    return [one._replace(feed_title=titles.get(one.name)) for one in overview.sources(connection, limit, offset)]


LISTS: dict[str, Rows] = {
    "alerts": _from_the_top(lambda connection, limit: alerts.list_alerts(connection, True, limit)),
    "failures": overview.failed_items,
    "missteps": overview.missteps,
    "sources": _sources,
    "feeds": overview.feeds,
    "nights": _from_the_top(nights.reports),
    "receipts": _from_the_top(recent_receipts),
}


def _outcome(queued: Annotated[int | None, Query(ge=0)] = None, resolved: bool | None = None) -> str | None:
    """What a button has done. The address carries no words, so a link cannot put any on the page."""
    if resolved is not None:
        return "Resolved. It opens anew if its cause is seen again." if resolved else "That alert was no longer open."
    if queued == 0:
        return "Nothing was queued. Unreadable input must be mended and sent again; `kvarn failed discard` drops it."
    return None if queued is None else f"Queued again: {queued:,}."


def _may_operate(grant: Granted) -> None:
    grant.require_everything()
    grant.require_writing()


Outcome = Annotated[str | None, Depends(_outcome)]
Back = Literal["/", "/overview/alerts", "/overview/failures"]
live_page = partial(page, zone="/".join(dict.fromkeys(time.tzname)), few=FEW)


@router.get("/")
def show_overview(
    request: Request, shared: Shared, grant: Granted, outcome: Outcome, span: Literal["hour", "day", "week"] = "hour"
) -> Response:
    if not grant.sees_everything:
        return RedirectResponse("/search", 303)
    now = datetime.now(UTC)
    with shared.pool.connection() as connection:
        counted, unread = counts(connection), samples.unread_in_kafka(connection)
        services = verdict.services(connection, unread)
        seen = {
            "troubles": verdict.troubles(connection, counted, services),
            "periods": samples.periods(connection, SPANS[span].starts(now)),
            "lists": {name: rows(connection, FEW + 1, 0) for name, rows in LISTS.items()},
            "missteps": overview.missteps_by_kind(connection),
            "missteps_counted": overview.MISSTEPS_COUNTED,
            "following": riksdag.following(connection),
            "checks": latest_results(connection),
        }
    state = {"now": now, "counts": counted, "unread": unread, "services": services}
    return live_page(request, "overview.html", 200, outcome=outcome, span=span, spans=SPANS, **state, **seen)


@router.get("/overview/{name}")
def show_list(
    request: Request, shared: Shared, grant: Granted, outcome: Outcome, name: str, number: PageNumber = 1
) -> Response:
    grant.require_everything()
    if name not in LISTS:
        raise NotFoundError(f"There is no such list. There are {', '.join(LISTS)}.")
    with shared.pool.connection() as connection:
        rows = LISTS[name](connection, MANY + 1, (number - 1) * MANY)
    paging = {"rows": rows[:MANY], "number": number, "has_more": len(rows) > MANY}
    return live_page(request, "overview_list.html", 200, outcome=outcome, name=name, now=datetime.now(UTC), **paging)


@router.post("/overview/retry", dependencies=[Depends(_may_operate)])
def retry(shared: Shared, id: Annotated[str, Form()], back: Back = "/") -> Response:
    with shared.pool.connection() as connection:
        return _back_to(back, queued=len(failures.retry(connection, [id])))


@router.post("/overview/retry-all", dependencies=[Depends(_may_operate)])
def retry_all(shared: Shared, back: Back = "/") -> Response:
    with shared.pool.connection() as connection:
        return _back_to(back, queued=len(failures.retry(connection)))


@router.post("/overview/resolve", dependencies=[Depends(_may_operate)])
def resolve(shared: Shared, id: Annotated[int, Form()], back: Back = "/") -> Response:
    with shared.pool.connection() as connection:
        alert = next((alert for alert in alerts.list_alerts(connection) if alert.id == id), None)
        if alert:
            alerts.resolve_alerts(connection, alert.check_name, [alert.subject])
    return _back_to(back, resolved=alert is not None)


def _back_to(path: str, **outcome: int) -> Response:
    return RedirectResponse(f"{path}?{urlencode(outcome)}", 303)
