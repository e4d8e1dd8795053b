"""Periods, as people and models write them."""

import re
import unicodedata
from calendar import monthrange
from datetime import date

FORMS = "a year (2026), a half (2026-H1), a quarter (2026-Q1), a month (2026-03) or a day (2026-03-31)"
MONTHS_IN = {"": 1, "Q": 3, "H": 6}

DAY = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:[T ]00:00:00Z?|[T ]23:59:59Z?)?")
YEAR_FIRST = re.compile(r"(?P<year>\d{4})(?:(?:[-/. ]|(?=[QH]))(?P<part>[QH]?)(?P<number>\d\d?))?")
YEAR_LAST = re.compile(r"(?P<part>[QH])(?P<number>\d)[-/ ]?(?P<year>\d{4})")


def days_of(written: str) -> tuple[date, date]:
    """The first day and the last. Raises `ValueError` if it is no period."""
    text = unicodedata.normalize("NFKC", written).upper()
    if day := DAY.fullmatch(text):
        return (date(*map(int, day.groups())),) * 2
    if not (found := YEAR_FIRST.fullmatch(text) or YEAR_LAST.fullmatch(text)):
        raise ValueError
    year = int(found["year"])
    length = MONTHS_IN[found["part"]] if found["number"] else 12
    return days_of_months(year, length * (int(found["number"] or 1) - 1) + 1, length)


def days_of_months(year: int, first: int, count: int) -> tuple[date, date]:
    last = first + count - 1
    return date(year, first, 1), date(year, last, monthrange(year, last)[1])
