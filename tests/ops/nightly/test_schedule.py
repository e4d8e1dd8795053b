import pickle
import subprocess
import sys
import threading
import tomllib
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import UTC, date, datetime, time, timedelta

import psutil
import pytest
import tomli_w
from pydantic import ValidationError

from ops.nightly import schedule
from ops.nightly.calendar import next_night, zone_of
from schemas.errors import SetupError
from schemas.nightly import Nightly
from schemas.settings import Settings
from store import nights
from store.alerts import open_subjects
from tests.eventually import eventually

STOCKHOLM = Nightly(at="2:30", time_zone="Europe/Stockholm")


def utc(moment):
    return datetime.fromisoformat(moment).replace(tzinfo=UTC)


def created(database, moment):
    database.execute("UPDATE custody SET nights_since = %s", [utc(moment)])


def runs_between(database, start, end, nightly=STOCKHOLM):
    """Looks at the clock every half hour, runs what is due, and returns when each night was run."""
    now, ran = utc(start), []
    while now <= utc(end):
        if (night := next_night(database, nightly, now)).due <= now:
            row = [night.date, now]
            database.execute("INSERT INTO nights (night, started_at, ended, report) VALUES (%s, %s, true, '{}')", row)
            ran.append(f"{night.date:%d} at {now:%d %H:%M}")
        now += timedelta(minutes=30)
    return ran


def test_time_is_read_as_people_write_it_and_survives_the_stacks_settings_file():
    for written in ('"2:30"', '"02.30"', "02:30:00", "2.30", '"0230"', '" 2:30 AM"'):
        assert Nightly(**tomllib.loads(f"at = {written}")).at == time(2, 30)
    assert [Nightly(at=at).at.hour for at in (2, "12 am", "12pm", "11 p.m.", "24:00")] == [2, 0, 12, 23, 0]
    for nightly in (Nightly(), STOCKHOLM):
        assert Nightly(**tomllib.loads(tomli_w.dumps(nightly.model_dump(mode="json")))) == nightly


def test_wrong_time_or_zone_is_refused_by_name(monkeypatch):
    for at in ("25:00", "2:60", "14 pm", "night", "02:00+01:00", True, ""):
        with pytest.raises(ValidationError, match="hours and minutes"):
            Nightly(at=at)
    for zone in ("Stockholm", "Europe", "../x", ""):
        with pytest.raises(ValidationError, match="Europe/Stockholm"):
            Nightly(time_zone=zone)
    monkeypatch.setenv("TZ", "Asia/Tokyo")
    assert zone_of(Nightly()).key == "Asia/Tokyo"
    monkeypatch.setenv("TZ", "Nowhere/Land")
    with pytest.raises(SetupError, match=r"nightly\.time_zone"):
        zone_of(Nightly())


def test_each_date_has_one_run_over_daylight_saving_and_a_new_store_waits_for_its_first_night(database):
    created(database, "2026-03-27 12:00")
    spring = runs_between(database, "2026-03-27 12:00", "2026-03-30 12:00")
    assert spring == ["28 at 28 01:30", "29 at 29 01:30", "30 at 30 00:30"]
    autumn = runs_between(database, "2026-10-23 12:00", "2026-10-26 12:00")
    assert autumn == ["23 at 23 12:00", "24 at 24 00:30", "25 at 25 00:30", "26 at 26 01:30"]


def test_changed_setting_or_clock_neither_doubles_a_date_nor_stops_the_schedule(database):
    created(database, "2026-01-01 12:00")
    assert runs_between(database, "2026-01-10 11:00", "2026-01-10 12:00") == ["10 at 10 11:00"]
    late = Nightly(at="23:00", time_zone="Pacific/Honolulu")
    assert runs_between(database, "2026-01-10 12:00", "2026-01-12 12:00", late) == ["11 at 12 09:00"]
    assert runs_between(database, "2030-06-20 12:00", "2030-06-20 12:00") == ["20 at 20 12:00"]
    assert runs_between(database, "2026-01-11 00:00", "2026-01-12 12:00") == ["12 at 12 01:30"]


@contextmanager
def scheduling(monkeypatch, settings, program, instances=1):
    """The real child, with its stages replaced by `program`."""
    child = f"from ops.nightly import __main__, stages\nimport os, time\n{program}\n__main__.main()"
    monkeypatch.setattr(schedule, "CHILD", [sys.executable, "-c", child])
    monkeypatch.setattr(schedule, "SETTLE_SECONDS", 0.05)
    stop = threading.Event()
    with ThreadPoolExecutor() as threads:
        kept = [threads.submit(schedule.keep_schedule, settings, stop) for _ in range(instances)]
        try:
            yield
        finally:
            stop.set()
    for schedule_kept in kept:
        schedule_kept.result()


def stages_doing(check):
    return (
        "stages.STAGES['reprocess'] = lambda shift: stages.ReprocessReport()\n"
        f"stages.STAGES['check'] = lambda shift: {check} or stages.Checked(failed=[], page=None)"
    )


def test_stopped_run_ends_its_process_and_one_of_two_instances_takes_it_up(database, database_url, monkeypatch):
    created(database, "2020-01-01 12:00")
    settings, before = Settings(database_url=database_url), set(psutil.Process().children())
    with scheduling(monkeypatch, settings, stages_doing("time.sleep(99)")):
        eventually(lambda: any("check" in report.starts for report in nights.reports(database, 9)))
        assert nights.is_running(database)
    assert set(psutil.Process().children()) <= before
    assert not open_subjects(database, "nightly")
    with scheduling(monkeypatch, settings, stages_doing("None"), instances=2):
        eventually(lambda: nights.reports(database, 1)[0].ended_at)
    (report,) = nights.reports(database, 9)
    assert report.success
    assert report.starts == {"retry": 1, "reprocess": 1, "check": 2, "retention": 1}
    now = nights.now(database)
    assert next_night(database, settings.nightly, now).due > now


def test_crash_of_the_run_is_an_alert(database, database_url, monkeypatch):
    created(database, "2020-01-01 12:00")
    with scheduling(monkeypatch, Settings(database_url=database_url), stages_doing("os._exit(9)")):
        assert eventually(lambda: open_subjects(database, "nightly")) == {"run"}


def test_run_ends_when_its_collector_is_gone(database, database_url):
    created(database, "2020-01-01 12:00")
    settings = Settings(database_url=database_url)
    night = next_night(database, settings.nightly, nights.now(database))
    with database.transaction():
        database.execute("LOCK nights")
        ended = subprocess.run(schedule.CHILD, input=pickle.dumps((settings, night)), capture_output=True, timeout=60)
    assert (ended.returncode, ended.stderr) == (1, b"")


def test_machine_that_wakes_settles_before_it_runs(database, database_url, monkeypatch):
    created(database, "2026-01-01 12:00")
    clock = iter([utc("2026-01-01 22:00"), utc("2026-01-02 07:00"), utc("2026-01-02 07:03")])
    monkeypatch.setattr(nights, "now", lambda _: next(clock))
    waits = []
    stop = threading.Event()
    monkeypatch.setattr(stop, "wait", lambda seconds: waits.append(seconds) or stop.is_set())
    monkeypatch.setattr(schedule, "_attend", lambda _, night, stop: waits.append(night.date) or stop.set())
    schedule.keep_schedule(Settings(database_url=database_url, nightly=STOCKHOLM), stop)
    assert waits[:4] == [schedule.SETTLE_SECONDS, schedule.LOOK_SECONDS, schedule.SETTLE_SECONDS, date(2026, 1, 2)]
