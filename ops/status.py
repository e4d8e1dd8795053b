"""Where every accepted event stands."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, replace

from ops.waiting import poll_store, service_problems
from schemas.alerts import Undelivered
from schemas.errors import KvarnError, UnavailableError
from schemas.ledger import Counts
from schemas.settings import Settings
from store.alerts import count_open
from store.database import Connection, connect, snapshot
from store.deliveries import undelivered
from store.positions import positions
from store.reprocessings import open_runs
from store.tallies import counts
from streams.kafka import Broker

STATUS_PATIENCE_SECONDS = 3


@dataclass(frozen=True)
class AlertStatus:
    open: int
    undelivered: list[Undelivered]

    def lines(self) -> list[str]:
        opened = [f"Open alerts: {self.open:,}. `kvarn alerts` lists them."] if self.open else []
        return [*opened, *map(str, self.undelivered)]


def alert_status(settings: Settings) -> AlertStatus:
    with connect(settings.database_url) as connection:
        return AlertStatus(count_open(connection), undelivered(connection))


def current_status(settings: Settings) -> tuple[Counts, list[str]]:
    """The counts, and whatever keeps work from being done. Without Kafka, the counts are the ledger's alone."""
    with connect(settings.database_url) as connection:
        problems = service_problems(connection)
        try:
            return _with_backlog(connection, Broker(settings, STATUS_PATIENCE_SECONDS)), problems
        except KvarnError as error:
            return counts(connection), [str(error), *problems]


def wait_until_idle(
    settings: Settings, timeout: float | None, tell: Callable[[str], None], progress: Callable[[str], None]
) -> None:
    broker = Broker(settings, STATUS_PATIENCE_SECONDS)
    deadline = time.monotonic() + (math.inf if timeout is None else timeout)

    def look(connection: Connection) -> tuple[int, Counts]:
        return len(open_runs(connection)), _with_backlog(connection, broker)  # a run may be building an index

    for reprocessings, state in poll_store(settings, look, tell, deadline):
        if not (left := state.waiting + state.running or reprocessings):
            return
        if time.monotonic() > deadline:
            raise UnavailableError(f"{left:,} events are still outstanding after {timeout:g} s. See `kvarn status`.")
        progress(f"{state.waiting:,} waiting, {state.running:,} running")


def _with_backlog(connection: Connection, broker: Broker) -> Counts:
    """An event that Kafka has confirmed is accepted and waiting, even before intake has seen it."""
    with snapshot(connection):
        stored, read = counts(connection), positions(connection)
    unread = broker.backlog(read)
    return replace(stored, accepted=stored.accepted + unread, waiting=stored.waiting + unread)
