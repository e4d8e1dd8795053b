"""A riksmöte is the parliamentary year, and is known here by the year in which it opens."""

import re
from datetime import date, datetime

from schemas.errors import BadInputError
from schemas.kinds import Kind
from streams.sources.riksdag import STOCKHOLM

FIRST_YEAR = {Kind.SPEECH: 1993, Kind.MOTION: 1971}
FIRST_SPLIT_YEAR = 1975  # until then a riksmöte was a calendar year
OPENING_MONTH, ALWAYS_OPEN_MONTH = 9, 11
SPELLING = re.compile(r"([0-9]{4})(?:\s*[-/–_]?\s*([0-9]{2}|[0-9]{4}))?")


def today() -> date:
    return datetime.now(STOCKHOLM).date()


def current_year() -> int:
    return today().year - (today().month < OPENING_MONTH)


def earliest_day(year: int) -> date:
    return date(year, OPENING_MONTH, 1)


def years_since(day: date, kind: Kind) -> range:
    """Each that can have documents from this day on, newest first. A day in early autumn can belong to either."""
    oldest = max(day.year - (day.month < ALWAYS_OPEN_MONTH), FIRST_YEAR[kind])
    return range(current_year(), oldest - 1, -1)


def label(year: int) -> str:
    if year < FIRST_SPLIT_YEAR:
        return str(year)
    return "1999/2000" if year == 1999 else f"{year}/{(year + 1) % 100:02}"


def parse_year(text: str) -> int:
    if not (match := SPELLING.fullmatch(text.strip())):
        raise BadInputError(f"{text!r:.40} is no riksmöte: write one as 2022/23, or give `all`")
    year, end = int(match[1]), match[2]
    if not FIRST_YEAR[Kind.MOTION] <= year <= current_year():
        raise BadInputError(f"{text} is not among the riksmöten from 1971 to {label(current_year())}")
    if not end and year >= FIRST_SPLIT_YEAR:
        raise BadInputError(f"{text} is part of two riksmöten: write {label(year - 1)} or {label(year)}")
    if end and not str(year + 1).endswith(end):
        raise BadInputError(f"{text} is no riksmöte: name each by itself, such as {label(year)}")
    return year
