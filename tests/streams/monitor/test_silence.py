"""The rule for silence, on simulated histories."""

import json
import random
import time
import zipfile
from datetime import UTC, date, datetime, timedelta

import pytest

from schemas.monitor import History, Hour, Source
from streams.monitor.silence import silence

SECOND, MINUTE, HOUR, DAY = (timedelta(seconds=seconds) for seconds in (1, 60, 3600, 86_400))
MONDAY = datetime(2026, 3, 2, tzinfo=UTC)


@pytest.fixture(autouse=True)
def utc(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "UTC")
        time.tzset()
        yield
    time.tzset()


class Simulated:
    """Keeps a history as the store does."""

    def __init__(self, arrivals=(), kind="article", collected=False, by_kvarn=False, size=1, dated=()):
        self.kind, self.collected, self.by_kvarn, self.size = kind, collected, by_kvarn or collected, size
        self.hours, self.days, self.dated, self.last = {}, set(), sorted(dated), None
        for moment in arrivals:
            self.arrive(moment)

    def arrive(self, moment):
        start = moment.replace(minute=0, second=0, microsecond=0)
        _, events, arrivals, gap, *_ = self.hours.get(start) or Hour(start, 0, 0, timedelta())
        self.hours[start] = Hour(start, events + self.size, arrivals + 1, max(gap, moment - (self.last or moment)))
        self.days.add(moment.date())
        self.last = moment

    def after(self, length, unwatched=timedelta(), limit=None):
        now = self.last + length
        history = History([h for h in self.hours.values() if h.start > now - 36 * DAY], sorted(self.days), self.dated)
        return silence(Source("s", self.kind, self.by_kvarn, self.last, unwatched), history, now, self.collected, limit)

    def alarms(self, arrivals):
        """Each gap is judged at its longest."""
        raised = []
        for moment in arrivals:
            if self.last and moment - self.last > 2 * MINUTE and self.after(moment - self.last):
                raised.append(self.last)
            self.arrive(moment)
        return raised


def every(gap, length, start=MONDAY):
    return [start + n * gap for n in range(int(length / gap))]


def office_hours(gap, days):
    return [m for m in every(gap, days * DAY) if m.weekday() < 5 and 8 <= m.hour < 17]


def sittings(first, last):
    """An invented parliament's: Tuesday to Thursday, but not in summer, at Christmas or for two weeks at Easter."""
    free = (((6, 19), (9, 14)), ((12, 19), (12, 31)), ((1, 1), (1, 13)), ((4, 3), (4, 16)))
    days = every(DAY, last - first, first)
    return [d for d in days if d.weekday() in (1, 2, 3) and not any(a <= (d.month, d.day) <= b for a, b in free)]


@pytest.mark.parametrize("kind", ["article", "speech"])
def test_source_that_sent_every_few_seconds_is_missed_within_minutes(kind):
    source = Simulated(every(4 * SECOND, MINUTE, datetime(2027, 1, 2, 23, 59, tzinfo=UTC)), kind)
    assert not source.after(90 * SECOND)
    assert "since 2027-01-02 23:59 UTC" in source.after(130 * SECOND)
    assert not source.after(DAY, unwatched=DAY - MINUTE)


@pytest.mark.parametrize(
    "source",
    [
        Simulated(every(4 * SECOND, 20 * SECOND)),
        Simulated(every(4 * SECOND, 10 * MINUTE), size=3000),
        Simulated(every(20 * SECOND, 20 * MINUTE), by_kvarn=True),
        Simulated(every(10 * MINUTE, 20 * DAY), kind="tender"),
        Simulated([MONDAY], by_kvarn=True, dated=[m.date() for m in every(DAY, 900 * DAY, MONDAY - 900 * DAY)]),
    ],
    ids=["little history", "an archive", "typed commands", "tenders", "one ingest"],
)
def test_source_that_owes_nothing_is_never_missed(source):
    assert not any(source.after(length) for length in (10 * MINUTE, DAY, 200 * DAY))


def test_nights_and_weekends_are_no_alarm_but_a_silent_working_day_is():
    source = Simulated(collected=True)
    assert source.alarms(office_hours(15 * MINUTE, 22)) == []
    source.arrive(MONDAY + 22 * DAY + 9 * HOUR)
    assert not source.after(HOUR)
    assert source.after(2 * HOUR)


def test_busy_source_learns_its_nights_after_the_first():
    source = Simulated()
    assert [alarm.date() for alarm in source.alarms(office_hours(30 * SECOND, 16))] == [MONDAY.date()]
    source.arrive(MONDAY + 16 * DAY + 10 * HOUR)
    assert source.after(4 * MINUTE)


@pytest.mark.parametrize("gap", [HOUR, 6 * HOUR, 2 * DAY])
def test_feed_that_publishes_at_random_is_no_alarm_until_it_dies(gap):
    chance, moments = random.Random(1), [MONDAY]
    for _ in range(300):
        moments.append(moments[-1] + gap * chance.expovariate(1))
    source = Simulated(collected=True)
    assert source.alarms(moments) == []
    assert source.after(25 * gap)


def test_parliament_in_its_first_recesses_is_no_alarm_but_a_silent_march_is():
    source = Simulated(kind="speech", collected=True)
    assert source.alarms(sittings(MONDAY + 100 * DAY, MONDAY + 365 * DAY)) == []
    assert source.after(28 * DAY)


def test_break_that_an_archive_shows_is_no_alarm_the_year_after():
    term = [m for m in every(DAY, 480 * DAY, MONDAY - 360 * DAY) if m.month not in (7, 8)]
    known, unknown = (Simulated(term[-9:], collected=True, dated=map(datetime.date, d)) for d in (term, term[-60:]))
    assert unknown.after(20 * DAY)
    assert not known.after(62 * DAY)
    assert known.after(85 * DAY)


def test_users_limit_replaces_the_usual():
    assert Simulated([MONDAY], kind="tender").after(3 * HOUR, limit=2 * HOUR)
    assert not Simulated(every(4 * SECOND, HOUR)).after(HOUR, limit=2 * HOUR)


@pytest.mark.parametrize("year", ["201819", "202223"])
def test_real_sittings_raise_nothing_until_march_is_silent(real_data, year):
    with zipfile.ZipFile(real_data / "riksdag" / f"anforande-{year}.json.zip") as archive:
        firsts = [json.loads(archive.read(name)) for name in archive.namelist() if name.endswith("-1.json")]
    days = sorted({date.fromisoformat(speech["anforande"]["dok_datum"][:10]) for speech in firsts})
    source = Simulated(kind="speech", collected=True)
    assert len(days) > 40
    assert source.alarms([datetime(day.year, day.month, day.day, 18, tzinfo=UTC) for day in days]) == []
    assert source.after(28 * DAY)
