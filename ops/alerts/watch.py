"""Notices a service that has stopped beating, and Postgres staying away. The collector and the monitor both watch."""

import threading
import time
from datetime import UTC, datetime, timedelta

from ops.alerts.kept import record_kept_alerts
from ops.alerts.outage import CHECK, record_outage, tell_of_outage
from schemas.alerts import Alert
from schemas.errors import UnavailableError
from schemas.settings import Settings
from store.alerts import long_silent, open_alert, resolve_alerts
from store.database import Connection, connect
from store.heartbeats import beat, heartbeats

WITHOUT = {
    "monitor": "silent sources and bursts of failures go unnoticed",
    "collector": "no feed is polled and the nightly run does not start",
    "intake": "events wait in Kafka",
    "workers": "new documents do not become searchable",
}
ROUND_SECONDS, RETELL_SECONDS = 5.0, 30.0
SILENT_SECONDS, FIRST_BEAT_SECONDS, OUTAGE_SECONDS = 60.0, 180.0, 120.0


class Watch:
    """Counts only the silence that it has seen itself, so a start, an outage or a laptop's sleep is no alarm."""

    def __init__(self) -> None:
        self._seen: dict[str, tuple[datetime | None, float]] = {}

    def look(self, connection: Connection) -> None:
        beats, now = {name: one.beat_at for name, one in heartbeats(connection).items()}, time.monotonic()
        for service in WITHOUT:
            last = beats.get(service)
            before, seen_at = self._seen.setdefault(service, (last, now))
            if last != before:
                self._seen[service] = last, now
                resolve_alerts(connection, CHECK, [service] if last else [])
            elif now - seen_at > (SILENT_SECONDS if last else FIRST_BEAT_SECONDS):
                open_alert(connection, _silence(service, last))


def watch_services(settings: Settings, stop: threading.Event) -> None:
    """Each round connects anew, since only connecting has a time limit."""
    watch, reached_at, pause = Watch(), time.monotonic(), 0.0
    while not stop.wait(pause):
        pause = ROUND_SECONDS
        try:
            with connect(settings.database_url) as connection:
                beat(connection, "watch")  # a server that takes no writes is away too
                reached_at = time.monotonic()
                watch.look(connection)
                record_outage(settings, connection)
                record_kept_alerts(settings, connection)
        except UnavailableError:
            watch = Watch()
            if (away := time.monotonic() - reached_at) > OUTAGE_SECONDS:
                tell_of_outage(settings, datetime.now(UTC) - timedelta(seconds=away))
                pause = RETELL_SECONDS


def notice_silence(connection: Connection) -> None:
    """For a command, which cannot count on either watcher being alive."""
    for service, last in long_silent(connection, WITHOUT, SILENT_SECONDS).items():
        open_alert(connection, _silence(service, last))


def _silence(service: str, last_beat: datetime | None) -> Alert:
    message = (
        f"The {service} service gives no sign of life, so {WITHOUT[service]}. See `kvarn logs {service}`, and restart "
        "it, such as with `kvarn down` and `kvarn up`."
    )
    return Alert(check_name=CHECK, subject=service, message=message, opened_at=last_beat or datetime.now(UTC))
