"""Dates, with the time of day that stands beside them."""

import re
from contextlib import suppress
from datetime import date

from jobs.numbers.tokens import fold
from jobs.numbers.vocabulary import any_of
from jobs.tenders.traits.vocabulary import PATTERNS, WORDS, names_a_part
from schemas.tenders import Date

MONTHS = {name: int(number) for number, names in WORDS.lists("months").items() for name in names.split()}
PARTS = {
    "year": r"(?P<year>(?:19|20)\d\d)",
    "month": rf"(?P<month>{any_of(MONTHS)})\b",
    "day": rf"(?P<day>[0-3]?\d)(?!\d){PATTERNS['ordinal']}?",
    "week": PATTERNS["week"],
}
SPELLINGS = {
    name: re.compile(rf"(?<![\w.:/]){pattern.format_map(PARTS)}(?![^\Wt]|[-./:]\d(?!\d{{3}}[-./]|\d\.\d\d\.))")
    for name, pattern in WORDS.tables["common"]["dates"].items()
}
WORTH_READING = re.compile(rf"\d(?:[-./]\d|\d\d\d)|\b(?:{any_of(MONTHS)})\b")
CLOCK = rf"(?P<cue>{PATTERNS['clock']} ?)?(?P<hour>[0-2]?\d)(?:[:.]?(?P<minute>[0-5]\d)(?P<second>:\d\d)?)?"
TIME = rf"(?:{CLOCK}(?: ?(?P<half>[ap])\.?m\b\.?)?(?![-./:]?\d)|(?P<noon>(?:at )?(?:12 )?noon))"
TIME_AFTER = re.compile(rf"{PATTERNS['date_to_time']}{TIME}")
TIME_BEFORE = re.compile(rf"(?<![\w.:/-]){TIME}{PATTERNS['time_to_date']}\Z")
LONGEST_TIME = 70
LEAP_YEAR = 2000


def dates_in(text: str, code: str, year: int | None = None) -> tuple[Date, ...]:
    """`year` is that of the dates which give none."""
    folded = fold(text)
    if not (any(map(str.isdigit, set(folded))) and WORTH_READING.search(folded)):
        return ()
    found = [(match, name) for name, spelling in SPELLINGS.items() for match in spelling.finditer(folded)]
    dates, taken = [], 0
    for match, spelling in sorted(found, key=lambda pair: (pair[0].start(), -pair[0].end())):
        if match.start() >= taken and _is_meant_as_date(match, text):
            with suppress(ValueError):
                day = _day(match, year, either_order=spelling == "slashed" and code == "en")
                start, taken, time = _with_time(match, taken)
                dates.append(Date(text[start:taken], day and day + time))
    return tuple(dates)


def _is_meant_as_date(match: re.Match[str], text: str) -> bool:
    is_verb = match.groupdict().get("month") == "may" and text.startswith("may", match.start("month"))
    return not (is_verb and not match["year"]) and not names_a_part(match.string, match.start())


def _day(match: re.Match[str], year: int | None, either_order: bool) -> str | None:
    """None where the year is missing or the order is open. Raises ValueError for a day that no calendar has."""
    parts = match.groupdict()
    year = int(("20" + parts["year"])[-4:]) if parts.get("year") else year
    if "week" in parts:
        date.fromisocalendar(year or LEAP_YEAR, int(parts["week"]), 1)
        return f"{year}-W{int(parts['week']):02}"
    month = MONTHS.get(parts["month"]) or int(parts["month"])
    if "day" not in parts:
        return f"{year}-{month:02}"
    day = int(parts["day"])
    if either_order and month > 12:
        day, month = month, day
    elif either_order and day <= 12 and day != month:
        return None
    value = date(year or LEAP_YEAR, month, day).isoformat()
    return value if year else None


def _with_time(day: re.Match[str], taken: int) -> tuple[int, int, str]:
    """Where the date and its time start and end, and the time as ISO 8601 adds it to a day."""
    folded, (start, end) = day.string, day.span()
    if "day" in day.groupdict():
        if (after := TIME_AFTER.match(folded, end)) and (time := _time(after)):
            return start, after.end(), time
        if (before := TIME_BEFORE.search(folded, max(start - LONGEST_TIME, taken), start)) and (time := _time(before)):
            return before.start(), end, time
    return start, end, ""


def _time(match: re.Match[str]) -> str | None:
    if match["noon"]:
        return "T12:00"
    hour, minute = int(match["hour"]), int(match["minute"] or 0)
    has_mark = match["minute"] and match.start("minute") > match.end("hour")
    is_empty = match["second"] and hour == minute == 0  # how a spreadsheet gives a day with no time
    if hour > 24 or is_empty or not (match["cue"] or match["half"] or has_mark):
        return None
    if match["half"]:
        hour = hour % 12 + 12 * (match["half"] == "p")
    return "T23:59" if hour == 24 else f"T{hour:02}:{minute:02}"
