"""Dates as feeds write them: RFC 822 and ISO 8601, but also translated, reordered and with a zone's name."""

import re
import tomllib
import unicodedata
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from functools import cache
from pathlib import Path
from zoneinfo import ZoneInfo, available_timezones

MAX_LENGTH = 100
WORDS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
MONTHS = {start: number for number, starts in enumerate(WORDS["months"], 1) for start in starts.split()}
ZONES = {name.lower(): float(hours) for hours, names in WORDS["zones"].items() for name in names.split()}
WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")

CLOCK = re.compile(
    r"""(?P<half>午前|午後)?(?<![\d+])(?P<hour>\d\d?)[:時时h](?P<minute>\d\d?)(?:[:分](?P<second>\d\d?))?
        (?:[.,]\d+)?[分秒]?\s*(?:(?P<half_after>[ap])\.?m\b\.?|uhr\b|h\b)?""",
    re.VERBOSE,
)
DOTTED_CLOCK = re.compile(r"(?<= )(\d\d?)\.(\d\d)(?:\.(\d\d))?(?![\d.])")
OFFSET = re.compile(r"(?:gmt|utc?|z)?\s*([+-])(\d\d?):?(\d\d)?(?!\d)")
ZONE_NAME = re.compile(r"[\s(\[]*([^\W\d][\w/]*)")
YEAR_FIRST = re.compile(r"(\d{4})\s*[-/.年년]\s*(\d\d?)\s*[-/.月월]\s*(\d\d?)")
YEAR_LAST = re.compile(r"(?<!\d)(\d\d?)([-/.]) ?(\d\d?)[-/.] ?(\d{4})")
DAY = r"(?<!\d)(?P<day>\d\d?)(?:st|nd|rd|th|er)?"
MONTH = r"(?P<month>[^\W\d]{3,}+|\b\d\d?[月월])"
YEAR = r"(?P<year>\d{4}|\d\d)(?!\d)"
NAMED_MONTH = (
    re.compile(rf"{DAY}\W*(?:de |of )?{MONTH}\W*(?:de )?{YEAR}"),
    re.compile(rf"\b{MONTH}\W+{DAY},?\s+(?:[a-z]*[+-]\d{{4}} |\D+)?{YEAR}"),
)


def read_date(written: str) -> datetime:
    """A time without a zone is UTC. The ValueError says what is wrong."""
    if len(written) > MAX_LENGTH:
        raise ValueError("is too long")
    if written.isdecimal() and len(written) in (10, 13):
        return datetime.fromtimestamp(int(written[:10]), UTC)
    try:
        moment = datetime.fromisoformat(written)
    except ValueError:
        moment = _read_loosely(" ".join(unicodedata.normalize("NFKC", written).lower().split()))
    if abs(moment.utcoffset() or timedelta()) > timedelta(hours=14):
        raise ValueError("has an offset that no time zone has")
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _read_loosely(text: str) -> datetime:
    if ":" not in text:
        text = DOTTED_CLOCK.sub(lambda clock: ":".join(filter(None, clock.groups())), text)
    clock = CLOCK.search(text)
    if not clock:
        return datetime.combine(_day(text), time())
    hour, minute, second = (int(clock[part] or 0) for part in ("hour", "minute", "second"))
    if half := clock["half"] or clock["half_after"]:
        hour = hour % 12 + 12 * (half in ("p", "午後"))
    day = _day(f"{text[: clock.start()]} {text[clock.end() :]}")
    return datetime.combine(day, time(hour, minute, min(second, 59)), _zone(text[clock.end() :]))


def _day(text: str) -> date:
    if found := YEAR_FIRST.search(text):
        return date(*map(int, found.groups()))
    for layout in NAMED_MONTH:
        if (found := layout.search(text)) and (month := _month(found["month"])):
            year = int(found["year"])
            century = 0 if len(found["year"]) == 4 else 2000 if year < 70 else 1900
            return date(century + year, month, int(found["day"]))
    if found := YEAR_LAST.search(text):
        return _numeric_day(int(found[1]), found[2], int(found[3]), int(found[4]), text[:3])
    raise ValueError("is not a date in a known form")


def _numeric_day(first: int, separator: str, second: int, year: int, weekday: str) -> date:
    """With full stops the day comes first. Otherwise only the numbers or the weekday can tell."""
    days = set()
    for day, month in [(first, second)] if separator == "." else [(first, second), (second, first)]:
        with suppress(ValueError):
            days.add(date(year, month, day))
    days = {day for day in days if WEEKDAYS[day.weekday()] == weekday} or days
    if len(days) != 1:
        raise ValueError("does not say which is the day and which the month" if days else "is not in the calendar")
    return days.pop()


def _month(word: str) -> int | None:
    if word[:-1].isdecimal():
        return int(word[:-1])
    return next((MONTHS[word[:length]] for length in (6, 5, 4, 3) if word[:length] in MONTHS), None)


def _zone(after_clock: str) -> tzinfo:
    if offset := OFFSET.match(after_clock):
        minutes = min(60 * int(offset[2]) + int(offset[3] or 0), 23 * 60)
        return timezone(timedelta(minutes=-minutes if offset[1] == "-" else minutes))
    name = found[1] if (found := ZONE_NAME.match(after_clock)) else "utc"
    if name in ZONES:
        return timezone(timedelta(hours=ZONES[name]))
    if name in _places():
        return ZoneInfo(_places()[name])
    raise ValueError("has an unknown time zone")


@cache
def _places() -> dict[str, str]:
    return {name.lower(): name for name in available_timezones()} | {"et": "US/Eastern", "pt": "US/Pacific"}
