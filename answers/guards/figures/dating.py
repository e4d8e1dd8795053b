"""Whether the periods that a claim states are those of what it cites."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import lru_cache

from answers.guards.figures.facts import Facts
from answers.guards.figures.periods import NO_YEAR, Period, Stated, period_of, periods_in
from answers.guards.figures.words import precedes
from schemas.sources import Source

_named_in = lru_cache(256)(periods_in)


@dataclass(frozen=True)
class Dating:
    """`periods` are all that the claim's text states."""

    text: str
    periods: list[Stated]
    question: str

    def fits_a_table(self, stated: Stated, tables: Sequence[Facts]) -> bool:
        """A year also fits as that of a month beside it: "In 2024, March was best"."""
        period = stated.period
        is_year = period == Period.of_months(period.year)
        finer = [one for one in self.periods if is_year and period.covers(one.period)]
        return any(self._is_of(one, facts) for one in (stated, *finer) for facts in tables)

    def fits_a_source(self, stated: Stated, sources: Sequence[Source]) -> bool:
        """It holds a source's date, or the source names it. A range of years must also be the question's."""
        period = stated.period
        is_asked = period in _named_in(self.question)
        if is_asked and not stated.is_range and precedes("since", self.text, stated.span.start):
            period = Period(period.first, Period.of_months(9999).last)
        days = (period_of(source.date[:10]) for source in sources if source.date)
        if (is_asked or period.last[0] == period.year) and any(day and period.covers(day) for day in days):
            return True
        texts = (text for source in sources for text in (source.title, source.text) if text)
        return any(stated.period.matches(one) for text in texts for one in _named_in(text))

    def fits_a_heading(self, stated: Stated, sources: Sequence[Source], today: date) -> bool:
        """It is today, runs up to today, or is when something in the answer was published."""
        period, now = stated.period, Period.of_dates(today, today)
        ends_today = period.last[1:] == now.last[1:] and period.last[0] in (NO_YEAR, today.year)
        return (ends_today and period.last[0] - period.year <= 1) or self.fits_a_source(stated, sources)

    def _is_of(self, stated: Stated, facts: Facts) -> bool:
        if any(map(stated.period.matches, facts.periods)):
            return True
        return bool(facts.whole and (self._bounds(stated, facts.whole) or _has_rows(stated.period, facts.whole, facts)))

    def _bounds(self, stated: Stated, whole: Period) -> bool:
        """It is the whole, or an end of it: "since March", "January and February"."""
        span, period, is_range = stated
        listed = [Period(self.periods[0].period.first, self.periods[-1].period.last)] if self.periods else []
        if any(one.matches(whole) and one.covers(period) for one in (period, *listed)):
            return True
        if "/" in span.of(self.text) and period == Period((whole.year, 1, 1), Period.of_months(whole.last[0]).last):
            return True  # a split year, such as 2022/23, does not say where it begins
        starts = period.in_year(period.year or whole.year).first == whole.first
        ends = period.in_year(period.year or whole.last[0]).last == whole.last
        return not is_range and (
            (starts and precedes("since", self.text, span.start)) or (ends and precedes("until", self.text, span.start))
        )


def _has_rows(period: Period, whole: Period, facts: Facts) -> bool:
    """It is a row's period, or that of a run of rows."""
    if NO_YEAR not in (period.year, whole.year) and not whole.year <= period.year <= whole.last[0]:
        return False
    for dated in facts.dated.values():
        if inside := [one for one in dated if period.covers(one)]:
            run = Period(min(one.first for one in inside), max(one.last for one in inside))
            if whole.covers(period) or any(map(period.matches, (run, *inside))):
                return True
    return False
