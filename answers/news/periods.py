"""A period of news, such as "yesterday" or "7d", in the reader's time zone. The zone None is TZ or the system's."""

import re
import unicodedata
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from functools import cache
from typing import Self
from zoneinfo import ZoneInfo, available_timezones

from schemas.errors import BadInputError

DAYS_AGO = {"today": 0, "idag": 0, "今日": 0, "yesterday": 1, "igår": 1, "昨日": 1}
AGO = re.compile(r"(\d+)(h|d|w)(?:ours?|ays?|eeks?)?(?:ago)?")
MONTH_OR_YEAR = re.compile(r"(\d{4})(?:-(\d\d))?")
UNITS = {"h": timedelta(hours=1), "d": timedelta(days=1), "w": timedelta(weeks=1)}
FORMS = "today, yesterday, 12h, 7d, 2w, 2024-06, 2024-06-15 or 2024-06-15T08:00"


@dataclass(frozen=True)
class Period:
    """`until` is the first moment after it."""

    since: datetime
    until: datetime
    zone: tzinfo | None

    @classmethod
    def of_days(cls, first: date, last: date, zone: tzinfo | None = None) -> Self:
        since, until = (datetime.combine(day, time(), zone).astimezone(zone) for day in (first, last + timedelta(1)))
        return cls(since, until, zone)

    def __contains__(self, moment: datetime | None) -> bool:
        return moment is not None and self.since <= moment < self.until


def read_period(since: str, until: str | None, timezone: str | None, now: datetime) -> Period:
    """Both ends are included. With no `until`, it ends with today: a wrong date must not head every digest.

    An error starts with the name of the argument at fault.
    """
    zone = zone_named(timezone)
    start, end = _stretch("since", since, zone, now)[0], _stretch("until", until or "today", zone, now)[1]
    if until and start >= end:
        raise BadInputError(f"since: {since} is after {until}, where the period ends. Give an earlier start.")
    return Period(start, end, zone)


def zone_named(name: str | None) -> tzinfo | None:
    """By its name or its city, in any case."""
    if not name:
        return None
    wanted = name.strip().replace(" ", "_").lower()
    for known in _zone_names():
        if f"/{known.lower()}".endswith(f"/{wanted}"):
            return ZoneInfo(known)
    raise BadInputError(f"timezone: there is no zone {name}. Give one such as Europe/Stockholm or UTC.")


@cache
def _zone_names() -> list[str]:
    return sorted(available_timezones(), key=len)


def _stretch(field: str, typed: str, zone: tzinfo | None, now: datetime) -> list[datetime]:
    """Where it starts and ends. Days are counted on the calendar, since one may have 23 or 25 hours."""
    try:
        ends = _read(unicodedata.normalize("NFKC", typed).strip(), now.astimezone(zone))
        moments = (end if isinstance(end, datetime) else datetime.combine(end, time()) for end in ends)
        return [moment.replace(tzinfo=moment.tzinfo or zone).astimezone(UTC) for moment in moments]
    except (ValueError, OverflowError):
        raise BadInputError(f"{field}: {typed} is no day or time. Give one such as {FORMS}.") from None


def _read(typed: str, now: datetime) -> tuple[date, date]:
    word = typed.lower().replace(" ", "")
    if whole := MONTH_OR_YEAR.fullmatch(word):
        year, first, last = int(whole[1]), int(whole[2] or 1), int(whole[2] or 12)
        return date(year, first, 1), date(year + last // 12, last % 12 + 1, 1)
    if ago := AGO.fullmatch(word):
        day = (now.astimezone(UTC) if ago[2] == "h" else now.date()) - int(ago[1]) * UNITS[ago[2]]
    elif word in DAYS_AGO:
        day = now.date() - timedelta(DAYS_AGO[word])
    else:
        day = datetime.fromisoformat(typed) if ":" in typed else date.fromisoformat(typed)
    return day, day if isinstance(day, datetime) else day + timedelta(1)
