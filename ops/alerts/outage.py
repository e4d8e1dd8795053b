"""The one alert that cannot wait for Postgres. A file under the home stands in for the queue, for all its watchers."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import BaseModel

from ops.alerts.direct import tell_all
from ops.alerts.receivers import channels
from ops.stack.layout import write_private
from schemas.alerts import Alert
from schemas.settings import Settings
from store.alerts import list_alerts, open_alert, resolve_alerts
from store.database import Connection
from store.deliveries import enrol, strike

CHECK, SUBJECT = "service", "postgres"
MESSAGE = (
    "Postgres is out of reach or takes no writes. Nothing is stored and no other alert is sent, while events wait in "
    "Kafka. Run `kvarn doctor`, and see `kvarn logs postgres` or your own server's log."
)


class Outage(BaseModel):
    since: datetime
    told: set[str] = set()

    @property
    def alert(self) -> Alert:
        return Alert(check_name=CHECK, subject=SUBJECT, message=MESSAGE, opened_at=self.since)


def tell_of_outage(settings: Settings, since: datetime) -> None:
    """Tries each receiver that has not heard of it."""
    with suppress(Timeout), _alone(settings) as file:
        outage = Outage.model_validate_json(file.read_bytes()) if file.exists() else Outage(since=since)
        untold = [channel for channel in channels(settings) if channel.receiver.id not in outage.told]
        attempts = zip(untold, tell_all(untold, outage.alert), strict=True)
        outage.told |= {channel.receiver.id for channel, attempt in attempts if attempt.ok}
        write_private(file, outage.model_dump_json())


def record_outage(settings: Settings, connection: Connection) -> None:
    """Every receiver is owed the resolution, and those that were not reached the opening too."""
    if not _file(settings).exists():
        return
    with suppress(Timeout, FileNotFoundError), _alone(settings) as file:
        outage = Outage.model_validate_json(file.read_bytes())
        for channel in channels(settings):  # the courier may not have reached Postgres yet
            enrol(connection, channel.receiver)
        with connection.transaction():
            open_alert(connection, outage.alert)
            opened = [a for a in list_alerts(connection) if (a.check_name, a.subject) == (CHECK, SUBJECT)]
            strike(connection, outage.told, opened)
            resolve_alerts(connection, CHECK, [SUBJECT])
        file.unlink()


@contextmanager
def _alone(settings: Settings) -> Iterator[Path]:
    """Raises `Timeout` while another watcher is at it."""
    with FileLock(settings.home / "outage.lock", timeout=0):
        yield _file(settings)


def _file(settings: Settings) -> Path:
    return settings.home / "outage.json"
