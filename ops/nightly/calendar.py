"""When each night's run is due. A night is named by its local date, which daylight saving neither skips nor doubles."""

from datetime import UTC, date, datetime, time, timedelta, tzinfo
from typing import NamedTuple
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import tzlocal

from schemas.errors import SetupError
from schemas.nightly import Nightly, Overview
from store import nights
from store.database import Connection


class Night(NamedTuple):
    date: date
    due: datetime


def next_night(connection: Connection, nightly: Nightly, now: datetime) -> Night:
    """The last one that has fallen due, if it is still owed, and otherwise the first to come."""
    zone = zone_of(nightly)
    night = night_of(now.astimezone(zone).date(), nightly.at, zone)
    while night.due > now:
        night = night_of(night.date - timedelta(days=1), nightly.at, zone)
    while not nights.is_owed(connection, night.date, night.due, now):
        night = night_of(night.date + timedelta(days=1), nightly.at, zone)
    return night


def night_of(day: date, at: time, zone: tzinfo) -> Night:
    """A time that the clocks skip is moved on by as much, and of one that comes twice the first counts."""
    return Night(day, datetime.combine(day, at, zone).astimezone(UTC))


def zone_of(nightly: Nightly) -> tzinfo:
    """The machine's is read anew, since a laptop travels."""
    try:
        return ZoneInfo(nightly.time_zone) if nightly.time_zone else tzlocal.reload_localzone()
    except (ZoneInfoNotFoundError, ValueError) as error:
        raise SetupError(f"This machine's time zone cannot be told. Set nightly.time_zone. ({error})") from error


def overview(connection: Connection, nightly: Nightly, most: int) -> Overview:
    due = next_night(connection, nightly, nights.now(connection)).due if nightly.enabled else None
    return Overview(
        next_run=due and due.astimezone(zone_of(nightly)),
        running=nights.is_running(connection),
        reports=nights.reports(connection, most),
    )
