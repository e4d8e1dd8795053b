"""Telling receivers without the queue: as a trial, and while Postgres is away."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from ops.alerts.receivers import Channel, Url, channels
from schemas.alerts import Alert
from schemas.errors import KvarnError
from schemas.settings import Settings


@dataclass(frozen=True)
class Attempt:
    receiver: str
    ok: bool
    message: str

    def __str__(self) -> str:
        return f"{'ok' if self.ok else 'FAILED':<8}{self.receiver}: {self.message}"


def try_receivers(settings: Settings) -> list[Attempt]:
    """Each of `alert_urls`. The topic is left alone, as programs act on what it holds."""
    trial = Alert(check_name="test", subject="kvarn alerts test", message="Alerts reach you. There is nothing to do.")
    return tell_all([channel for channel in channels(settings) if isinstance(channel, Url)], trial)


def tell_all(to: Sequence[Channel], alert: Alert) -> list[Attempt]:
    with ThreadPoolExecutor(len(to) or 1) as threads:
        return list(threads.map(lambda channel: _tell(channel, alert), to))


def _tell(channel: Channel, alert: Alert) -> Attempt:
    try:
        channel.send([alert])
    except KvarnError as error:
        return Attempt(channel.receiver.name, False, str(error))
    return Attempt(channel.receiver.name, True, "It took the message.")
