import psycopg
import pytest
from psycopg.conninfo import conninfo_to_dict

from ops import collector
from ops.alerts import watch
from ops.alerts.desk import current_alerts
from ops.alerts.watch import WITHOUT, Watch
from store.alerts import list_alerts, open_subjects
from store.database import connect
from store.deliveries import undelivered
from store.heartbeats import beat
from tests.eventually import eventually


@pytest.fixture
def long_quiet(database):
    """Every service last beat a day ago."""
    for service in WITHOUT:
        beat(database, service)
    database.execute("UPDATE heartbeats SET beat_at = now() - interval '1 day'")


@pytest.mark.usefixtures("long_quiet")
def test_dead_monitor_is_an_alert_until_it_beats_but_not_right_after_a_start(database, monkeypatch):
    watching = Watch()
    for _ in range(2):
        watching.look(database)
    assert list_alerts(database) == []
    monkeypatch.setattr(watch, "SILENT_SECONDS", 0)
    for _ in range(2):
        for service in WITHOUT.keys() - {"monitor"}:
            beat(database, service)
        watching.look(database)
    [alert] = list_alerts(database, resolved_too=True)
    assert (alert.subject, alert.resolved_at, "kvarn logs monitor" in alert.message) == ("monitor", None, True)
    beat(database, "monitor")
    watching.look(database)
    assert "monitor" not in open_subjects(database, "service")


def test_service_that_has_never_beaten_gets_longer(database, monkeypatch):
    watching = Watch()
    for patience, silent in {"SILENT_SECONDS": set(), "FIRST_BEAT_SECONDS": set(WITHOUT)}.items():
        watching.look(database)
        monkeypatch.setattr(watch, patience, 0)
        watching.look(database)
        assert open_subjects(database, "service") == silent


@pytest.mark.usefixtures("long_quiet")
def test_command_shows_dead_services_with_no_watcher_alive_unless_postgres_has_just_started(settings, monkeypatch):
    with connect(settings.database_url) as connection:
        [(uptime,)] = connection.execute("SELECT extract(epoch FROM now() - pg_postmaster_start_time())::float")
    for seconds, silent in {uptime + 600: set(), 0: set(WITHOUT)}.items():
        monkeypatch.setattr(watch, "SILENT_SECONDS", seconds)
        assert {alert.subject for alert in current_alerts(settings, False)[0]} == silent


def test_postgres_away_is_told_directly_once_and_recorded_later(
    postgres, settings, site, hook, other_hook, start, monkeypatch
):
    for name, seconds in {"ROUND_SECONDS": 0.02, "RETELL_SECONDS": 0.02, "OUTAGE_SECONDS": 0.1}.items():
        monkeypatch.setattr(watch, name, seconds)
    monkeypatch.setattr(collector, "DUTIES", {})
    settings, other_hook.status = settings.replacing({"alert_urls": [hook.url, other_hook.url]}), 500
    name = conninfo_to_dict(settings.database_url)["dbname"]
    with psycopg.connect(postgres, autocommit=True) as server:
        server.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS false")
        for _ in range(2):
            start(collector.serve, settings)
        eventually(lambda: len(site.asked("/hemlig-second")) > 2)
        assert hook.lines == ["Alert, service: postgres"]
        server.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS true")
    with connect(settings.database_url) as connection:
        eventually(lambda: list_alerts(connection, resolved_too=True))
        other_hook.status = 200
        eventually(lambda: len(hook.lines) >= 2 <= len(other_hook.lines) and not undelivered(connection))
        assert len(list_alerts(connection, resolved_too=True)) == 1
    assert hook.lines == other_hook.lines == ["Alert, service: postgres", "Resolved, service: postgres"]
