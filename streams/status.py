"""Where every accepted event stands."""

from dataclasses import dataclass, replace

from schemas.alerts import Undelivered
from schemas.errors import KvarnError
from schemas.ledger import Counts
from schemas.settings import Settings
from store import indexing
from store.alerts import count_open
from store.database import Connection, connect, snapshot
from store.deliveries import undelivered
from store.heartbeats import service_problems
from store.positions import positions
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


def index_status(settings: Settings) -> str | None:
    with connect(settings.database_url) as connection:
        return indexing.account(connection)


def current_status(settings: Settings) -> tuple[Counts, list[str]]:
    """The counts, and whatever keeps work from being done. Without Kafka, the counts are the ledger's alone."""
    with connect(settings.database_url) as connection:
        problems = service_problems(connection)
        try:
            return with_backlog(connection, Broker(settings, STATUS_PATIENCE_SECONDS)), problems
        except KvarnError as error:
            return counts(connection), [str(error), *problems]


def with_backlog(connection: Connection, broker: Broker) -> Counts:
    """An event that Kafka has confirmed is accepted and waiting, even before intake has seen it."""
    with snapshot(connection):
        stored, read = counts(connection), positions(connection)
    unread = broker.backlog(read)
    return replace(stored, accepted=stored.accepted + unread, waiting=stored.waiting + unread)
