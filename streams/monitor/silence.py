"""Whether a source has been silent for much longer than is usual for it.

Only the time in which it usually sends is counted: its busy hours if it has any, and the days outside its breaks.
"""

from calendar import SATURDAY
from collections.abc import Iterator, Sequence
from datetime import date, datetime, timedelta
from itertools import pairwise
from typing import TypeVar

from schemas.kinds import Kind
from schemas.monitor import History, Hour, Source
from streams.monitor.wording import duration, moment

T = TypeVar("T", int, timedelta)

MINUTE, HOUR, DAY, WEEK = timedelta(minutes=1), timedelta(hours=1), timedelta(days=1), timedelta(weeks=1)
SHORTEST_SILENCE, NIGHT = 2 * MINUTE, 16 * HOUR
PAUSES_MISSED = 6
LEAST_ARRIVALS, LEAST_ARRIVAL_DAYS, LEAST_DAYS = 10, 5, 10
TRICKLE = 100  # events in one arrival; more is an archive on its way in
PARLIAMENTARY = (Kind.SPEECH, Kind.MOTION)
RECESSES = (((6, 15), (9, 25)), ((12, 18), (12, 31)), ((1, 1), (1, 15)))  # as (month, day)
LONGEST_BREAK = 150 * DAY  # a longer gap is a hole in the archive


def silence(source: Source, history: History, now: datetime, collected: bool, limit: timedelta | None) -> str | None:
    """The alert's message. `collected` says that Kvarn fetches from the source, and `limit` is the user's own."""
    start = source.last_seen + source.unwatched
    if limit:
        usual = f"Its limit is {duration(limit)}" if now - start > limit else None
    elif source.kind in (None, Kind.TENDER):
        usual = None
    else:
        usual = _by_hours(source, history.hours, start, now, collected) or _by_days(
            source, history, start.date(), now.date(), collected
        )
    return usual and (
        f"{source.name} has sent nothing since {moment(source.last_seen)}. {usual}. Check "
        f"{'the site, and `kvarn logs collector`' if collected else 'the program that sends it'}. "
        "If it has ended, add it to `muted` under [monitor] in kvarn.toml."
    )


def _by_hours(source: Source, hours: Sequence[Hour], start: datetime, now: datetime, collected: bool) -> str | None:
    if not _is_steady(source, hours, collected):
        return None
    week = _Week(hours)
    if source.kind in PARLIAMENTARY and (week.rests or collected):
        return None
    pause = _high([hour.longest_gap for hour in hours if timedelta() < hour.longest_gap < 2 * HOUR] or [2 * HOUR])
    stretches = _hours_between(start, min(now, start + WEEK))
    missed = sum((end - begin for begin, end in stretches if week.is_busy(begin, pause <= MINUTE)), timedelta())
    if missed > max(SHORTEST_SILENCE, PAUSES_MISSED * pause):
        return f"At these hours it seldom pauses for more than {duration(pause)}"
    longest = max(hour.longest_gap for hour in hours)
    if week.is_known and longest < NIGHT and now - start > 3 * max(longest, HOUR) and not _is_yuletide(now):
        return f"It has not lately paused for more than {duration(longest)}"
    return None


class _Week:
    """The hours in which a source has sent, as seconds since 1970."""

    def __init__(self, hours: Sequence[Hour]) -> None:
        self._active = {hour.start.timestamp() for hour in hours if hour.arrivals}
        self._first, self._last = min(self._active), max(self._active)
        self.rests = len(self._active) <= (self._last - self._first) / 3600 - 2
        self.is_known = self._last - self._first > (WEEK + DAY).total_seconds()

    def is_busy(self, when: datetime, is_rapid: bool) -> bool:
        """By the same hour of earlier weeks, or else of earlier days. The hours beside it must be active too."""
        local = when.astimezone().replace(tzinfo=None)  # a working day follows the clock over daylight saving
        for step in (WEEK, DAY):
            earlier = [(local - n * step).timestamp() // 3600 * 3600 for n in range(1, 6)]
            if known := [hour for hour in earlier if self._first < hour < self._last]:
                may_be_off = _is_yuletide(local) or (step == DAY and local.weekday() >= SATURDAY)
                busy = sum({hour - 3600, hour, hour + 3600} <= self._active for hour in known)
                return busy >= 0.75 * len(known) and not (self.rests and may_be_off)
        return is_rapid and not self.rests


def _is_steady(source: Source, hours: Sequence[Hour], collected: bool) -> bool:
    """Commands that someone types, and an archive, can look steady for some minutes."""
    arrivals, events = sum(hour.arrivals for hour in hours), sum(hour.events for hour in hours)
    if arrivals < LEAST_ARRIVALS or 2 * sum(hour.rejected for hour in hours) > events:
        return False
    is_trickle = events <= TRICKLE * arrivals and (collected or not source.sent_by_kvarn)
    return is_trickle or sum(hour.arrivals > 0 for hour in hours) > 6


def _is_yuletide(day: date) -> bool:
    return not (1, 6) < (day.month, day.day) < (12, 23)


def _hours_between(start: datetime, end: datetime) -> Iterator[tuple[datetime, datetime]]:
    while start < end:
        following = start + timedelta(seconds=3600 - int(start.timestamp()) % 3600)
        yield start, min(following, end)
        start = following


def _by_days(source: Source, history: History, start: date, today: date, collected: bool) -> str | None:
    """An archive shows a rhythm, but only a source that is collected or keeps arriving is held to it."""
    is_parliament = source.kind in PARLIAMENTARY
    days = sorted({*history.arrival_days, *history.document_days})
    if not collected and len(history.arrival_days) < LEAST_ARRIVAL_DAYS:
        return None
    if len(days) < LEAST_DAYS and not (is_parliament and collected):
        return None
    usual = _usual_gap(days) if collected else max(_usual_gap(days), _usual_gap(history.arrival_days))
    limit = max(21, 2 * usual) if is_parliament else max(5, 4 * usual)
    breaks = [(a - WEEK, b + WEEK) for a, b in pairwise(days) if limit * DAY < b - a <= LONGEST_BREAK]
    silent = (start + n * DAY for n in range(1, (today - start).days))
    if sum(not (is_parliament and _in_recess(day)) and not _in_break(day, breaks) for day in silent) >= limit:
        return f"At this time of year it seldom pauses for more than {duration(usual * DAY)}"
    return None


def _usual_gap(days: Sequence[date]) -> int:
    gaps = [(later - earlier).days for earlier, later in pairwise(days)]
    return _high(gaps[-200:]) if len(gaps) + 1 >= LEAST_ARRIVAL_DAYS else 7


def _in_recess(day: date) -> bool:
    return any(first <= (day.month, day.day) <= last for first, last in RECESSES)


def _in_break(day: date, breaks: Sequence[tuple[date, date]]) -> bool:
    return any(first <= day - years * 365 * DAY <= last for first, last in breaks for years in (1, 2, 3))


def _high(values: Sequence[T]) -> T:
    """The ninth decile, so that one outage does not become the usual."""
    return sorted(values)[len(values) * 9 // 10]
