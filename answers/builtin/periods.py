"""The period that a question names."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta
from itertools import pairwise
from typing import Any, NamedTuple

from answers.builtin.wording import Wording, whole
from answers.calculations.periods import days_of_months

DAY = timedelta(days=1)
YEAR = r"(?<![\d/:])(?<!\d[.,])(?P<year>(?:19|20)\d\d)(?![/:.,]\d)"
ISO_DATE = r"{year}-(?P<number>\d\d)(?:-{day})?"
LONGEST_JOINT = len(" until ")
SHORTEST_YEAR = 364  # days from its first to its last
MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}
DAYS_IN = {"day": 1, "week": 7}
WEEKEND = (5, 2)  # its first weekday, and its length


class Days(NamedTuple):
    since: date | None = None
    until: date | None = None

    def written(self, wording: Wording) -> str:
        if self.since and self.until:
            return str(self.since) if self.since == self.until else f"{self.since} – {self.until}"
        return wording.say("from_day", day=self.since) if self.since else wording.say("to_day", day=self.until)


class Mention(NamedTuple):
    start: int
    end: int
    since: date
    until: date


def read_period(question: str, wording: Wording, today: date) -> tuple[Days | None, str]:
    """The period, and the question without it. Several are read as one, from the first day to the last."""
    time = wording.lists["time"]
    if not (mentions := _mentions(question, time, today)):
        return None, question
    since, until = min(found.since for found in mentions), max(found.until for found in mentions)
    rest = f"{question[: mentions[0].start]}\0{question[mentions[-1].end :]}"  # NUL marks where the period stood
    if len(mentions) > 1:
        gaps = (question[first.end : second.start] for first, second in pairwise(mentions))
        kept = [gap for gap in gaps if len(gap) > LONGEST_JOINT]
        return Days(since, until), rest.replace("\0", " ".join(["", *kept, ""]))
    readings = {
        "since": Days(since, None),
        "after": Days(until + DAY, None),
        "until": Days(None, until),
        "before": Days(None, since - DAY),
        "within": Days(since, until),
    }
    for name, days in readings.items():
        if found := whole(time[name].replace("{}", "\0")).search(rest):
            return days, rest.replace(found[0], " ")
    return Days(since, until), rest.replace("\0", " ")


def _mentions(question: str, time: dict[str, Any], today: date) -> list[Mention]:
    """Where two overlap, the longer counts. "March last year" is one, and so March takes its year from the other."""
    recent = list(_recent(question, time, today))
    years = [found for found in recent if (found.until - found.since).days >= SHORTEST_YEAR]
    written = whole(YEAR).findall(question)
    year = int(written[-1]) if written else years[0].since.year if years else None
    dated = list(_dated(question, time, today, year))
    if years and dated and not written:
        recent = [found._replace(since=dated[0].since, until=dated[0].until) for found in years]
    if not dated:
        recent += list(_weekdays(question, time, today, recent))
    kept: list[Mention] = []
    for found in sorted(dated + recent, key=lambda found: found.start - found.end):
        if all(found.end <= other.start or other.end <= found.start for other in kept):
            kept.append(found)
    return sorted(kept)


def _recent(question: str, time: dict[str, Any], today: date) -> Iterator[Mention]:
    for unit, patterns in time["recent"].items():
        for ago, pattern in enumerate(patterns):
            if found := whole(pattern).search(question):
                yield Mention(*found.span(), *_ago(unit, ago, today))
    for length, pattern in time["lately"].items():
        if found := whole(pattern).search(question):
            yield Mention(*found.span(), today - DAY * (int(length) - 1), today)
    number = "|".join([r"\d{1,3}", *time["numbers"]])
    for unit, days in DAYS_IN.items():
        if found := whole(time["last"][unit].replace("{}", f"({number})")).search(question):
            yield Mention(*found.span(), today - DAY * max(0, number_of(found[1], time) * days - 1), today)
        if found := whole(time["ago"][unit].replace("{}", f"({number})")).search(question):
            yield Mention(*found.span(), *_ago(unit, number_of(found[1], time), today))


def number_of(written: str, time: dict[str, Any]) -> int:
    """Of digits, or of one of the language's `numbers`."""
    spelt = (number for number, pattern in enumerate(time["numbers"], 1) if whole(pattern).fullmatch(written))
    return int(written) if written.isdecimal() else next(spelt)


def _weekdays(question: str, time: dict[str, Any], today: date, recent: list[Mention]) -> Iterator[Mention]:
    """The latest one, or that of the week that is named beside it. "Last Monday" is never today."""
    spans = [*((day, 1) for day in range(7)), WEEKEND]
    for (weekday, length), name in zip(spans, time["weekdays"], strict=True):
        if not (found := whole(time["weekday"].replace("{}", f"(?:{name})")).search(question)):
            continue
        latest = today - DAY * length * bool(whole(time["bygone"]).search(found[0]))
        (start, end), first = found.span(), latest - DAY * ((latest.weekday() - weekday) % 7)
        for week in recent:
            if week.until - week.since == DAY * 6 and max(week.start - end, start - week.end) <= LONGEST_JOINT:
                start, end = min(start, week.start), max(end, week.end)
                first = week.since + DAY * ((weekday - week.since.weekday()) % 7)
        yield Mention(start, end, first, first + DAY * (length - 1))


def _ago(unit: str, ago: int, today: date) -> tuple[date, date]:
    if months := MONTHS_IN.get(unit):
        year, month = divmod(((today.year * 12 + today.month - 1) // months - ago) * months, 12)
        return days_of_months(year, month + 1, months)
    days = DAYS_IN[unit]
    first = today - DAY * (today.weekday() % days + ago * days)
    return first, first + DAY * (days - 1)


def _dated(question: str, time: dict[str, Any], today: date, year: int | None) -> Iterator[Mention]:
    parts = {
        "{year}": YEAR,
        "{day}": r"(?P<day>[0-3]?\d)",
        "{month}": _numbered("month", time["months"]),
        "{quarter}": _numbered("quarter", time["quarters"]),
    }
    for form in (ISO_DATE, *time["dates"]):
        for found in whole(re.sub(r"{[a-z]+}", lambda part: parts[part[0]], form)).finditer(question):
            with suppress(ValueError):  # no such day
                yield Mention(*found.span(), *_days_of(found, today, year))


def _numbered(unit: str, patterns: list[str]) -> str:
    return f"(?:{'|'.join(f'(?P<{unit}_{number}>{pattern})' for number, pattern in enumerate(patterns))})"


def _days_of(found: re.Match[str], today: date, year: int | None) -> tuple[date, date]:
    """With no year anywhere in the question, it is the latest such time that has begun."""
    parts = {name: value for name, value in found.groupdict().items() if value}
    month, months = (int(parts["number"]), 1) if "number" in parts else (1, 12)
    for unit, _, number in (name.partition("_") for name in parts if "_" in name):
        month, months = int(number) * MONTHS_IN[unit] + 1, MONTHS_IN[unit]
    day = int(parts.get("day", 1))
    year = int(parts.get("year") or year or today.year - ((month, day) > (today.month, today.day)))
    return (date(year, month, day),) * 2 if "day" in parts else days_of_months(year, month, months)
