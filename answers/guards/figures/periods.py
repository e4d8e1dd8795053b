"""The years, halves, quarters, months and days that a text names."""

import re
from collections.abc import Iterator
from datetime import date, timedelta
from typing import NamedTuple, Self

from answers.guards.figures.words import PATTERNS, WORDS, precedes
from jobs.numbers.tokens import fold
from schemas.results import Span

Day = tuple[int, int, int]
NO_YEAR = 0
LAST = 31  # stands for the last day of any month


class Period(NamedTuple):
    first: Day
    last: Day

    @classmethod
    def of_months(cls, year: int, first: int = 1, months: int = 12) -> Self:
        return cls((year, first, 1), (year, first + months - 1, LAST))

    @classmethod
    def of_dates(cls, first: date, last: date) -> Self:
        ends_month = last.day >= 28 and (last == date.max or (last + timedelta(1)).day == 1)
        return cls((first.year, first.month, first.day), (last.year, last.month, LAST if ends_month else last.day))

    @property
    def year(self) -> int:
        return self.first[0]

    def in_year(self, year: int) -> "Period":
        return Period((year, *self.first[1:]), (year + self.last[0] - self.year, *self.last[1:]))

    def covers(self, other: "Period") -> bool:
        """A period with no year is taken to be in the other's."""
        if not other.year:
            other = other.in_year(self.year)
        own = self if self.year else self.in_year(other.year)
        return own.first <= other.first and other.last <= own.last

    def matches(self, other: "Period") -> bool:
        return self.first[1:] == other.first[1:] and self.covers(other) and other.covers(self)

    def widened(self) -> Iterator["Period"]:
        """A first day may stand for the month, quarter and year that it begins, as date_trunc gives them."""
        year, month, day = self.first
        if day == 1 and self.first == self.last:
            yield from (Period.of_months(year, month, months) for months in (1, 3, 12) if (month - 1) % months == 0)


class Stated(NamedTuple):
    span: Span
    period: Period
    is_range: bool = False


PARTS = {name: f"(?:{pattern.pattern})" for name, pattern in PATTERNS.items()}
MONTHS = [re.compile(month) for month in WORDS["months"]]
ORDINALS = [re.compile(ordinal) for ordinal in WORDS["ordinals"]]
YEAR = r"(?P<year>(?:19|20)\d\d)(?![.,]?\d)"
DAY = r"(?:3[01]|[12]\d|0?[1-9])(?!\d)"
NUMBER = r"(?P<month>1[0-2]|0?[1-9])(?!\d)"
NAME = rf"(?P<name>{'|'.join(WORDS['months'])})\b"
NTH = rf"(?P<nth>{'|'.join(WORDS['ordinals'])})"
TH = f"{PARTS['ordinal_ending']}?"
DAYS = rf"(?P<day>{DAY}){TH}(?:{PARTS['through']}(?P<end>{DAY}){TH})?"
THEN_YEAR = rf"(?:{PARTS['before_year']}{YEAR})?"
YEAR_FIRST = rf"(?:{YEAR}(?:年度?の?|[- ]))?"
START = r"(?<![\da-zåäöа-я])(?<!\d[.,])"
BARE_DAY = re.compile(rf"{START}{NAME}\.? {DAYS}(?![.,]\d| [a-z]){THEN_YEAR}")
FORMS = [
    re.compile(rf"{START}(?:{form})")
    for form in (
        rf"{YEAR}[-/]{NUMBER}(?:[-/](?P<day>{DAY}))?",
        rf"{YEAR}/(?:19|20)?(?P<next>\d\d)(?!\d)",
        rf"(?P<day>{DAY})[./]{NUMBER}[./ ]{YEAR}",
        rf"{NUMBER}/(?:(?P<day>{DAY})/)?{YEAR}",
        rf"{YEAR_FIRST}{NUMBER}月(?:(?P<day>{DAY})日(?:{PARTS['through']}(?P<end>{DAY})日)?)?",
        rf"{YEAR_FIRST}第?{NTH}(?:四半期|(?P<half>半期))",
        rf"{YEAR}[- ]?(?:q|kv?|(?P<half>h))(?P<nth>[1-4])(?!\d)",
        rf"(?:q|(?:kvartal|quarter|kv\.?) ?|(?P<half>h))(?P<nth>[1-4])(?![.,]?\d){THEN_YEAR}",
        rf"{NTH}{TH} (?:{PARTS['quarter']}|(?P<half>{PARTS['half']}))\b\.?{THEN_YEAR}",
        rf"{DAYS} (?:of )?{NAME}{THEN_YEAR}",
        rf"{NAME} {DAYS}(?=,? \d{{4}}\b|{PARTS['through']}[a-z]+ \d){THEN_YEAR}",
        rf"{PARTS['before_day']}{NAME} {DAYS}(?![.,]\d)",
        rf"{NAME}{THEN_YEAR}",
        YEAR,
    )
]


def read_periods(written: str, beside_table: bool = True) -> list[Stated]:
    """In order. A period with no year takes the text's, if it names only one.

    Beside a table, the 17 of a bare "March 17" is a cell and no day.
    """
    text = fold(written)
    found: list[Stated] = []
    for form in FORMS if beside_table else (*FORMS[:-2], BARE_DAY, *FORMS[-2:]):
        for match in form.finditer(text):
            if _is_period(match, written):
                start, end = match.span()
                found.append(Stated(Span(start, end), _period(match.groupdict())))
                text = text[:start] + "\0" * (end - start) + text[end:]
    years = {stated.period.year for stated in found} - {NO_YEAR}
    if len(years) == 1:
        found = [stated._replace(period=stated.period.in_year(*years)) for stated in found]
    return sorted(found)


def period_of(label: str) -> Period | None:
    """The period that is all of a label, such as 2024-03 or March."""
    text = fold(label)
    return next((_period(match.groupdict()) for form in FORMS if (match := form.fullmatch(text))), None)


def ranges(found: list[Stated], text: str) -> Iterator[Stated]:
    """The periods, with the two ends of "January to March" or "between 2020 and 2022" as one."""
    rest = list(found)
    while rest:
        stated = rest.pop(0)
        if rest and _is_range(stated.span, rest[0].span, text):
            end = rest.pop(0)
            year = end.period.year or stated.period.year
            first, last = stated.period.in_year(stated.period.year or year).first, end.period.in_year(year).last
            if first > last and first[0] == last[0] != NO_YEAR:
                first = (year - 1, *first[1:])
            stated = Stated(Span(stated.span.start, end.span.end), Period(first, last), is_range=True)
        yield stated


def periods_in(text: str) -> list[Period]:
    """Its ranges, and their ends too."""
    stated = read_periods(text)
    return [one.period for one in (*stated, *ranges(stated, fold(text)))]


def _is_range(first: Span, second: Span, text: str) -> bool:
    joint = "listing" if precedes("between", text, first.start) else "through"
    return bool(PATTERNS[joint].fullmatch(text, first.end, second.start))


def _is_period(match: re.Match[str], written: str) -> bool:
    """Jan is a name, and "may" a verb."""
    if match.groupdict().get("name") != match[0]:
        return True
    if PATTERNS["month_if_capital"].fullmatch(match[0]):
        return written[match.start()].isupper()
    in_range = re.search(r"\w[-–]\Z", written[: match.start()][-2:]) or re.match(r"[-–]\w", written[match.end() :][:2])
    return bool(in_range) or not PATTERNS["no_month_alone"].fullmatch(match[0])


def _period(parts: dict[str, str | None]) -> Period:
    year = int(parts.get("year") or NO_YEAR)
    if following := parts.get("next"):
        return Period((year, 1, 1), (year + (int(following) - year) % 100, 12, LAST))
    if nth := parts.get("nth"):
        months = 6 if parts.get("half") else 3
        return Period.of_months(year, _index(ORDINALS, nth) * months + 1, months)
    name = parts.get("name")
    month = _index(MONTHS, name) + 1 if name else int(parts.get("month") or 0)
    if not month:
        return Period.of_months(year)
    if not (day := parts.get("day")):
        return Period.of_months(year, month, 1)
    try:
        days = Period.of_dates(*(date(year or 2001, month, int(one)) for one in (day, parts.get("end") or day)))
    except ValueError:
        return Period((year, month, int(day)), (year, month, LAST))
    return days.in_year(year)


def _index(patterns: list[re.Pattern[str]], word: str) -> int:
    return next(index for index, pattern in enumerate(patterns) if pattern.fullmatch(word))
